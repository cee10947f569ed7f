//! What the parser makes of each construct, and what it refuses.

use devrt_ptx::{Datum, Error, Initial, Linkage, Operand, Parameter, Space, Symbol, limits, parse};

use crate::{SYNTAX, function, instructions, position, program, source, variable};

fn bytes(offset: u64, bytes: &[u8]) -> Initial {
    Initial {
        offset,
        datum: Datum::Bytes(bytes.to_vec()),
    }
}

fn refusal(text: &str) -> String {
    parse(text).unwrap_err().to_string()
}

#[test]
fn initialisers_are_laid_out_with_gaps_left_zero() {
    let program = program(&[SYNTAX]);
    let text = variable(&program, "_$_str");
    assert_eq!(
        (text.size, &text.initializer[..]),
        (4, &[bytes(0, b"hi")][..])
    );

    let matrix = variable(&program, "matrix");
    let values = [1f32.to_bits(), (-25f32).to_bits(), 0x7F80_0001].map(u32::to_le_bytes);
    assert_eq!((matrix.size, matrix.space), (16, Space::Const));
    assert_eq!(matrix.initializer, [bytes(0, values.as_flattened())]);
}

#[test]
fn initialisers_hold_addresses_whole_or_by_the_byte() {
    let program = program(&[SYNTAX]);
    let of = |name| Symbol::Variable(program.variable(name).unwrap());
    let callee = Symbol::Function(program.function("double_it").unwrap());
    let address = |offset, symbol, addend, generic, bytes| Initial {
        offset,
        datum: Datum::Address {
            symbol,
            addend,
            generic,
            bytes,
        },
    };
    assert_eq!(
        variable(&program, "links").initializer,
        [
            address(0, of("_$_str"), 1, true, 0..8),
            bytes(8, &[0; 8]),
            address(16, callee, 0, false, 0..8)
        ]
    );
    assert_eq!(
        variable(&program, "packed").initializer,
        [
            address(0, of("links"), 0, true, 0..1),
            address(1, of("links"), 8, true, 1..2),
            bytes(2, &[0x12])
        ]
    );
}

#[test]
fn variables_keep_their_attributes() {
    let program = program(&[SYNTAX]);
    assert!(variable(&program, "counter").managed);
    let dynamic = variable(&program, "dynamic");
    assert_eq!(
        (dynamic.linkage, dynamic.size, dynamic.align),
        (Linkage::Extern, 0, 16)
    );
    assert_eq!(variable(&program, "tile").space, Space::Shared);
}

#[test]
fn a_pointer_parameter_is_aligned_by_its_own_type() {
    let program = program(&[SYNTAX]);
    let kernel = function(&program, "kernel");
    let layout = kernel.parameters.iter().map(|parameter| match parameter {
        Parameter::Memory(local) => (kernel.locals[local.0].size, kernel.locals[local.0].align),
        Parameter::Register(_) => panic!("a kernel has no register parameters"),
    });
    assert_eq!(layout.collect::<Vec<_>>(), [(8, 8), (24, 8)]);
    assert_eq!(kernel.bounds.max_threads, Some([128, 1, 1]));
}

#[test]
fn operands_take_every_shape() {
    use Operand::*;
    let program = program(&[SYNTAX]);
    let operands = |prefix| {
        &instructions(&program, "kernel")[position(&program, "kernel", prefix)].operands[..]
    };
    assert!(matches!(operands("mov.u32"), [Register(_), Special(name)] if &**name == "tid.x"));
    assert!(matches!(
        operands("ld.global"),
        [Register(_), Memory { offset: -4, .. }]
    ));
    assert!(matches!(
        operands("shfl"),
        [Pair(_), Register(_), Integer(5), Integer(31), Integer(-1)]
    ));
    assert!(matches!(operands("mov.b64"), [Vector(halves), _] if halves[0] == Sink));
    assert!(
        matches!(operands("call"), [List(results), Register(_), List(arguments)]
        if results.len() == 1 && arguments.len() == 1)
    );

    let ([Vector(pair), _], [_, _, element, Not(_)]) = (operands("ld.param.v2"), operands("setp"))
    else {
        panic!("a vector register is not a vector of registers");
    };
    assert_eq!(&pair[1], element);

    let done = position(&program, "kernel", "st.global");
    assert_eq!(operands("bra"), [Label(done)]);
    assert_eq!(operands("brx")[1], List(vec![Label(done - 1), Label(done)]));
}

#[test]
fn inner_scopes_hide_registers_and_labels() {
    let program = program(&[".func f() {
        .reg .b32 %r<4000000000>;
        again: not.b32 %r7, %r7;
        { .reg .b32 %r7; bra again; again: not.b32 %r7, %r7; .param .b32 argument; ret; }
        bra again;
    }"]);
    let code = instructions(&program, "f");
    assert_ne!(code[0].operands, code[2].operands);
    assert_eq!(code[1].operands, [Operand::Label(2)]);
    assert_eq!(code[4].operands, [Operand::Label(0)]);
    assert_eq!(function(&program, "f").registers.len(), 2);
    assert_eq!(function(&program, "f").locals[0].scope, 3..4);
}

#[test]
fn constants_follow_the_rules_of_c() {
    for (expression, value) in [
        ("2 + 3 * 4", 14),
        ("10 - 3 - 2", 5),
        ("010 + 0x10 + 0b10", 26),
        ("-8 >> 1", -4),
        ("-8U >> 61", 7),
        ("-1 < 0", 1),
        ("(.u64) -1 < 0", 0),
        ("1.5 < 2.0 ? 7 : 8", 7),
        ("0xFFFFFFFFFFFFFFFF", -1),
        ("-9223372036854775808", i64::MIN),
    ] {
        let program = program(&[&format!(".global .s64 x = {expression};")]);
        assert_eq!(
            program.variables[0].initializer,
            [bytes(0, &value.to_le_bytes())],
            "{expression}"
        );
    }
}

#[test]
fn loc_directives_give_inlined_frames() {
    let program = program(&[SYNTAX]);
    assert_eq!(
        source(&program, "kernel", "ld.global"),
        ["inline.h:4", "main.c:10"]
    );
    assert_eq!(source(&program, "kernel", "shfl"), ["main.c:11"]);
    assert!(source(&program, "stop", "trap").is_empty());
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let windows = format!("\u{feff}{}", SYNTAX.replace('\n', "\r\n"));
    assert_eq!(program(&[&windows]).functions, program(&[SYNTAX]).functions);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, message) in [
        (
            ".func f() {\n bra away;\n}",
            "PTX line 2: `away` is not declared",
        ),
        ("\n\n.global .u33 x;", "PTX line 3: `.u33` is not a type"),
        (
            ".global .u8 x[1] = {1, 2};",
            "PTX line 1: `x` has more values than elements",
        ),
        (
            ".global .u8 x = 1 / 0;",
            "PTX line 1: `/` has no value for these operands",
        ),
        (
            ".func f() {}\n.func f() {}",
            "PTX line 2: `f` is defined twice",
        ),
        (
            ".func f() { ret;",
            "PTX line 1: expected an instruction or `}`, but the text ends",
        ),
    ] {
        assert_eq!(refusal(text), message);
    }
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    let scopes = |depth| {
        format!(
            ".func f() {{ {} {} }}",
            "{".repeat(depth),
            "}".repeat(depth)
        )
    };
    assert!(parse(&scopes(limits::NESTING)).is_ok());
    for text in [
        scopes(limits::NESTING + 1),
        format!(".global .u32 x = {}", "(".repeat(100_000)),
        format!(".global .u32 x = {}1;", "-".repeat(100_000)),
        format!(".func f() {{ mov.b32 {}", "{".repeat(100_000)),
        format!(".global .u8 x{} = {}", "[1]".repeat(1000), "{".repeat(1000)),
    ] {
        assert!(refusal(&text).contains("deeper than the limit of 64"));
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert!(refusal(".global .u64 x[1 << 62];").contains("larger than the limit"));
    let text = " ".repeat(limits::TEXT_BYTES + 1);
    assert_eq!(parse(&text).unwrap_err(), Error::TextTooLarge);
}
