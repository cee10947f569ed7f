//! The host's side of mappings, which the program may have freed or another checker protected.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::lock;
use super::mapping::Mapping;

/// Reads through the operating system, which fails where a load would fault.
///
/// It is short-lived, since the program may close any file at any time.
#[derive(Default)]
pub struct HostBytes(OnceCell<Option<File>>);

impl HostBytes {
    pub fn read(&self, start: u64, bytes: usize) -> Option<Vec<u8>> {
        let mut values = vec![0; bytes];
        let range = |start| libc::iovec {
            iov_base: start,
            iov_len: bytes,
        };
        let (to, from) = (range(values.as_mut_ptr().cast()), range(start as _));
        // SAFETY: `to` is the vector, and the system checks `from`.
        let read = unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) };
        // The file is slower, but ignores page protection, and containers do not forbid it.
        if read != bytes as isize {
            let file = self.0.get_or_init(|| File::open("/proc/self/mem").ok());
            file.as_ref()?.read_exact_at(&mut values, start).ok()?;
        }
        Some(values)
    }

    pub fn of(&self, mapping: &Mapping, range: Range<usize>) -> Option<Vec<u8>> {
        self.read(mapping.host.wrapping_add(range.start as u64), range.len())
    }
}

const BUCKETS: u64 = 1 << 14;
const BUCKET_BYTES: u64 = 256;

/// Finds the mappings that start in a block of the host's when that is freed.
pub struct ByHost {
    /// How many start in each bucket of addresses, so that most blocks need no lock.
    counts: Box<[AtomicU32]>,
    /// By their starts on the host and on the device.
    mappings: Mutex<BTreeMap<(u64, u64), Arc<Mapping>>>,
}

impl ByHost {
    pub fn new() -> Self {
        Self {
            counts: (0..BUCKETS).map(|_| 0.into()).collect(),
            mappings: Mutex::default(),
        }
    }

    pub fn add(&self, mapping: &Arc<Mapping>) {
        self.count(mapping.host / BUCKET_BYTES)
            .fetch_add(1, Relaxed);
        self.locked(|all| drop(all.insert(key(mapping), mapping.clone())));
    }

    pub fn remove(&self, mapping: &Mapping) {
        self.count(mapping.host / BUCKET_BYTES)
            .fetch_sub(1, Relaxed);
        self.locked(|all| drop(all.remove(&key(mapping))));
    }

    pub fn holds(&self, host: u64) -> bool {
        let mut holds = false;
        self.locked(|all| {
            let mut below = all.range(..=(host, u64::MAX)).rev().map(|(_, it)| it);
            let nearest = below.find(|mapping| !mapping.has_ended.load(Relaxed));
            holds = nearest.is_some_and(|it| host - it.host < it.contents.bytes as u64);
        });
        holds
    }

    pub fn freed(&self, host: Range<u64>) {
        let buckets = host.start / BUCKET_BYTES..host.end.div_ceil(BUCKET_BYTES);
        let mut buckets = buckets.take(BUCKETS as usize);
        if !host.is_empty() && buckets.any(|bucket| self.count(bucket).load(Relaxed) > 0) {
            self.locked(|all| {
                for (_, mapping) in all.range((host.start, 0)..(host.end, 0)) {
                    mapping.is_host_freed.store(true, Relaxed);
                }
            });
        }
    }

    fn count(&self, bucket: u64) -> &AtomicU32 {
        &self.counts[(bucket % BUCKETS) as usize]
    }

    /// The map's own calls of `free` come back here, and are of no mapping.
    fn locked(&self, work: impl FnOnce(&mut BTreeMap<(u64, u64), Arc<Mapping>>)) {
        thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
        if !IS_INSIDE.replace(true) {
            work(&mut lock(&self.mappings));
            IS_INSIDE.set(false);
        }
    }
}

fn key(mapping: &Mapping) -> (u64, u64) {
    (mapping.host, mapping.addresses.start)
}
