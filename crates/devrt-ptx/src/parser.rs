//! Turns PTX text into a module.

/// Parses one module.
pub fn parse(_text: &str) -> Result<crate::Module, crate::Error> {
    todo!()
}
