//! Files that take their name only once they are whole, so that a failure leaves any old one as it was.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

pub struct Output<'a> {
    /// As it was given.
    pub path: &'a Path,
    /// With links followed, so that a link stays one.
    target: PathBuf,
}

impl<'a> Output<'a> {
    /// Checks that each can be written, and would destroy no input and no other output.
    pub fn check_all<const N: usize>(
        outputs: [&'a Option<PathBuf>; N],
        inputs: &[Option<&PathBuf>],
    ) -> anyhow::Result<[Option<Output<'a>>; N]> {
        let mut taken: Vec<_> = inputs.iter().flatten().filter_map(|input| input.canonicalize().ok()).collect();
        let mut checked = [const { None }; N];
        for (slot, path) in checked.iter_mut().zip(outputs).filter_map(|(slot, path)| Some((slot, path.as_ref()?))) {
            let output = Output::check(path, &taken).with_context(|| format!("cannot write {}", path.display()))?;
            taken.push(output.target.clone());
            *slot = Some(output);
        }
        Ok(checked)
    }

    fn check(path: &'a Path, taken: &[PathBuf]) -> anyhow::Result<Output<'a>> {
        let target = path.canonicalize().or_else(|missing| match (path.parent(), path.file_name()) {
            // Two spellings of a new file must compare equal too.
            (Some(folder), Some(name)) => Ok(Path::new(".").join(folder).canonicalize()?.join(name)),
            _ => Err(missing),
        })?;
        ensure!(!taken.contains(&target), "this command also uses that file for something else");
        if let Ok(old) = target.metadata() {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
        }
        let output = Output { path, target };
        output.draft()?;
        Ok(output)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        // `create_new` gives it the permissions of any new file, where a temporary one would be private.
        tempfile::Builder::new().make_in(self.target.parent().unwrap_or(&self.target), |draft| File::create_new(draft))
    }

    pub fn write(&self, contents: impl FnOnce(&mut File) -> io::Result<()>) -> anyhow::Result<()> {
        let write = || {
            let mut draft = self.draft()?;
            if let Ok(old) = self.target.metadata() {
                fs::set_permissions(draft.path(), old.permissions())?;
            }
            contents(draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            draft.persist(&self.target).map(drop).map_err(|failure| failure.error)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Refuses a name that promises another format.
pub fn plot_path(name: &str, format: &str) -> Result<PathBuf, String> {
    match Path::new(name).extension() {
        Some(extension) if !extension.eq_ignore_ascii_case(format) => {
            Err(format!("the plot is {}, so end its name in `.{format}`", format.to_uppercase()))
        }
        _ => Ok(name.into()),
    }
}
