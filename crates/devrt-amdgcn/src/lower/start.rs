//! Fills a kernel's first registers, as its descriptor asks.

use devrt_image::code_object::{Descriptor, InitialRegisters};
use devrt_simt::{Access, Dispatch, Flow, Integer, Kind, Operation, Query, Space, Value};

use super::Lowering;
use super::registers::{MODE, VCC, VECTORS};
use super::state::mode_bits;

/// A kernel with preloaded arguments starts with code that loads them, for old firmware. A card
/// that has preloaded them skips it.
const PRELOAD_FALLBACK_BYTES: u64 = 256;

impl Lowering<'_> {
    pub(super) fn start_kernel(&mut self, descriptor: &Descriptor) {
        let wanted = descriptor.registers;
        let (user, system) = (self.user_words(wanted), self.system_words(wanted));
        let user = (0..wanted.user_count.into()).zip(user);
        for (number, word) in user.chain((wanted.user_count.into()..VCC).zip(system)) {
            self.set_word(number, word);
        }
        let mut ids = self.query(Query::ThreadIndex(0));
        for axis in 1..wanted.thread_dimensions {
            let id = self.query(Query::ThreadIndex(axis));
            let placed = self.compute_with(Operation::ShiftLeft, id, 10 * u64::from(axis));
            ids = self.compute(Operation::Add, &[ids, placed]);
        }
        self.set_word(VECTORS, ids);
        if self.object.varying_mode != 0 {
            let mode = self.number(mode_bits(descriptor.float_mode));
            self.set_word(MODE, mode);
        }
        let addresses = &self.listing.addresses;
        if wanted.preloaded_words > 0
            && let Some(entry) = addresses.first()
            && let Ok(index) = addresses.binary_search(&(entry + PRELOAD_FALLBACK_BYTES))
        {
            let body = self.label(index);
            self.depart(Flow::Jump, &[], &[body]);
        }
    }

    /// What is the same for all waves of a launch.
    fn user_words(&mut self, wanted: InitialRegisters) -> Vec<Value> {
        // Each lane's scratch is its own here, so the words that say where that lies mean nothing.
        let zero = self.number(0);
        let mut words = vec![zero; if wanted.private_segment_buffer { 4 } else { 0 }];
        let pointers = [
            (wanted.dispatch_packet, Dispatch::PACKET),
            (wanted.queue, Dispatch::QUEUE),
            (wanted.arguments, Dispatch::ARGUMENTS),
            (wanted.dispatch_id, Dispatch::ID),
        ];
        for (_, offset) in pointers.into_iter().filter(|it| it.0) {
            let value = self.query(Query::Parameter(offset));
            words.extend(self.split(value));
        }
        if wanted.flat_scratch {
            words.extend([zero; 2]);
        }
        if wanted.private_segment_size {
            words.push(self.query(Query::Parameter(Dispatch::SCRATCH_BYTES)));
        }
        for index in 0..wanted.preloaded_words {
            let arguments = self.query(Query::Parameter(Dispatch::ARGUMENTS));
            let access = Access {
                offset: 4 * (u64::from(wanted.preload_offset) + u64::from(index)),
                overhanging: 1,
                is_implicit: true,
                ..Access::new(Space::Global, 4)
            };
            let word = self.code.scalar();
            self.code.push(Kind::Load(access), &[arguments], &[word]);
            words.push(word.into());
        }
        words
    }

    fn system_words(&mut self, wanted: InitialRegisters) -> Vec<Value> {
        let axes = (0..3).filter(|&axis| wanted.workgroup_id[usize::from(axis)]);
        let mut words = Vec::from_iter(axes.map(|axis| self.query(Query::BlockIndex(axis))));
        if wanted.workgroup_info {
            words.push(self.workgroup_info());
        }
        if wanted.private_segment && self.object.has_scratch_buffer {
            words.push(self.number(0));
        }
        words
    }

    /// The waves of the block, and in the top bit whether this is the first of them.
    fn workgroup_info(&mut self) -> Value {
        let sizes = [0, 1, 2].map(|axis| self.query(Query::BlockSize(axis)));
        let plane = self.compute(Operation::Multiply(Integer::U32), &sizes[..2]);
        let spare = self.number(u64::from(self.lanes()) - 1);
        let threads = self.compute(
            Operation::MultiplyAdd(Integer::U32),
            &[plane, sizes[2], spare],
        );
        let waves = self.bits_of(threads, self.lanes().ilog2(), 6);
        let index = self.query(Query::WarpIndex);
        let is_first = self.equals(Integer::U32, index, 0);
        let info = self.with_bits(waves, 31, 1, is_first);
        match self.architecture().is_gfx9() {
            true => info,
            false => self.with_bits(info, 20, 5, index),
        }
    }
}
