//! The rule `stale-host`: the host reads bytes that a kernel has changed and nothing has copied back.
//!
//! ARBALEST (Yu et al., 2021) instruments the host for this. Here the preloaded library protects the
//! pages instead, and knows which bytes are stale; this module knows why they are.
//!
//! Dropping a kernel's results is no mistake, as scratch arrays show, and neither is sending the
//! host's old bytes over them, which is how a benchmark starts its next round.

mod early;
mod exit;
mod gaps;
mod origin;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use devrt_emulator::Observer;
use devrt_emulator::observe::Launched;
use devrt_finding::{HostCode, Location};
use devrt_hooks::directive::{Directive, Listener};
use devrt_hooks::memory::{MemoryListener, StaleBytes};
use devrt_hooks::{Preloaded, host_code};

use self::early::EarlyReads;
use self::gaps::Gaps;
use self::origin::{Lifetime, Origin};
use crate::checker::{DeviceBytes, Sink};
use crate::mappings::{Direction, HostCopy, KernelWrites, Mapped, Mappings, Watcher};
use crate::order::Order;

pub struct StaleHost {
    sink: Arc<dyn Sink>,
    mappings: Arc<Mappings>,
    preloaded: &'static Preloaded,
    origins: Mutex<Origins>,
    early: EarlyReads,
    gaps: Gaps,
}

#[derive(Default)]
struct Origins {
    /// By their start on the host. None overlaps another.
    all: BTreeMap<u64, Origin>,
    /// Those that kernels have written since a directive last ended.
    fresh: BTreeSet<u64>,
}

impl Origins {
    fn starts_in(&self, range: &Range<u64>) -> Vec<u64> {
        let below = self.all.range(..range.end).rev();
        let overlapping = below.take_while(|(_, it)| it.host.end > range.start);
        overlapping.map(|(&start, _)| start).collect()
    }
}

impl StaleHost {
    /// `None` without the preloaded library.
    pub fn start(
        sink: Arc<dyn Sink>,
        mappings: Arc<Mappings>,
        device: Arc<dyn DeviceBytes>,
        order: &Arc<Order>,
    ) -> Option<Arc<Self>> {
        let preloaded = Preloaded::find()?;
        let checker = Arc::new(Self {
            sink,
            gaps: Gaps::new(preloaded, mappings.clone(), device),
            mappings,
            preloaded,
            origins: Mutex::default(),
            early: EarlyReads::new(order.clone(), preloaded.memory),
        });
        let waiter = checker.clone();
        order.after_each_wait(move |actor| waiter.early.release_joined(actor));
        checker.mappings.watch(checker.clone());
        preloaded.directives.listen(checker.clone());
        preloaded.memory.listen(checker.clone());
        Some(checker)
    }

    /// The item that holds a byte of the host's, in the same mapping as `near`.
    fn item_at(&self, near: &Mapped, byte: u64) -> Option<Mapped> {
        let distance = byte.wrapping_sub(near.host?);
        match host_range(near)?.contains(&byte) {
            true => Some(near.clone()),
            false => (self.mappings).mapped_at(near.addresses.start.wrapping_add(distance)),
        }
    }

    fn note_write(&self, item: &Mapped, host: Range<u64>, writes: &KernelWrites) {
        let mut origins = self.origins();
        for start in origins.starts_in(&host) {
            let old = &origins.all[&start];
            if old.host != host || old.lifetime != Lifetime::Mapped {
                // What is left of it could not be explained.
                self.preloaded.memory.forget(old.host.start..host.start);
                self.preloaded.memory.forget(host.end..old.host.end);
                origins.all.remove(&start);
            }
        }
        origins.fresh.insert(host.start);
        let origin = origins.all.entry(host.start);
        (origin.or_insert_with(|| Origin::new(item, host))).add(writes);
    }

    /// Compares both sides of large items, which was put off in the hope of a copy back.
    /// Returns whether there were any.
    fn narrow(&self, host: &Range<u64>) -> bool {
        let mut origins = self.origins();
        let starts = origins.starts_in(host).into_iter();
        let estimates = Vec::from_iter(starts.filter_map(|start| {
            let origin = origins.all.get_mut(&start)?;
            Some((origin.host.clone(), origin.take_estimate()?))
        }));
        drop(origins);
        let memory = self.preloaded.memory;
        for (host, addresses) in &estimates {
            memory.pause();
            if !(self.mappings).changes(addresses.clone(), |range, bits| memory.narrow(range, bits))
            {
                memory.forget(host.clone());
            }
            memory.resume();
        }
        !estimates.is_empty()
    }

    fn origins(&self) -> MutexGuard<'_, Origins> {
        self.origins.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for StaleHost {
    fn kernel_wrote(&self, writes: &KernelWrites) {
        let memory = self.preloaded.memory;
        memory.pause();
        self.early.release(&writes.host);
        memory.watch(&StaleBytes {
            range: writes.host.clone(),
            written: writes.written,
            stale: writes.changed,
            mapping: host_range(writes.mapped).unwrap_or_default(),
        });
        // A stretch may hold several members of a structure, each with its own clause.
        let mut next = writes.host.start;
        while let Some(byte) = first_changed(writes, next) {
            let item = self.item_at(writes.mapped, byte);
            let Some((item, host)) = item.and_then(|it| host_range(&it).map(|host| (it, host)))
            else {
                break;
            };
            next = host.end.max(byte + 1);
            self.note_write(&item, host, writes);
        }
        memory.resume();
    }

    fn copying(&self, copy: &HostCopy) {
        let range = copy.host..copy.host.saturating_add(copy.bytes);
        self.preloaded.memory.copying(range.clone());
        if copy.direction == Direction::ToHost
            && !self.origins().starts_in(&range).is_empty()
            && let Some(mapped) = self.mappings.mapped_at(copy.device)
            && mapped.host.is_some_and(|host| {
                copy.host.wrapping_sub(host) == copy.device - mapped.addresses.start
            })
        {
            self.early.copying_back(copy, &mapped.name);
        }
    }

    /// In either direction, both sides agree afterwards.
    fn copied(&self, copy: &HostCopy) {
        let range = copy.host..copy.host.saturating_add(copy.bytes);
        let mut origins = self.origins();
        for start in origins.starts_in(&range) {
            if range.start <= start && origins.all[&start].host.end <= range.end {
                origins.all.remove(&start);
            }
        }
        drop(origins);
        self.early.copied(copy);
        if copy.direction == Direction::ToHost {
            self.gaps.copied_back(copy);
        }
        self.preloaded.memory.copied(range);
    }

    fn unmapped(&self, mapped: &Mapped, directive: Option<&Location>) {
        let Some(range) = host_range(mapped) else {
            return;
        };
        self.narrow(&range);
        self.preloaded.memory.dropped(range.clone());
        let mut origins = self.origins();
        for start in origins.starts_in(&range) {
            let origin = origins.all.entry(start);
            origin.and_modify(|it| it.lifetime = Lifetime::Dropped(directive.cloned()));
        }
    }
}

impl Listener for StaleHost {
    /// While a directive has all pages open, another thread may set a scratch array to the values
    /// that it had, which nothing would show. The thread that waits for `nowait` work seldom does.
    fn ended(&self, directive: &Arc<Directive>) {
        exit::look_out();
        let Preloaded {
            memory, directives, ..
        } = self.preloaded;
        let has_company = !directive.is_nowait && memory.has_company();
        if has_company || directive.is_nowait {
            self.gaps.forget_all();
        }
        let mut origins = self.origins();
        let fresh = std::mem::take(&mut origins.fresh);
        if has_company || directive.is_nowait {
            origins.all.retain(|start, origin| {
                let is_doubtful = origin.lifetime != Lifetime::Mapped
                    && !fresh.contains(start)
                    && (has_company || origin.is_waited_for);
                if is_doubtful {
                    memory.forget(origin.host.clone());
                }
                !is_doubtful
            });
        }
        for start in fresh {
            if let Some(origin) = origins.all.get_mut(&start) {
                origin.is_waited_for = !directive.is_nowait;
                origin.frame = origin.frame.or_else(|| directives.frame_holding(start));
            }
        }
    }

    fn exiting(&self) {
        self.preloaded.memory.forget(0..u64::MAX);
    }
}

impl MemoryListener for StaleHost {
    fn make_exact(&self, address: u64) -> bool {
        self.narrow(&(address..address + 1))
    }

    fn read_stale(&self, address: u64, code: &[u64]) {
        let byte = address..address + 1;
        let mut origins = self.origins();
        let start = origins.starts_in(&byte).pop();
        let origin = start.and_then(|start| origins.all.remove(&start));
        drop(origins);
        let place = || place_of(code);
        let Some(origin) = origin else {
            let finding = self.early.read(address, place);
            return finding.into_iter().for_each(|it| self.sink.report(it));
        };
        // One finding is enough, and each further read would cost a trap.
        self.preloaded.memory.forget(origin.host.clone());
        let is_being_destroyed = exit::has_begun() && origin.is_global_variable();
        if let Some(place) = place().filter(|_| origin.is_in_scope() && !is_being_destroyed) {
            (self.sink).report(origin.finding(address, place));
        }
    }

    fn used_unwritten(&self, address: u64, code: &[u64]) {
        if let Some(finding) = self.gaps.used(address, place_of(code)) {
            self.sink.report(finding);
        }
    }

    fn freed(&self, range: Range<u64>) {
        self.mappings.host_freed(range);
    }

    fn code(&self) -> u64 {
        host_range as *const () as u64
    }
}

/// The emulator's own memory lies on the program's heap too.
impl Observer for StaleHost {
    fn launch_started(&self, _: &Launched) {
        self.preloaded.memory.pause();
    }

    fn launch_ended(&self, _: &Launched) {
        self.preloaded.memory.resume();
    }
}

/// At or after the host's address `from`.
fn first_changed(writes: &KernelWrites, from: u64) -> Option<u64> {
    let skipped = from - writes.host.start;
    let mut words = (0..).zip(writes.changed).skip(skipped as usize / 64);
    words.find_map(|(word, bits): (u64, _)| {
        let bits = bits & !0 << skipped.saturating_sub(word * 64);
        (bits != 0).then(|| writes.host.start + word * 64 + u64::from(bits.trailing_zeros()))
    })
}

fn host_range(mapped: &Mapped) -> Option<Range<u64>> {
    let start = mapped.host?;
    Some(start..start.checked_add(mapped.addresses.end - mapped.addresses.start)?)
}

/// `None` unless it is the program's own code.
fn place_of(code: &[u64]) -> Option<Location> {
    let code = Vec::from_iter(code.iter().filter_map(|&address| host_code(address)));
    let is_the_programs = !code.is_empty() && !code.iter().any(is_offloading_library);
    is_the_programs.then_some(Location::Host(code))
}

fn is_offloading_library(code: &HostCode) -> bool {
    let name = code.file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("libomptarget.") || name.starts_with("libcuda.")
}
