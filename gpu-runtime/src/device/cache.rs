//! Keeps compiled kernels on disk. Whatever goes wrong here costs a compilation, and nothing more.
//!
//! An entry is a checksum, the whole key, and the machine code. Its name is only a hash of the key.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// Beyond this, the entries that were used longest ago are removed.
const MOST_BYTES: u64 = 256 << 20;

/// Ends the name of every file that is made here. No other is ever removed.
const SUFFIX: &str = ".gpu-loops-kernel";

pub(crate) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Cache {
    /// None if no folder is named, and the user has no home.
    pub fn find() -> Option<Cache> {
        let named = |variable| std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let all_caches = || named("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = named("GPU_LOOPS_CACHE").or_else(|| Some(all_caches()?.join("gpu-loops")))?;
        Some(Cache { folder, most_bytes: MOST_BYTES })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:016x}{SUFFIX}", hash(key.as_bytes())))
    }

    /// `key` holds no NUL.
    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.path(key);
        path.metadata().ok().filter(|entry| entry.is_file() && entry.len() <= self.most_bytes)?;
        let bytes = fs::read(&path).ok()?;
        let (checksum, contents) = bytes.split_first_chunk()?;
        let code = contents.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
        let _ = File::open(&path).and_then(|entry| entry.set_modified(SystemTime::now()));
        (u64::from_le_bytes(*checksum) == hash(contents)).then(|| code.to_vec())
    }

    pub fn put(&self, key: &str, code: &[u8]) -> io::Result<()> {
        let contents = [key.as_bytes(), b"\0", code].concat();
        self.draft(&[&hash(&contents).to_le_bytes()[..], &contents].concat(), |draft| {
            fs::rename(draft, self.path(key))
        })?;
        self.trim()
    }

    /// The bytes in use, if the folder can be written.
    pub fn check(&self) -> io::Result<u64> {
        self.draft(&[], |_| Ok(()))?;
        Ok(self.entries()?.iter().map(|(_, len, _)| len).sum())
    }

    /// Writes a file that no reader looks for, and removes it unless `finish` has moved it.
    fn draft(&self, bytes: &[u8], finish: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        let name = format!("draft-{}-{}{SUFFIX}", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let draft = self.folder.join(name);
        fs::create_dir_all(&self.folder)?;
        let mut file = File::create_new(&draft)?;
        let finished = io::Write::write_all(&mut file, bytes).and_then(|()| finish(&draft));
        let _ = fs::remove_file(draft);
        finished
    }

    /// When each was last used, its length, and its path.
    fn entries(&self) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
        let ours =
            fs::read_dir(&self.folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX));
        let described = ours.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        });
        Ok(described.collect())
    }

    fn trim(&self) -> io::Result<()> {
        let (mut entries, mut total) = (self.entries()?, 0);
        entries.sort();
        for (_, len, path) in entries.into_iter().rev() {
            total += len;
            if total > self.most_bytes {
                // Another process may have got there first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache_in(folder: &tempfile::TempDir) -> Cache {
        Cache { folder: folder.path().join("made/on/demand"), most_bytes: 1000 }
    }

    #[test]
    fn only_an_intact_entry_with_the_same_key_is_used() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(&folder);
        cache.put("source", b"code").unwrap();
        assert_eq!(cache.get("source").unwrap(), b"code");

        let entry = fs::read(cache.path("source")).unwrap();
        for other in ["sourc", "source, edited"] {
            fs::write(cache.path(other), &entry).unwrap();
            assert_eq!(cache.get(other), None);
        }
        for position in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped, &entry[..position]] {
                fs::write(cache.path("source"), damaged).unwrap();
                assert_eq!(cache.get("source"), None);
            }
        }
        cache.put("source", b"again").unwrap();
        assert_eq!(cache.get("source").unwrap(), b"again");
    }

    #[test]
    fn the_entry_unused_longest_goes_and_strangers_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(&folder);
        for (key, age) in [("a", 200), ("b", 100)] {
            cache.put(key, &[0; 400]).unwrap();
            File::open(cache.path(key)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        fs::write(cache.folder.join("thesis.tex"), [0; 5000]).unwrap();
        cache.get("a").unwrap();
        cache.put("c", &[0; 400]).unwrap();
        assert_eq!(["a", "b", "c"].map(|key| cache.get(key).is_some()), [true, false, true]);
        assert!(cache.folder.join("thesis.tex").exists() && cache.check().unwrap() == 820);
    }

    #[test]
    fn writers_that_share_it_never_show_a_mixed_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = &cache_in(&folder);
        std::thread::scope(|scope| {
            for byte in 0..4 {
                scope.spawn(move || {
                    for _ in 0..50 {
                        let _ = cache.put("key", &[byte; 90]);
                        assert!(cache.get("key").is_some_and(|code| code == [code[0]; 90]));
                    }
                });
            }
        });
    }

    #[test]
    fn a_folder_that_cannot_be_made_holds_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache { folder: file.path().join("below"), most_bytes: 1000 };
        assert!(cache.put("key", b"code").is_err() && cache.get("key").is_none() && cache.check().is_err());
    }
}
