//! Tables by address or number, which are looked into for each atomic access.

pub type Map<T> = rustc_hash::FxHashMap<u64, T>;
