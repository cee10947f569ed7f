//! A warp that runs wave code: its start, its calls, and its state as a watch sees it.
//!
//! It is always one group, of all its threads. The active lanes are in its storage.

use devrt_simt::{Line, POISON};

use super::frames::Position;
use super::groups::Group;
use super::warp::Warp;
use crate::fault::FaultKind;
use crate::interpret::{Code, WaveRegisters};
use crate::machine::{Bank, Outcome, fault};
use crate::policy::SharedFill;
use crate::value::{TILE, TileMask, Values, first_lane, mix};

impl<'a> Warp<'a> {
    /// Comes before the kernel's frame is given room.
    pub fn start_wave(&mut self, block: u64) {
        let context = &self.plan.context;
        let (start, follows) = (
            context.image.card.layout.stacks,
            context.shared.follows_unwritten,
        );
        for tile in &mut self.storage.tiles {
            (tile.stack).reset_as_scratch(start, context.dispatch.scratch_bytes, follows);
        }
        let seed = mix(context.policy.seed_of_block(block), self.index as u64);
        self.storage.wave.start(self.storage.live, seed);
    }

    /// Fills the registers that a function is the first to name. Otherwise they would hold what
    /// an earlier block left, which differs from run to run.
    #[inline(never)]
    pub fn make_room_in_wave(&mut self, registers: &WaveRegisters) {
        let (wave, tiles) = (&mut self.storage.wave, &mut self.storage.tiles);
        if wave.scalars.len() < registers.scalars {
            wave.scalars.resize(registers.scalars, Values::POISONED);
        }
        if wave.named.has_all(&registers.named) {
            return;
        }
        for &(index, slot) in registers
            .slots
            .iter()
            .filter(|it| !wave.named.contains(it.0))
        {
            let first = Line::uniform(match self.plan.context.policy.shared_memory {
                SharedFill::Poison => POISON,
                SharedFill::Zeros => 0,
                SharedFill::Stale | SharedFill::Garbage => mix(wave.seed, index as u64),
            });
            if slot.bank == Bank::Scalar {
                wave.scalars[slot.index()].set_line(first);
                wave.taints.clear((slot, 0), TileMask::MAX);
                continue;
            }
            for tile in tiles.iter_mut() {
                tile.registers[slot.index()].set_line(first);
                tile.taints.clear((slot, 0), TileMask::MAX);
            }
        }
        wave.named.add_all(&registers.named);
    }

    #[inline]
    pub fn call_in_wave(&mut self, group: Group, callee: &'a Code) -> Outcome {
        let frame = self.frames.enter_in_wave(group.at, callee).ok_or_else(|| {
            let depth = self.frames.chain(group.at).count();
            let message = format!("stack overflow at a depth of {depth} calls");
            fault(FaultKind::StackOverflow, first_lane(group.lanes), message)
        })?;
        self.make_room(frame);
        let at = Position { frame, segment: 0 };
        self.schedule.insert(Group { at, ..group }, &self.frames);
        Ok(())
    }

    /// A hash of all lanes, since those that are no thread may hold scalars too, and how many
    /// registers and words of scratch went into it.
    pub fn digest_of_wave(&self) -> (u64, u64) {
        let wave = &self.storage.wave;
        let scalars = wave.scalars.iter().map(|it| it.lane(0));
        let (mut hash, mut rows) = (scalars.fold(wave.active, mix), 0);
        for tile in &self.storage.tiles {
            let scratch = &tile.stack.rows[..tile.stack.tops.lane(0).div_ceil(8) as usize];
            for values in &tile.registers {
                let lanes = if values.form().is_uniform() { 1 } else { TILE };
                hash = (0..lanes).map(|lane| values.lane(lane)).fold(hash, mix);
            }
            hash = scratch.iter().flat_map(|row| row.0).fold(hash, mix);
            let lines = tile.stack.lines[..2 * scratch.len()].iter().flatten();
            hash = lines.flat_map(|it| [it.first, it.step]).fold(hash, mix);
            rows += tile.registers.len() + scratch.len();
        }
        (hash, rows as u64)
    }
}
