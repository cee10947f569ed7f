//! The opcodes of each architecture, read from `opcodes.txt` when first needed.

use std::sync::LazyLock;

use super::{Architecture, Type};

/// A space of opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    Flat,
    Scratch,
    Global,
    Mubuf,
    Mtbuf,
    Mimg,
    Vinterp,
    Ldsdir,
    Exp,
}

/// The heading of each [`Format`], in their order.
const HEADINGS: [&str; 22] = [
    "sop1", "sop2", "sopc", "sopk", "sopp", "smem", "vop1", "vop2", "vopc", "vop3", "vop3p",
    "vopd", "ds", "flat", "scratch", "global", "mubuf", "mtbuf", "mimg", "vinterp", "ldsdir",
    "exp",
];

pub struct Row {
    pub mnemonic: &'static str,
    pub name: &'static str,
    pub is_opaque: bool,
    pub results: Vec<Slot>,
    pub sources: Vec<Slot>,
}

/// Where an operand is encoded, and what it holds.
#[derive(Clone, Copy)]
pub struct Slot {
    pub field: Field,
    pub ty: Type,
    /// 0 for a mask.
    pub registers: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// `d`
    Destination,
    /// `dh`: the destination's high half.
    DestinationHigh,
    /// `ad`: the destination is an accumulator.
    AccumulatorDestination,
    /// `sd`: a vector instruction's destination is a scalar register.
    ScalarDestination,
    /// `co`
    CarryOut,
    /// `ci`
    CarryIn,
    /// `0`, `1`, `2`: a source, or a memory instruction's data.
    Source(usize),
    /// `0h`: the data's high half.
    DataHigh,
    /// `a0`: the first source is an accumulator.
    AccumulatorSource,
    /// `h2`: `op_sel` may choose the third source's high half, though it has 32 bits.
    SelectableSource,
    /// `raw0`, `raw1`: a source's field is a number.
    Raw(usize),
    /// `next`: the registers after those of the operand before.
    Next,
    /// `k`
    Literal,
    /// `i16`
    SignedImmediate,
    /// `u16`
    UnsignedImmediate,
    /// `vcc`
    Vcc,
    /// `exec`
    Exec,
}

impl Row {
    pub fn has(&self, field: Field) -> bool {
        let mut slots = self.results.iter().chain(&self.sources);
        slots.any(|slot| slot.field == field)
    }
}

pub fn row(architecture: Architecture, format: Format, opcode: u32) -> Option<&'static Row> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("opcodes.txt")));
    let indices = &TABLE.indices[architecture as usize][format as usize];
    Some(&TABLE.rows[(*indices.get(opcode as usize)?)?])
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    /// By architecture, format and opcode.
    indices: [[Vec<Option<usize>>; HEADINGS.len()]; Architecture::ALL.len()],
}

impl Table {
    /// The text is the crate's own, so a mistake in it is a panic that any test meets.
    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        let mut format = 0;
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            if let Some(heading) = line.strip_prefix('[') {
                let heading = heading.trim_end_matches(']');
                let known = HEADINGS.iter().position(|&known| known == heading);
                format = known.expect("a known format");
                continue;
            }
            let mut words = line.split_ascii_whitespace();
            for (indices, opcode) in table.indices.iter_mut().zip(&mut words) {
                if let Ok(opcode) = opcode.parse::<usize>() {
                    let indices = &mut indices[format];
                    indices.resize(indices.len().max(opcode + 1), None);
                    indices[opcode] = Some(table.rows.len());
                }
            }
            let mnemonic = words.next().expect("a mnemonic");
            let name = words.next();
            let results = words.by_ref().take_while(|&word| word != "<");
            table.rows.push(Row {
                mnemonic,
                name: name.filter(|&name| name != "=").unwrap_or(mnemonic),
                is_opaque: name.is_none(),
                results: results.map(slot).collect(),
                sources: words.map(slot).collect(),
            });
        }
        table
    }
}

fn slot(word: &str) -> Slot {
    let (field, type_name) = word.split_once(':').expect("field:type");
    let field = match field {
        "d" => Field::Destination,
        "dh" => Field::DestinationHigh,
        "ad" => Field::AccumulatorDestination,
        "sd" => Field::ScalarDestination,
        "co" => Field::CarryOut,
        "ci" => Field::CarryIn,
        "0" => Field::Source(0),
        "1" => Field::Source(1),
        "2" => Field::Source(2),
        "0h" => Field::DataHigh,
        "a0" => Field::AccumulatorSource,
        "h2" => Field::SelectableSource,
        "raw0" => Field::Raw(0),
        "raw1" => Field::Raw(1),
        "next" => Field::Next,
        "k" => Field::Literal,
        "i16" => Field::SignedImmediate,
        "u16" => Field::UnsignedImmediate,
        "vcc" => Field::Vcc,
        "exec" => Field::Exec,
        _ => panic!("unknown field in {word}"),
    };
    let (ty, registers) = match type_name {
        "b16" => (Type::B16, 1),
        "u16" => (Type::U16, 1),
        "i16" => (Type::I16, 1),
        "f16" => (Type::F16, 1),
        "bf16" => (Type::Bf16, 1),
        "b32" => (Type::B32, 1),
        "u32" => (Type::U32, 1),
        "i32" => (Type::I32, 1),
        "f32" => (Type::F32, 1),
        "b64" => (Type::B64, 2),
        "u64" => (Type::U64, 2),
        "i64" => (Type::I64, 2),
        "f64" => (Type::F64, 2),
        "2u16" => (Type::PackedU16, 1),
        "2i16" => (Type::PackedI16, 1),
        "2f16" => (Type::PackedF16, 1),
        "2bf16" => (Type::PackedBf16, 1),
        "2b32" => (Type::PackedB32, 2),
        "2f32" => (Type::PackedF32, 2),
        "mask" => (Type::Mask, 0),
        "b96" => (Type::Words, 3),
        "b128" => (Type::Words, 4),
        "b256" => (Type::Words, 8),
        "b512" => (Type::Words, 16),
        _ => panic!("unknown type in {word}"),
    };
    Slot {
        field,
        ty,
        registers,
    }
}
