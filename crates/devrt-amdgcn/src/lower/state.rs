//! The state of a wave outside its registers: the float mode, hardware registers, clocks and messages.

use devrt_image::code_object::FloatMode;
use devrt_simt::{Integer, Operation, Query, Value, low_bits};

use super::Lowering;
use super::registers::MODE;
use crate::decode::{Architecture, Instruction};

/// How fast the real-time clock ticks.
pub const CLOCK_HERTZ: u64 = 100_000_000;

/// The numbers of hardware registers.
const MODE_ID: u64 = 1;
const PLACE_ON_GFX9: u64 = 4;
const CHIPLET: u64 = 20;
const PLACE_ON_GFX11: u64 = 23;
const CYCLES: u64 = 29;

/// The numbers of messages.
const INTERRUPT: u64 = 1;
const FREE_REGISTERS: u64 = 3;
const GET_DOORBELL: u64 = 128;
const GET_REAL_TIME: u64 = 131;

/// The MODE register as a kernel starts.
pub fn mode_bits(mode: FloatMode) -> u64 {
    let fields = [
        (mode.round_32, 0),
        (mode.round_16_64, 2),
        (mode.subnormals_32, 4),
        (mode.subnormals_16_64, 6),
        (mode.dx10_clamp.into(), 8),
        (mode.ieee.into(), 9),
        (mode.half_saturates.into(), 23),
    ];
    (fields.iter()).fold(0, |bits, &(field, start)| bits | u64::from(field) << start)
}

/// The bits of the MODE register that an instruction sets.
pub fn mode_bits_set_by(instruction: &Instruction) -> u64 {
    match instruction.name {
        "s_round_mode" => 0x0f,
        "s_denorm_mode" => 0xf0,
        "s_setreg_b32" | "s_setreg_imm32_b32" => {
            match instruction.sources[0].constant().map(hardware_field) {
                Some((MODE_ID, start, count)) => low_bits(count) << start,
                _ => 0,
            }
        }
        _ => 0,
    }
}

/// The register, the first bit and the count of bits that `s_getreg` or `s_setreg` names.
fn hardware_field(operand: u64) -> (u64, u32, u32) {
    let start = (operand >> 6) as u32 & 31;
    (
        operand & 63,
        start,
        ((operand >> 11) as u32 % 32 + 1).min(32 - start),
    )
}

impl Lowering<'_> {
    /// `count` bits of the MODE register. They are a known number unless they vary in the program.
    pub(super) fn mode(&mut self, start: u32, count: u32) -> Value {
        let mode = match self.object.varying_mode >> start & low_bits(count) {
            0 => self.number(self.object.mode),
            _ => self.word(MODE),
        };
        self.bits_of(mode, start, count)
    }

    pub(super) fn state(&mut self, instruction: &Instruction) -> Option<()> {
        let is_gfx9 = self.architecture().is_gfx9();
        let immediate = instruction.sources.first().and_then(|it| it.constant());
        let value = match (instruction.name, immediate) {
            ("s_getreg_b32", Some(operand)) => {
                let (id, start, count) = hardware_field(operand);
                let register = self.hardware_register(id)?;
                self.bits_of(register, start, count)
            }
            ("s_setreg_b32" | "s_setreg_imm32_b32", Some(operand)) => {
                let (MODE_ID, start, count) = hardware_field(operand) else {
                    return None;
                };
                let bits = self.read(instruction.sources.get(1)?);
                return self.set_mode(start, count, bits);
            }
            (name @ ("s_round_mode" | "s_denorm_mode"), Some(bits)) => {
                let bits = self.number(bits);
                return self.set_mode(if name == "s_round_mode" { 0 } else { 4 }, 4, bits);
            }
            ("s_memtime", _) => self.query(Query::Cycles),
            ("s_memrealtime", _)
            | ("s_sendmsg_rtn_b32" | "s_sendmsg_rtn_b64", Some(GET_REAL_TIME)) => {
                let (time, tick) = (self.query(Query::Nanoseconds), 1_000_000_000 / CLOCK_HERTZ);
                self.compute_with(Operation::Divide(Integer::U64), time, tick)
            }
            ("s_sendmsg_rtn_b32", Some(GET_DOORBELL)) => self.number(0),
            // The host polls, and so needs no interrupt.
            ("s_sendmsg", Some(INTERRUPT)) => return Some(()),
            ("s_sendmsg", Some(FREE_REGISTERS)) if !is_gfx9 => return Some(()),
            ("s_sethalt", Some(0)) => return Some(()),
            // These change only how fast code runs, or what a profiler sees.
            (
                "s_wakeup"
                | "s_icache_inv"
                | "s_set_inst_prefetch_distance"
                | "s_version"
                | "s_incperflevel"
                | "s_decperflevel"
                | "s_ttracedata"
                | "s_ttracedata_imm",
                _,
            ) => return Some(()),
            _ => return None,
        };
        self.write_whole(instruction.results.first()?, value);
        Some(())
    }

    fn set_mode(&mut self, start: u32, count: u32, bits: Value) -> Option<()> {
        let old = self.word(MODE);
        let new = self.with_bits(old, start, count, bits);
        self.set_word(MODE, new);
        Some(())
    }

    fn hardware_register(&mut self, id: u64) -> Option<Value> {
        use Architecture::{Gfx90a, Gfx942, Gfx1100};
        Some(match (id, self.architecture()) {
            (MODE_ID, _) => self.mode(0, 32),
            // The SIMD and the slot in it; the compute unit and its shader engine.
            (PLACE_ON_GFX9, Gfx90a | Gfx942) => self.place([(4, 2), (0, 4)], [(8, 3), (13, 2)]),
            (PLACE_ON_GFX11, Gfx1100) => self.place([(8, 2), (0, 4)], [(10, 2), (18, 2)]),
            (CHIPLET, Gfx942) => self.number(0),
            (CYCLES, Gfx1100) => {
                let cycles = self.query(Query::Cycles);
                self.bits_of(cycles, 0, 20)
            }
            _ => return None,
        })
    }

    /// Where a wave runs. The bits of its index, and those of its block's, are dealt out to fields,
    /// each of which is a first bit and a count.
    fn place(&mut self, of_wave: [(u32, u32); 2], of_block: [(u32, u32); 2]) -> Value {
        let mut place = self.number(0);
        for (query, fields) in [
            (Query::WarpIndex, of_wave),
            (Query::BlockIndex(0), of_block),
        ] {
            let (index, mut used) = (self.query(query), 0);
            for (start, count) in fields {
                let part = self.bits_of(index, used, count);
                place = self.with_bits(place, start, count, part);
                used += count;
            }
        }
        place
    }
}
