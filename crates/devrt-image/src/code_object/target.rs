//! The processor and features that code was compiled for.

use std::fmt;

use super::Error;

/// Prints as `gfx90a:sramecc+:xnack-`. A feature that is `None` may be on or off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetId {
    pub processor: String,
    pub sramecc: Option<bool>,
    pub xnack: Option<bool>,
}

impl TargetId {
    /// `text` may start with a triple, as in `amdgcn-amd-amdhsa--gfx90a:xnack+`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let id = text.split_once("--").map_or(text, |(_, id)| id);
        let mut parts = id.split(':');
        let processor = parts.next().filter(|name| !name.is_empty());
        let processor = processor.ok_or_else(|| Error("it names no processor".into()))?;
        let mut target = Self {
            processor: processor.into(),
            sramecc: None,
            xnack: None,
        };
        for feature in parts {
            match feature {
                "sramecc+" | "sramecc-" => target.sramecc = Some(feature.ends_with('+')),
                "xnack+" | "xnack-" => target.xnack = Some(feature.ends_with('+')),
                _ => return Err(Error(format!("its target `{id}` has an unknown feature"))),
            }
        }
        Ok(target)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(is_on) = setting {
                write!(f, ":{name}{}", if is_on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}
