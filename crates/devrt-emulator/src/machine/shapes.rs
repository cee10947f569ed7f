//! Loads and stores, by the shape of their addresses.
//!
//! Those nearly always lie on a line: evenly spaced in one allocation, or at one offset in each
//! lane's stack. These two shapes are checked once for all lanes. Any other, and any fault, goes
//! lane by lane.

use devrt_simt::{Integer, Line, Scalar, Scale, low_bits};

use super::active::Machine;
use super::element::Element;
use super::prefetch::fetch_ahead;
use super::stop::Outcome;
use super::storage::{Bank, Operands};
use crate::extent::Region;
use crate::layout::STACK_WINDOW;
use crate::value::{Row, TILE, TileMask, first_lane, lanes_of, last_lane, with_vectors};

enum Shape {
    /// `host` is where lane 0 would be; only the active lanes have been checked.
    Strided { host: *mut u8, stride: isize },
    /// These bits of this row of the stack.
    Stack { word: usize, shift: u32 },
    /// The addresses have been listed.
    Scattered,
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn load<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        match self.shape(op, element) {
            Shape::Strided { host, stride } => {
                let host = host.cast::<T>();
                let read = |lane: usize| {
                    let place = host.wrapping_byte_offset(lane as isize * stride);
                    // SAFETY: it is given only active lanes, whose elements `shape` checked.
                    unsafe { place.read_volatile() }.bits()
                };
                if stride == 0 {
                    self.set_line(op.output, Line::uniform(read(0)));
                } else if self.active != TileMask::MAX {
                    let (active, output) = (self.active, self.output(op.output).row_mut());
                    lanes_of(active).for_each(|lane| output[lane] = read(lane));
                } else if stride == size_of::<T>() as isize {
                    // SAFETY: `shape` checked every lane's element.
                    unsafe { self.output(op.output).new_row().load(host) };
                } else {
                    let output = self.output(op.output).new_row();
                    (0..TILE).for_each(|lane| output[lane] = read(lane));
                }
            }
            Shape::Stack { word, shift } => match self.single_lane() {
                Some(lane) => {
                    let value = T::read(self.stack().rows[word][lane] >> shift).bits();
                    self.set_lane(op.output, lane, value);
                }
                None => {
                    let words = &self.stack().rows[word];
                    let row = Row::from_fn(
                        #[inline(always)]
                        |lane| T::read(words[lane] >> shift).bits(),
                    );
                    self.set_row(op.output, &row);
                }
            },
            Shape::Scattered => return self.gather::<T>(op, element),
        }
        Ok(())
    }

    /// Stores the op's third input.
    #[inline(always)]
    pub fn store<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        let (active, source) = (self.active, op.inputs[2]);
        match self.shape(op, element) {
            Shape::Strided { host, stride } => {
                self.poll.note_progress();
                let host = host.cast::<T>();
                if active == TileMask::MAX && stride == size_of::<T>() as isize {
                    self.spell_out(source);
                    // SAFETY: `shape` checked every lane's element.
                    unsafe { self.values(source).row().store(host) };
                } else {
                    let (values, seen) = (
                        self.values(source),
                        if stride == 0 {
                            1 << last_lane(active)
                        } else {
                            active
                        },
                    );
                    for lane in lanes_of(seen) {
                        let place = host.wrapping_byte_offset(lane as isize * stride);
                        // SAFETY: `shape` checked every active lane's element.
                        unsafe { place.write_volatile(T::read(values.lane(lane))) };
                    }
                }
            }
            Shape::Stack { word, shift } => {
                let field = low_bits(8 * size_of::<T>() as u32) << shift;
                let merge = |word: u64, value: u64| word & !field | value << shift & field;
                if let Some(lane) = self.single_lane() {
                    let (stack, values) = self.stack_and_values(source);
                    stack.rows[word][lane] = merge(stack.rows[word][lane], values.lane(lane));
                } else {
                    self.spell_out(source);
                    let (stack, values) = self.stack_and_values(source);
                    let words = &mut stack.rows[word];
                    let row = Row::from_fn(
                        #[inline(always)]
                        |lane| merge(words[lane], values.row()[lane]),
                    );
                    words.blend(&row, active);
                }
            }
            Shape::Scattered => return self.scatter::<T>(op, element),
        }
        Ok(())
    }

    #[inline(never)]
    fn gather<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        // That way leaves a line, as a scalar must have.
        if op.output.bank == Bank::Scalar {
            return self.load_unaligned::<T>(op, element);
        }
        if let Some(origin) = self.common_origin(op, element) {
            let (active, addresses) = (self.active, self.worker.addresses);
            let read = |lane| {
                let place = origin.wrapping_add(addresses[lane] as usize).cast::<T>();
                // SAFETY: it is given only active lanes, whose elements `common_origin` checked.
                unsafe { place.read_volatile() }.bits()
            };
            let output = self.output(op.output);
            if active == TileMask::MAX {
                let output = output.new_row();
                (0..TILE).for_each(|lane| output[lane] = read(lane));
            } else {
                let output = output.row_mut();
                lanes_of(active).for_each(|lane| output[lane] = read(lane));
            }
            return Ok(());
        }
        if self.is_unaligned(element) {
            return self.load_unaligned::<T>(op, element);
        }
        let output: *mut Row = self.output(op.output).row_mut();
        self.each_element(op, element, |_, lane, host, _| {
            // SAFETY: `each_element` gives the place of an aligned element.
            let value = unsafe { host.cast::<T>().read_volatile() };
            // SAFETY: `each_element` neither uses nor moves a register.
            let output = unsafe { &mut *output };
            output[lane] = value.bits();
        })
    }

    #[inline(never)]
    fn scatter<T: Scalar>(&mut self, op: &Operands, element: &Element) -> Outcome {
        if let Some(origin) = self.common_origin(op, element) {
            self.poll.note_progress();
            let values = self.values(op.inputs[2]);
            for lane in lanes_of(self.active) {
                let host = origin
                    .wrapping_add(self.worker.addresses[lane] as usize)
                    .cast::<T>();
                // SAFETY: `common_origin` checked every active lane's element.
                unsafe { host.write_volatile(T::read(values.lane(lane))) };
            }
            return Ok(());
        }
        if self.is_unaligned(element) {
            return self.store_unaligned(op, element);
        }
        self.each_element(op, element, |machine, lane, host, region| {
            let new = T::read(machine.values(op.inputs[2]).lane(lane));
            // SAFETY: `each_element` gives the place of an aligned element, which is writable since
            // the action is a write.
            unsafe { machine.store_lane(host.cast(), region, new) };
        })
    }

    /// Returns the old value.
    ///
    /// # Safety
    /// `host` is aligned and writable.
    #[inline(always)]
    pub(super) unsafe fn store_lane<T: Scalar>(
        &mut self,
        host: *mut T,
        region: Region,
        new: T,
    ) -> T {
        // SAFETY: the caller vouches for the place.
        let old = unsafe { host.read_volatile() };
        if region != Region::Local {
            self.poll.note_progress();
            if let Some(watch) = &mut self.block.watch {
                watch.note_store(host as u64, old.bits(), new.bits());
            }
        }
        // SAFETY: as above.
        unsafe { host.write_volatile(new) };
        old
    }

    /// If all listed addresses are right and lie in one window: where address 0 would be on the host.
    #[inline(never)]
    fn common_origin(&mut self, op: &Operands, element: &Element) -> Option<*mut u8> {
        let (active, lane) = (self.active, first_lane(self.active));
        (self.block.watch.is_none() && !active.is_power_of_two()).then_some(())?;
        let window = self.window(op, element, lane, self.worker.addresses[lane])?;
        (window.region != Region::Local && !self.is_tracked(&window)).then_some(())?;
        let (room, addresses) = (
            window.size.checked_sub(element.size)?,
            &self.worker.addresses,
        );
        let is_wrong = |address: u64| {
            (address.wrapping_sub(window.start) > room) | (address & (element.align - 1) != 0)
        };
        let wrong = with_vectors(
            #[inline(always)]
            || addresses.lanes_where(is_wrong),
        );
        (wrong & active == 0).then_some(())?;
        self.tell_access(op, element, window.region, active, None);
        Some(window.host.wrapping_sub(window.start as usize))
    }

    #[inline(always)]
    fn shape(&mut self, op: &Operands, element: &Element) -> Shape {
        let line = match self.address_line(op, element) {
            Some(line) => line,
            None => match self.survey(op, element) {
                Some(line) => line,
                None => return Shape::Scattered,
            },
        };
        let shape = match self
            .worker
            .layout
            .is_stack(line.at(first_lane(self.active)))
        {
            true => self.shape_in_stack(op, element, line),
            false => self.shape_in_window(op, element, line),
        };
        shape.unwrap_or_else(|| {
            self.list_addresses(op, element);
            Shape::Scattered
        })
    }

    #[inline(always)]
    fn shape_in_stack(&mut self, op: &Operands, element: &Element, line: Line) -> Option<Shape> {
        let (active, lane) = (self.active, first_lane(self.active));
        let offset = line.at(lane).wrapping_sub(self.stack().base_of(lane));
        let is_level = line.step == self.stack().step || active.is_power_of_two();
        let is_allowed =
            offset < STACK_WINDOW && offset & (element.align - 1) == 0 && !element.global_only;
        let (stack, end) = (self.stack(), offset.wrapping_add(element.size));
        (is_level && is_allowed && (stack.reach(end) || stack.holds(active, end))).then_some(())?;
        stack.spell_out(offset as usize / 8);
        self.tell_access(op, element, Region::Local, active, Some(line));
        Some(Shape::Stack {
            word: offset as usize / 8,
            shift: offset as u32 % 8 * 8,
        })
    }

    #[inline(always)]
    fn shape_in_window(&mut self, op: &Operands, element: &Element, line: Line) -> Option<Shape> {
        let (active, lane) = (self.active, first_lane(self.active));
        let (first, last) = (line.at(lane), line.at(last_lane(active)));
        // With a short stride, a line cannot wrap round between two ends that are near each other.
        let stride = i32::try_from(line.step as i64).ok()? as isize;
        (self.block.watch.is_none() && (first | line.step) & (element.align - 1) == 0)
            .then_some(())?;
        let window = self.window(op, element, lane, first)?;
        let (host, _) = window
            .locate(first, element.size)
            .zip(window.locate(last, element.size))?;
        if line.step == element.size {
            fetch_ahead(&window, first, element.size, self.worker.grid_threads);
        }
        if self.is_tracked(&window) {
            self.track_line(element, line);
        }
        self.tell_access(op, element, window.region, active, Some(line));
        let host = host.wrapping_offset(-stride * lane as isize);
        Some(Shape::Strided { host, stride })
    }

    #[inline(never)]
    fn track_line(&mut self, element: &Element, line: Line) {
        match line.as_uniform() {
            Some(address) => self.track(element, address, self.active.count_ones().into()),
            None => lanes_of(self.active).for_each(|lane| self.track(element, line.at(lane), 1)),
        }
    }

    /// The line that the active lanes' addresses lie on, if their registers show that at once.
    #[inline(always)]
    pub(super) fn address_line(&self, op: &Operands, element: &Element) -> Option<Line> {
        let line_of = |input: usize| {
            let values = self.values(op.inputs[input]);
            match values.form().has_line() {
                true => Some(values.line()),
                false => Some(Line::uniform(values.row()[self.single_lane()?])),
            }
        };
        let base = line_of(0)?.plus(Line::uniform(element.offset));
        let Some(Scale { index, shift }) = element.access.scale else {
            return Some(base);
        };
        let index = match index {
            Integer::U64 => line_of(1)?,
            Integer::S32 => line_of(1)?.extended(Integer::S32)?,
            Integer::U32 => line_of(1)?.extended(Integer::U32)?,
            _ => return None,
        };
        Some(base.plus(Line::new(index.first << shift, index.step << shift)))
    }

    /// Lists the addresses, and gives their line if they have one after all.
    #[inline(never)]
    pub(super) fn survey(&mut self, op: &Operands, element: &Element) -> Option<Line> {
        self.list_addresses(op, element);
        let (active, addresses) = (self.active, &self.worker.addresses);
        let (lane, next) = (first_lane(active), first_lane(active & (active - 1)));
        let rise = addresses[next].wrapping_sub(addresses[lane]);
        let step = match next.checked_sub(lane)? {
            1 => rise,
            gap => rise.checked_div(gap as u64)?,
        };
        let line = Line::new(
            addresses[lane].wrapping_sub(step.wrapping_mul(lane as u64)),
            step,
        );
        let last = last_lane(active);
        let fits = addresses[last] == line.at(last)
            && with_vectors(
                #[inline(always)]
                || addresses.misses(line) & active == 0,
            );
        fits.then_some(line)
    }

    /// Leaves each active lane's generic address with the worker.
    #[inline(never)]
    pub(super) fn list_addresses(&mut self, op: &Operands, element: &Element) {
        let (mask, sign, shift) = match element.access.scale {
            Some(Scale { index, shift }) => (index.mask(), index.sign_bit(), shift),
            None => (0, 0, 0),
        };
        let address = |base: u64, index: u64| {
            let index = (index & mask ^ sign).wrapping_sub(sign);
            base.wrapping_add(index << shift)
                .wrapping_add(element.offset)
        };
        let [base, index] = [op.inputs[0], op.inputs[usize::from(mask != 0)]];
        if let Some(lane) = self.single_lane() {
            self.worker.addresses[lane] =
                address(self.values(base).lane(lane), self.values(index).lane(lane));
            return;
        }
        self.spell_out(base);
        self.spell_out(index);
        with_vectors(
            #[inline(always)]
            || {
                let (base, index) = (self.values(base).row(), self.values(index).row());
                self.worker.addresses = Row::from_fn(
                    #[inline(always)]
                    |lane| address(base[lane], index[lane]),
                );
            },
        );
    }
}
