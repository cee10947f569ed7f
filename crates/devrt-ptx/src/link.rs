//! Joins modules into one program.

use crate::{Error, Function, FunctionId, Module, SourceLocation, Variable, VariableId};

/// Linked modules, in which all uses of a name refer to its one definition.
///
/// What no module defines stays as a declaration with [`Linkage::Extern`](crate::Linkage): it is
/// for the caller to supply it, or to complain once it is needed.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The first module's `.target`.
    pub target: String,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

impl Program {
    /// The function or kernel of this name; a public one if there are internal ones too.
    pub fn function(&self, _name: &str) -> Option<FunctionId> {
        todo!()
    }

    /// The variable of this name; a public one if there are internal ones too.
    pub fn variable(&self, _name: &str) -> Option<VariableId> {
        todo!()
    }

    /// Where the instruction at this index of a function came from: its own place first, then
    /// each call that it was inlined through. Empty if the compiler did not say.
    pub fn source(&self, _function: FunctionId, _instruction: usize) -> Vec<SourceLocation> {
        todo!()
    }
}

/// Resolves the modules' names against each other.
pub fn link(_modules: Vec<Module>) -> Result<Program, Error> {
    todo!()
}
