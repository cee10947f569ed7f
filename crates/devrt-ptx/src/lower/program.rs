//! Lowers a whole program: its variables, and its functions one by one.

use devrt_simt::{self as simt, Dialect, Home};

use super::function::lower_body;
use super::locals::parameter_layout;
use crate::{FunctionId, Linkage, Program, Space, Symbol, Variable, VariableId};

const PTX: Dialect = Dialect {
    listing: "PTX",
    has_addresses: false,
    switch: "brx.idx",
};

/// A function that cannot be lowered keeps the reason in the place of its body.
pub fn lower(mut program: Program) -> simt::Program {
    let shared = program.shared_layout();
    // A kernel that is only declared cannot be launched.
    program.names.retain(|_, symbol| match *symbol {
        Symbol::Function(id) => program.functions[id.0].body.is_some(),
        Symbol::Variable(_) => true,
    });
    let count = program.functions.len();
    let function = |index: usize| {
        // Each function's text goes as its IR comes, so that a program is never held twice.
        let text = program.functions[index].body.take();
        let function = &program.functions[index];
        let instructions = text.as_ref().map(|text| &text.instructions[..]);
        simt::Function {
            name: function.name.clone(),
            is_kernel: function.is_kernel,
            parameters: parameter_layout(function),
            bounds: function.bounds,
            shared_bytes: shared.bytes(FunctionId(index)),
            lines: instructions
                .unwrap_or_default()
                .iter()
                .map(|it| it.line)
                .collect(),
            body: lower_body(&program.functions, function, instructions).into(),
            sources: text.map(|text| text.lines).unwrap_or_default(),
        }
    };
    let functions = (0..count).map(function).collect();
    let variable = |(index, variable): (usize, Variable)| simt::Variable {
        home: home(&variable, shared.offset(VariableId(index)).unwrap_or(0)),
        name: variable.name,
        size: variable.size,
        align: variable.align,
        initializer: variable.initializer,
        linked_at: None,
    };
    simt::Program {
        dialect: PTX,
        functions,
        variables: program
            .variables
            .into_iter()
            .enumerate()
            .map(variable)
            .collect(),
        names: program.names,
    }
}

impl From<Program> for simt::Program {
    fn from(program: Program) -> Self {
        lower(program)
    }
}

fn home(variable: &Variable, shared_offset: u64) -> Home {
    match (variable.space, variable.linkage) {
        (Space::Shared, Linkage::Extern) => Home::DynamicShared,
        (Space::Shared, _) => Home::Shared {
            offset: shared_offset,
        },
        (_, Linkage::Extern) => Home::Undefined,
        (Space::Const, _) => Home::Constant,
        _ if variable.managed => Home::Managed,
        _ => Home::Global,
    }
}
