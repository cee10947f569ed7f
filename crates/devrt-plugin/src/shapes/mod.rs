//! Recognises what clang emits for OpenMP, before any optimisation. Nothing here changes a module,
//! except to declare a function.

pub mod address;
pub mod call_graph;
pub mod escape;
pub mod flow;
pub mod kernel;
pub mod loops;
pub mod reduction;
pub mod region;
pub mod runtime;
pub mod schedule;
pub mod target;

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
