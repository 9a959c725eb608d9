//! What users look at their calls with.

pub(crate) mod check;
mod difference;
pub(crate) mod inspect;
pub(crate) mod installation;
pub(crate) mod profile;
