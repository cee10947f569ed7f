//! The verifier refuses each kind of mistake that an engine does not check for.

use devrt_simt::{
    Access, Body, Builder, Constant, Dialect, Flow, FunctionId, Kind, Operation, Program, Query,
    Register, Space, Symbol, Update, Value, VariableId, optimise, verify,
};

fn program() -> Program {
    Program {
        dialect: Dialect {
            listing: "test",
            has_addresses: false,
            switch: "switch",
        },
        functions: Vec::new(),
        variables: Vec::new(),
        names: Default::default(),
    }
}

/// Works out an address in one segment, and stores there in the next.
fn body() -> Body {
    let mut code = Builder::new(0);
    let lane = code.fetch(Kind::Query(Query::Lane), &[]);
    let address = code.compute_with(Operation::Xor, lane, 4);
    code.pause_for(Flow::Stall, &[], &[]);
    code.perform(
        Kind::Store(Access::new(Space::Global, 4)),
        &[address, address],
    );
    code.finish().unwrap()
}

#[test]
fn a_body_is_well_formed_before_and_after_the_passes() {
    assert_eq!(verify(&program(), &body()), Ok(()));
    let optimised = optimise(&program(), FunctionId(0), body(), &|_| Some(4));
    assert_eq!(verify(&program(), &optimised), Ok(()));
    assert_eq!((optimised.transients, optimised.registers), (1, 2));
}

#[test]
fn each_mistake_is_named() {
    type Spoil = fn(&mut Body);
    let cases: [(Spoil, &str); 13] = [
        (|body| body.segments.clear(), "there is no segment"),
        (
            |body| body.registers = 1,
            "an operand does not exist, in s0",
        ),
        (
            |body| body.segments[1].ops[0].inputs[1] = Value::Constant(1),
            "an operand does not exist, in s1",
        ),
        (
            |body| body.segments[0].ops[1].inputs.clear(),
            "an op has the wrong number of operands, in s0",
        ),
        (
            |body| body.segments[0].ops[0].kind = Kind::Query(Query::BlockSize(3)),
            "there are only three axes, in s0",
        ),
        (
            |body| body.segments[1].ops[0].kind = Kind::Store(Access::new(Space::Global, 3)),
            "an access has an impossible size, in s1",
        ),
        (
            |body| {
                body.segments[1].ops[0].kind =
                    Kind::Atomic(Update::Add, Access::new(Space::Global, 4))
            },
            "an atomic has no order, in s1",
        ),
        (
            |body| body.segments[0].ending.targets[0] = 0,
            "a target is the entry, or does not exist, in s0",
        ),
        (
            |body| body.segments[0].ending.flow = Flow::Call,
            "an ending has the wrong number of operands or targets, in s0",
        ),
        (
            |body| body.callees.push(FunctionId(0)),
            "a symbol does not exist",
        ),
        (
            |body| {
                body.constants[0] = Constant::Address {
                    symbol: Symbol::Variable(VariableId(0)),
                    generic: true,
                }
            },
            "a symbol does not exist",
        ),
        (
            |body| body.transients = 2,
            "a transient register is read unwritten, in s1",
        ),
        (
            |body| (body.transients, body.parameters) = (1, vec![Register(0)]),
            "a parameter is transient",
        ),
    ];
    for (spoil, mistake) in cases {
        let mut body = body();
        spoil(&mut body);
        assert_eq!(verify(&program(), &body).unwrap_err().to_string(), mistake);
    }
}
