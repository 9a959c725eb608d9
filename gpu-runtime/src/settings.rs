//! The `GPU_LOOPS_` variables, which are read once.

use std::sync::LazyLock;

use crate::error::Error;

pub(crate) const DEVICE: &str = "GPU_LOOPS_DEVICE";
pub(crate) const MEMORY: &str = "GPU_LOOPS_MEMORY";

/// Less is surely a size without its unit.
const LEAST_MEMORY: u64 = 4096;

/// All but the back end, which a program may override, and the cache, which no value of can be wrong.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    pub device: Option<usize>,
    pub memory: Option<usize>,
    pub profiles: bool,
    pub checks: bool,
}

pub(crate) fn settings() -> Result<Settings, Error> {
    static SETTINGS: LazyLock<Result<Settings, Error>> = LazyLock::new(|| {
        let size =
            |text: &str| Some(parse_size::parse_size(text).ok().filter(|&bytes| bytes >= LEAST_MEMORY)? as usize);
        Ok(Settings {
            device: parsed(DEVICE, "a GPU's number, from 0", |text| text.parse().ok())?,
            memory: parsed(MEMORY, "a size of at least 4 KiB, such as `8GB` or `512MiB`", size)?,
            profiles: switch("GPU_LOOPS_PROFILE")?,
            checks: switch("GPU_LOOPS_CHECK")?,
        })
    });
    SETTINGS.clone()
}

fn switch(variable: &'static str) -> Result<bool, Error> {
    let parse = |text: &str| match &*text.to_ascii_lowercase() {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => None,
    };
    Ok(parsed(variable, "`1` or `0`", parse)?.unwrap_or(false))
}

pub(crate) fn parsed<T>(
    variable: &'static str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, Error> {
    let checked =
        |value: String| parse(&value).ok_or_else(|| Error::Setting { variable, value, expected: expected.into() });
    setting(variable).map(checked).transpose()
}

/// An environment variable. An empty one counts as unset.
pub(crate) fn setting(variable: &str) -> Option<String> {
    let value = std::env::var_os(variable)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}
