//! Which definition a name gets when several modules know it.

use devrt_ptx::{Datum, Error, Linkage, Operand, Program, Symbol, link, parse};

use crate::{SYNTAX, function, instructions, program, variable};

/// The symbol that the first instruction of a function names second, as `call` and `mov` do.
fn symbol_used_by(program: &Program, function: &str) -> Symbol {
    match instructions(program, function)[0].operands[1] {
        Operand::Symbol(symbol, _) => symbol,
        ref other => panic!("{other:?} is not a symbol"),
    }
}

fn refusal(texts: [&str; 2]) -> Error {
    link(texts.map(|text| parse(text).unwrap()).into()).unwrap_err()
}

#[test]
fn a_declaration_resolves_to_a_definition_before_or_after_it() {
    let user = ".extern .func helper(); .extern .global .u32 count;
        .visible .global .u64 pointer = generic(count);
        .visible .entry kernel() { call helper; }";
    let library = ".visible .global .u32 count = 1; .visible .func helper() { ret; }";
    for program in [program(&[user, library]), program(&[library, user])] {
        let helper = program.function("helper").unwrap();
        assert_eq!(symbol_used_by(&program, "kernel"), Symbol::Function(helper));
        assert!(function(&program, "helper").body.is_some());
        let count = Symbol::Variable(program.variable("count").unwrap());
        assert!(matches!(variable(&program, "pointer").initializer[0].datum,
            Datum::Address { symbol, .. } if symbol == count));
        assert_eq!((program.functions.len(), program.variables.len()), (2, 2));
    }
}

#[test]
fn the_strongest_definition_wins_and_then_the_first() {
    let size = |texts: &[&str]| variable(&program(texts), "x").size;
    let (weak, other_weak) = (".weak .global .b8 x[1];", ".weak .global .b8 x[2];");
    let (common, larger) = (".common .global .b8 x[3];", ".common .global .b8 x[4];");
    assert_eq!(size(&[weak, other_weak]), 1);
    assert_eq!(size(&[weak, common, larger, common]), 4);
    assert_eq!(size(&[weak, larger, ".visible .global .b8 x[2];"]), 2);
}

#[test]
fn a_module_uses_the_winner_in_place_of_its_own_weak_function() {
    let program = program(&[
        ".weak .func hook() { trap; } .visible .entry kernel() { call hook; }",
        ".visible .func hook() { ret; }",
    ]);
    assert_eq!(
        symbol_used_by(&program, "kernel"),
        Symbol::Function(program.function("hook").unwrap())
    );
    assert_eq!(instructions(&program, "hook")[0].opcode(), "ret");
}

#[test]
fn internal_names_stay_apart_and_yield_to_a_public_one() {
    let user = |name| {
        format!(".global .b8 x[1]; .visible .func {name}() {{ .reg .b64 r; mov.u64 r, x; }}")
    };
    let program = program(&[&user("a"), ".visible .global .b8 x[9];", &user("b")]);
    assert_ne!(symbol_used_by(&program, "a"), symbol_used_by(&program, "b"));
    assert_eq!(program.variables.len(), 3);
    assert_eq!(variable(&program, "x").size, 9);
}

#[test]
fn what_nobody_defines_stays_extern() {
    let program = program(&[
        ".weak .func optional(); .extern .shared .align 4 .b8 dynamic[];",
        ".extern .func optional(); .extern .shared .align 16 .b8 dynamic[];",
    ]);
    assert_eq!(function(&program, "optional").linkage, Linkage::Extern);
    assert_eq!(variable(&program, "dynamic").align, 16);
    assert_eq!((program.functions.len(), program.variables.len()), (1, 1));
}

#[test]
fn an_alias_is_its_target_in_every_module() {
    let user = ".extern .func other_name(); .visible .func user() { call other_name; }";
    let program = program(&[user, SYNTAX]);
    let target = program.function("double_it").unwrap();
    assert_eq!(symbol_used_by(&program, "user"), Symbol::Function(target));
}

#[test]
fn conflicts_are_refused_by_name() {
    let (variable, function) = (".visible .global .u32 x;", ".extern .func x();");
    assert_eq!(
        refusal([variable, variable]),
        Error::DuplicateSymbol("x".into())
    );
    assert_eq!(
        refusal([variable, function]),
        Error::SymbolKindsDiffer("x".into())
    );
}
