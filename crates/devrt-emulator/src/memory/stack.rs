//! The stacks of one tile's threads.
//!
//! They grow upwards and are interleaved in words of 8 bytes, so that the usual access, to the same
//! offset in every lane, is an operation on one row.
//!
//! In wave code they are *scratch*: of one size, at the same addresses in every lane, and pushed
//! only as far as accesses reach.

use devrt_simt::{Line, POISON, Scalar};

use super::diagnose::{Diagnosis, overrun};
use super::stack_shadow::StackShadow;
use super::window::Window;
use crate::extent::Region;
use crate::fault::FaultKind;
use crate::layout::{self, STACK_WINDOW};
use crate::limits::MAX_STACK_BYTES;
use crate::value::{Row, TileMask, Values, lanes_of, with_vectors};

/// Scratch is pushed in multiples of this.
const SCRATCH_UNIT: u64 = 32;

pub struct Stack {
    /// The generic address of lane 0's stack.
    pub base: u64,
    /// What the next lane's adds to that.
    pub step: u64,
    /// 0 unless it is scratch.
    scratch_bytes: u64,
    shadows_scratch: bool,
    /// The bytes that each lane has in use. `rows` covers them all.
    pub tops: Values,
    pub rows: Vec<Row>,
    /// In scratch, for each 4 bytes of those: a line that stands in for them, with nothing above.
    pub lines: Vec<Option<Line>>,
    /// Whether a lane has used `alloca`.
    pub has_grown: bool,
    /// Empty unless unwritten bytes are followed.
    pub shadow: StackShadow,
}

impl Stack {
    pub fn new() -> Self {
        Self {
            base: 0,
            step: STACK_WINDOW,
            scratch_bytes: 0,
            shadows_scratch: false,
            tops: Values::splat(0),
            rows: Vec::new(),
            lines: Vec::new(),
            has_grown: false,
            shadow: StackShadow::default(),
        }
    }

    pub fn reset(&mut self, base: u64) {
        (self.base, self.has_grown) = (base, false);
        self.tops.set_line(Line::uniform(0));
    }

    pub fn reset_as_scratch(&mut self, base: u64, bytes: u64, follows_unwritten: bool) {
        self.reset(base);
        (self.step, self.scratch_bytes, self.shadows_scratch) = (0, bytes, follows_unwritten);
    }

    /// Whether it is scratch and has this many bytes, which are then all in use.
    #[inline(always)]
    pub fn reach(&mut self, bytes: u64) -> bool {
        let fits = bytes <= self.scratch_bytes;
        if fits && bytes > self.tops.line().first {
            self.push_scratch(bytes);
        }
        fits
    }

    #[inline(never)]
    fn push_scratch(&mut self, bytes: u64) {
        let top = self.tops.line().first;
        let end = bytes.next_multiple_of(SCRATCH_UNIT).min(self.scratch_bytes);
        let rows = end.div_ceil(8) as usize;
        if self.rows.len() < rows {
            self.rows.resize(rows, Row::POISONED);
            self.lines.resize(2 * rows, None);
        }
        self.lines[top as usize / 4..2 * rows].fill(Some(Line::uniform(POISON >> 32)));
        self.tops.set_line(Line::uniform(end));
        if self.shadows_scratch {
            self.shadow.push(TileMask::MAX, top..end);
        }
    }

    /// For whole words of scratch that are in use: the index of the first.
    #[inline(always)]
    pub fn word_at(&self, address: u64, bytes: u64) -> Option<usize> {
        let (offset, top) = (address.wrapping_sub(self.base), self.tops.line().first);
        (offset.is_multiple_of(4) && offset < top && bytes <= top - offset)
            .then_some(offset as usize / 4)
    }

    /// Makes sure that no line stands in for a row.
    #[inline(always)]
    pub fn spell_out(&mut self, row: usize) {
        if let Some([Some(_), _] | [_, Some(_)]) = self.lines.get(2 * row..2 * row + 2) {
            self.write_row(row);
        }
    }

    #[inline(never)]
    fn write_row(&mut self, row: usize) {
        for half in 0..2 {
            if let Some(line) = self.lines[2 * row + half].take() {
                let (pairs, kept) = (&mut self.rows[row], u64::from(u32::MAX) << (32 - 32 * half));
                with_vectors(
                    #[inline(always)]
                    || {
                        let words = Row::of_line(line.times(1 << (32 * half)));
                        *pairs = Row::from_fn(
                            #[inline(always)]
                            |lane| pairs[lane] & kept | words[lane],
                        );
                    },
                );
            }
        }
    }

    /// What lies from this offset on is pushed again when it is next reached.
    pub fn drop_scratch(&mut self, offset: u64) {
        let top = self.tops.line().first.min(offset.next_multiple_of(8));
        self.tops.set_line(Line::uniform(top));
    }

    /// The generic address of a lane's stack.
    #[inline(always)]
    pub fn base_of(&self, lane: usize) -> u64 {
        self.base + lane as u64 * self.step
    }

    /// Pushes poisoned bytes for lanes that all have their top at `top`, and returns their offset.
    #[inline(always)]
    pub fn push(
        &mut self,
        lanes: TileMask,
        top: u64,
        size: u64,
        align: u64,
        limit: u64,
    ) -> Option<u64> {
        let start = top.checked_next_multiple_of(align.max(8))?;
        let end = start
            .checked_add(size)
            .filter(|&end| end <= limit.min(MAX_STACK_BYTES))?;
        let words = (start / 8) as usize..end.div_ceil(8) as usize;
        if self.rows.len() < words.end {
            self.rows.resize(words.end, Row::POISONED);
        }
        for row in &mut self.rows[words] {
            row.blend(&Row::POISONED, lanes);
        }
        match lanes {
            TileMask::MAX => self.tops.set_line(Line::uniform(end)),
            _ => self.tops.blend_line(Line::uniform(end), lanes),
        }
        Some(start)
    }

    /// The generic address of one offset in each lane's stack.
    #[inline(always)]
    pub fn addresses(&self, offset: u64) -> Line {
        Line::new(self.base + offset, self.step)
    }

    /// Whether each of these lanes has this many bytes in use.
    #[inline(always)]
    pub fn holds(&self, lanes: TileMask, bytes: u64) -> bool {
        let short = match lanes.is_power_of_two() {
            true => (self.tops.lane(lanes.trailing_zeros() as usize) < bytes).bits() as TileMask,
            false => self.tops.lanes_where(|top| (top as i64) < bytes as i64),
        };
        short & lanes == 0
    }

    pub fn highest_top(&self, lanes: TileMask) -> u64 {
        lanes_of(lanes)
            .map(|lane| self.tops.lane(lane))
            .max()
            .unwrap_or(0)
    }

    /// Lowers the tops of some lanes to these addresses; they never rise.
    #[inline(always)]
    pub fn pop(&mut self, lanes: TileMask, addresses: &Values) {
        let line = addresses.line();
        let is_level = addresses.form().has_line() && line.step == STACK_WINDOW;
        if lanes == TileMask::MAX && is_level && self.tops.form().is_uniform() {
            let top = self.tops.line().first.min(line.first % STACK_WINDOW);
            return self.tops.set_line(Line::uniform(top));
        }
        let tops = self.tops.row_mut();
        lanes_of(lanes)
            .for_each(|lane| tops[lane] = tops[lane].min(addresses.lane(lane) % STACK_WINDOW));
        // Once lanes have come together again, the quick ways serve.
        let top = tops[0];
        if tops.lanes_where(|other| other != top) == 0 {
            self.tops.set_line(Line::uniform(top));
        }
    }

    /// The part in use of the word of a lane's own stack that holds an address.
    #[inline(always)]
    pub fn window(&mut self, lane: usize, address: u64) -> Option<Window> {
        let offset = address.wrapping_sub(self.base_of(lane)) & !7;
        if offset < self.scratch_bytes {
            self.reach(self.scratch_bytes.min(offset + 8));
            self.spell_out(offset as usize / 8);
        }
        let size = self.tops.lane(lane).checked_sub(offset)?.min(8);
        let word = &mut self.rows.get_mut((offset / 8) as usize)?[lane];
        Some(Window {
            start: address & !7,
            size,
            host: std::ptr::from_mut(word).cast(),
            region: Region::Local,
            writable: true,
            on_host: false,
        })
    }

    /// For an address of the stacks.
    pub fn diagnose(&self, lane: usize, address: u64, bytes: u64) -> Diagnosis {
        let (base, top) = (self.base_of(lane), self.tops.lane(lane));
        if self.step == 0 {
            return self.diagnose_scratch(address, bytes);
        }
        if address.abs_diff(base) < MAX_STACK_BYTES {
            let object = format!("the thread's stack, which has {top} bytes in use");
            return overrun(address, bytes, &(base..base + top), object);
        }
        let owner = layout::stack_owner(address);
        let own_block = address.wrapping_sub(base - layout::stack_owner(base) * STACK_WINDOW)
            / STACK_WINDOW
            == owner;
        let block = if own_block { "" } else { " of another block" };
        Diagnosis {
            kind: FaultKind::OtherThreadsStack,
            place: format!(
                "is in another thread's stack, that of thread {owner}{block}; stacks are private"
            ),
        }
    }

    fn diagnose_scratch(&self, address: u64, bytes: u64) -> Diagnosis {
        let (base, size) = (self.base, self.scratch_bytes);
        let object = format!("the thread's stack of {size} bytes");
        match address.wrapping_sub(base) < size + MAX_STACK_BYTES {
            true => Diagnosis {
                kind: FaultKind::StackOverflow,
                place: format!(
                    "is past the end of {object}: a stack overflow, unless an index is out of bounds"
                ),
            },
            false => overrun(address, bytes, &(base..base + size), object),
        }
    }
}
