//! One warp: where its lanes are, and what their registers hold.

use devrt_simt::{MAX_LANES, low_bits};

use super::barriers::Arrival;
use super::frames::{Frames, Position};
use super::groups::{Group, Schedule};
use super::plan::Plan;
use crate::interpret::{Ending, Progress};
use crate::machine::{Bank, Slot, Storage};
use crate::value::{Mask, Row, TILE, Values, first_lane, tile_of};

pub struct Warp<'a> {
    pub plan: &'a Plan<'a>,
    /// Within its block.
    pub index: usize,
    pub storage: Storage,
    pub frames: Frames<'a>,
    pub schedule: Schedule,
    /// At the barrier or collective that ends their segment.
    pub waiting: Vec<Group>,
    pub arrival: Arrival,
    /// Where the next group goes on, if it stopped within a segment to wait for the turn.
    pub interrupted: Option<Progress>,
}

impl<'a> Warp<'a> {
    pub fn new(plan: &'a Plan<'a>, index: u32) -> Self {
        let card = &plan.context.image.card;
        Self {
            plan,
            index: index as usize,
            storage: Storage::new(card.lanes() as usize / TILE, index * card.lanes()),
            frames: Frames::default(),
            schedule: Schedule::new(card.in_lockstep),
            waiting: Vec::new(),
            arrival: Arrival::default(),
            interrupted: None,
        }
    }

    /// Readies a new or finished warp for a block.
    pub fn start(&mut self, block: u64) {
        let Plan { context, entry, .. } = self.plan;
        let (card, first) = (&context.image.card, self.storage.first_thread);
        let live = low_bits(card.lanes().min(context.launch.threads() - first));
        self.storage.live = live;
        for (tile, thread) in self.storage.tiles.iter_mut().zip((first..).step_by(TILE)) {
            tile.stack.reset(card.layout.stack_address(block, thread));
        }
        if card.runs_wave_code {
            self.start_wave(block);
        }
        let machine = context.image.machine_calls.start(entry.function);
        self.frames.reset(entry, live, context.stack_limit, machine);
        self.make_room(0);
        self.schedule.reset(Group::new(
            live,
            Position {
                frame: 0,
                segment: 0,
            },
        ));
    }

    /// Comes before any lane runs in a new frame.
    #[inline(always)]
    pub fn make_room(&mut self, frame: usize) {
        let (end, code) = (self.frames[frame].end(), self.frames[frame].code);
        self.storage.make_room(end, code.transients);
        if let Some(registers) = &code.wave {
            self.make_room_in_wave(registers);
        }
    }

    #[inline]
    pub fn ending(&self, at: Position) -> &'a Ending {
        &self.frames[at.frame].code.segments[at.segment].ending
    }

    #[inline(always)]
    fn values(&self, frame: usize, slot: Slot, tile: usize) -> &Values {
        let (frame, tile) = (&self.frames[frame], &self.storage.tiles[tile]);
        match slot.bank {
            Bank::Frame => &tile.registers[frame.call.base + slot.index()],
            Bank::Transient => &tile.transients[slot.index()],
            Bank::Constant => &frame.code.constants[slot.index()],
            Bank::Scalar => &self.storage.wave.scalars[slot.index()],
        }
    }

    #[inline(always)]
    pub fn value(&self, frame: usize, slot: Slot, lane: usize) -> u64 {
        self.values(frame, slot, lane / TILE).lane(lane % TILE)
    }

    #[inline(always)]
    pub fn is_uniform(&self, frame: usize, slot: Slot) -> bool {
        matches!(slot.bank, Bank::Constant | Bank::Scalar)
            && self.values(frame, slot, 0).form().is_uniform()
    }

    /// An input of the ending that a group is at, in its first lane.
    pub fn operand(&self, group: &Group, input: usize) -> u64 {
        self.value(
            group.at.frame,
            self.ending(group.at).inputs[input],
            first_lane(group.lanes),
        )
    }

    /// The lanes of a group in which an operand passes a test.
    #[inline]
    pub fn lanes_where(&self, group: &Group, slot: Slot, test: impl Fn(u64) -> bool) -> Mask {
        let in_tile = |tile| {
            Mask::from(self.values(group.at.frame, slot, tile).lanes_where(&test)) << (tile * TILE)
        };
        (0..self.storage.tiles.len())
            .map(in_tile)
            .fold(0, |all, lanes| all | lanes)
            & group.lanes
    }

    /// Sets an output of an ending, which is never transient.
    pub fn write(&mut self, frame: usize, output: Slot, values: &[u64; MAX_LANES], lanes: Mask) {
        let index = self.frames[frame].call.base + output.index();
        let rows = values.as_chunks().0.iter().map(|&row| Row(row));
        for ((number, tile), row) in self.storage.tiles.iter_mut().enumerate().zip(rows) {
            tile.registers[index]
                .row_mut()
                .blend(&row, tile_of(lanes, number));
        }
    }
}
