//! Resolves the names inside one function, through its nested `{ }` scopes.

use std::collections::HashMap;

use super::declaration::{Declarator, Specifier};
use crate::{Error, Local, LocalId, Operand, RegisterId, Space, Symbol, Type};

/// What a name stands for.
#[derive(Clone)]
enum Binding {
    /// Registers get their numbers when first used, so `%r<1000000>` costs nothing.
    UnusedRegister(Specifier),
    Operand(Operand),
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Binding>,
    /// `%r<8>`, by prefix.
    register_ranges: HashMap<&'a str, (u32, Specifier)>,
    labels: HashMap<&'a str, usize>,
    /// A label may follow its uses, which therefore wait until the scope closes.
    label_uses: Vec<LabelUse<'a>>,
    locals: Vec<LocalId>,
}

struct LabelUse<'a> {
    name: &'a str,
    line: u32,
    /// An index into `label_targets`.
    number: usize,
}

/// The open scopes, and the tables that their declarations have filled.
#[derive(Default)]
pub struct Scopes<'a> {
    innermost: Scope<'a>,
    outer: Vec<Scope<'a>>,
    pub registers: Vec<Type>,
    pub locals: Vec<Local>,
    /// For each use of a label, the instruction that it names.
    pub label_targets: Vec<usize>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.innermost));
    }

    /// Ends the innermost scope before the instruction `end`.
    pub fn close(&mut self, end: usize) -> Result<(), Error> {
        let parent = self.outer.pop();
        let is_outermost = parent.is_none();
        let closed = std::mem::replace(&mut self.innermost, parent.unwrap_or_default());
        for local in closed.locals {
            self.locals[local.0].scope.end = end;
        }
        for label in closed.label_uses {
            match closed.labels.get(label.name) {
                Some(&target) => self.label_targets[label.number] = target,
                None if is_outermost => {
                    return Err(Error::Syntax {
                        line: label.line,
                        message: format!("`{}` is not declared", label.name),
                    });
                }
                None => self.innermost.label_uses.push(label),
            }
        }
        Ok(())
    }

    pub fn declare_register(&mut self, name: &'a str, specifier: Specifier) {
        self.innermost
            .names
            .insert(name, Binding::UnusedRegister(specifier));
    }

    pub fn declare_register_range(&mut self, prefix: &'a str, count: u32, specifier: Specifier) {
        self.innermost
            .register_ranges
            .insert(prefix, (count, specifier));
    }

    /// Declares a variable that the instructions from `start` on can name.
    pub fn declare_local(
        &mut self,
        space: Space,
        specifier: Specifier,
        declarator: &Declarator<'a>,
        start: usize,
    ) -> LocalId {
        let id = LocalId(self.locals.len());
        self.locals.push(Local {
            name: declarator.name.to_owned(),
            space,
            ty: specifier.ty,
            size: declarator.size(),
            align: specifier.align,
            scope: start..start,
        });
        self.innermost.locals.push(id);
        self.bind(declarator.name, Operand::Local(id, 0));
        id
    }

    pub fn bind(&mut self, name: &'a str, operand: Operand) {
        self.innermost.names.insert(name, Binding::Operand(operand));
    }

    /// Returns false if this scope has such a label already.
    pub fn define_label(&mut self, name: &'a str, instruction: usize) -> bool {
        self.innermost.labels.insert(name, instruction).is_none()
    }

    /// A label operand that holds an index into `label_targets`, not yet its target.
    pub fn use_label(&mut self, name: &'a str, line: u32) -> Operand {
        let number = self.label_targets.len();
        self.label_targets.push(0);
        self.innermost
            .label_uses
            .push(LabelUse { name, line, number });
        Operand::Label(number)
    }

    pub fn lookup(&mut self, name: &'a str) -> Option<Operand> {
        let (scope, binding) = std::iter::once(&mut self.innermost)
            .chain(self.outer.iter_mut().rev())
            .find_map(|scope| scope.find(name).map(|binding| (scope, binding)))?;
        let specifier = match binding {
            Binding::Operand(operand) => return Some(operand),
            Binding::UnusedRegister(specifier) => specifier,
        };
        let mut allocate = || {
            self.registers.push(specifier.ty);
            Operand::Register(RegisterId(self.registers.len() - 1))
        };
        let operand = match specifier.vector_length {
            1 => allocate(),
            length => Operand::Vector((0..length).map(|_| allocate()).collect()),
        };
        scope.names.insert(name, Binding::Operand(operand.clone()));
        Some(operand)
    }

    /// The variable of this name, if one was declared inside the function.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        std::iter::once(&self.innermost)
            .chain(self.outer.iter().rev())
            .find_map(|scope| match scope.names.get(name)? {
                Binding::Operand(Operand::Symbol(symbol, _)) => Some(*symbol),
                _ => None,
            })
    }
}

impl Scope<'_> {
    fn find(&self, name: &str) -> Option<Binding> {
        if let Some(binding) = self.names.get(name) {
            return Some(binding.clone());
        }
        // A prefix may itself end in digits, so each split is tried. No count has over ten.
        let digits = name
            .bytes()
            .rev()
            .take(10)
            .take_while(u8::is_ascii_digit)
            .count();
        (name.len() - digits..name.len()).find_map(|split| {
            let (prefix, index) = name.split_at(split);
            let &(count, specifier) = self.register_ranges.get(prefix)?;
            (index.parse::<u32>().ok()? < count).then_some(Binding::UnusedRegister(specifier))
        })
    }
}
