//! The module under construction, and the names that it has declared so far.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::declaration::{self, Specifier};
use super::initializer::Initializer;
use super::locations::Locations;
use super::scopes::Scopes;
use super::tokens::Tokens;
use crate::{
    Error, Function, FunctionId, Linkage, Module, Operand, Space, Symbol, Variable, VariableId,
};

#[derive(Default)]
pub struct Unit<'a> {
    pub module: Module,
    pub locations: Locations,
    names: HashMap<&'a str, Symbol>,
    mnemonics: HashSet<Arc<str>>,
}

impl<'a> Unit<'a> {
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.names.get(name).copied()
    }

    /// One shared copy of each spelling.
    pub fn mnemonic(&mut self, text: &str) -> Arc<str> {
        self.mnemonics.get(text).cloned().unwrap_or_else(|| {
            let mnemonic = Arc::<str>::from(text);
            self.mnemonics.insert(mnemonic.clone());
            mnemonic
        })
    }

    /// Records a prototype, unless the function is known already.
    pub fn declare_function(
        &mut self,
        tokens: &Tokens,
        name: &'a str,
        function: &Function,
    ) -> Result<FunctionId, Error> {
        let next = FunctionId(self.module.functions.len());
        match *self.names.entry(name).or_insert(Symbol::Function(next)) {
            Symbol::Variable(_) => Err(defined_twice(tokens, name)),
            Symbol::Function(id) => {
                if id == next {
                    self.module.functions.push(function.clone());
                }
                Ok(id)
            }
        }
    }

    /// Parses what follows `.global`, `.const` or `.shared`. Within a function, the names go into
    /// its `scopes`, while the variables still belong to the module.
    pub fn variables(
        &mut self,
        tokens: &mut Tokens<'a>,
        linkage: Linkage,
        space: Space,
        mut scopes: Option<&mut Scopes<'a>>,
    ) -> Result<(), Error> {
        let specifier = declaration::specifier(tokens)?;
        tokens.list(";", |tokens| {
            self.variable(tokens, linkage, space, specifier, scopes.as_deref_mut())
        })?;
        Ok(())
    }

    fn variable(
        &mut self,
        tokens: &mut Tokens<'a>,
        linkage: Linkage,
        space: Space,
        specifier: Specifier,
        mut scopes: Option<&mut Scopes<'a>>,
    ) -> Result<(), Error> {
        let declarator = declaration::declarator(tokens, specifier)?;
        let name = declarator.name;
        // The name is known before the value is read, since a variable may point to itself.
        let mut symbol = Symbol::Variable(VariableId(self.module.variables.len()));
        match &mut scopes {
            Some(scopes) => scopes.bind(name, Operand::Symbol(symbol, 0)),
            None => symbol = *self.names.entry(name).or_insert(symbol),
        }
        let Symbol::Variable(id) = symbol else {
            return Err(defined_twice(tokens, name));
        };
        let (initializer, size) = if tokens.eat("=") {
            let inner = |name: &str| scopes.as_ref()?.symbol(name);
            let lookup = |name: &str| inner(name).or_else(|| self.symbol(name));
            Initializer::parse(tokens, specifier.ty, &declarator, &lookup)?
        } else {
            (Vec::new(), declarator.size())
        };
        let variable = Variable {
            name: name.to_owned(),
            linkage,
            space,
            managed: specifier.managed,
            size,
            align: specifier.align,
            initializer,
        };
        match self.module.variables.get_mut(id.0) {
            None => self.module.variables.push(variable),
            Some(_) if linkage == Linkage::Extern => {}
            Some(earlier) if earlier.linkage == Linkage::Extern => *earlier = variable,
            Some(_) => return Err(defined_twice(tokens, name)),
        }
        Ok(())
    }
}

pub fn defined_twice(tokens: &Tokens, name: &str) -> Error {
    tokens.error(format!("`{name}` is defined twice"))
}
