//! Builds OpenMP GPU device runtimes, and runs offloaded programs without a GPU.
fn main() {}
