//! The options of `#[parallel(..)]`.

use syn::{Attribute, Meta};

/// Who runs one iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Block,
    Warp,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LoopOptions {
    pub owner: Option<Owner>,
    /// The user vouches that the iterations do not race.
    pub independent: bool,
}

impl LoopOptions {
    pub fn parse(attribute: &Attribute) -> syn::Result<LoopOptions> {
        let mut options = LoopOptions::default();
        if matches!(attribute.meta, Meta::Path(_)) {
            return Ok(options);
        }
        attribute.parse_nested_meta(|option| {
            let owner = match option.path.get_ident().map(ToString::to_string).as_deref() {
                Some("block") => Owner::Block,
                Some("warp") => Owner::Warp,
                Some("unsafe") => {
                    return option.parse_nested_meta(|claim| {
                        options.independent = claim.path.is_ident("independent");
                        if options.independent { Ok(()) } else { Err(claim.error("expected `unsafe(independent)`")) }
                    });
                }
                Some("independent") => {
                    return Err(option.error("this claim is not checked, so write `unsafe(independent)`"));
                }
                _ => return Err(option.error("expected `block`, `warp` or `unsafe(independent)`")),
            };
            match options.owner.replace(owner) {
                None => Ok(()),
                Some(_) => Err(option.error("an iteration has one owner: give `block` or `warp`")),
            }
        })?;
        Ok(options)
    }
}
