//! The variables of device runtimes on which threads race on purpose.
//!
//! A runtime is checked like any other code. Making these accesses atomic would keep the optimiser
//! from deleting them in the many kernels that do not need them.

use devrt_simt::Program;

/// Each is stored with one value by many threads, so that none has to wait for another.
const OURS: [&str; 13] = [
    // Each thread of a launch stores its key. One that reads another launch's takes the slower way.
    "__devrt_STARTED_LAUNCHES",
    // Each thread stores it with its own role, and so before it reads it.
    "__devrt_ROLE_SOURCE",
    // All threads change it alike, between two barriers.
    "__devrt_BLOCK_ROLE",
    // Each thread clears it on entering the kernel; a barrier comes before the first loop.
    "__devrt_LOOP_STATUS",
    // Each member clears it when a smaller team forms; a barrier follows.
    "__devrt_ARRIVALS",
    // Whoever starts a nested region or a task describes the outermost team, which all see alike.
    "__devrt_TEAM_SIZE",
    "__devrt_TEAM_LIMIT",
    // Whoever first uses its row of a table stores the table's address, which is a constant.
    "__devrt_CONTROLS_IN_USE",
    "__devrt_SCOPES_IN_USE",
    // Each thread that will read it stores the kernel's argument.
    "__devrt_LAUNCH",
    // Whoever starts such a loop stores 1. They only tell the optimiser which loops a program has.
    "__devrt_HAS_ELABORATE_LOOPS",
    "__devrt_HAS_LONG_CHUNKS",
    "__devrt_HAS_DOACROSS_LOOPS",
];

/// Parts of the names under which LLVM's runtime keeps its state. Threads race on it in nested
/// regions, tasks and dynamic loops, which no program can mend.
const LLVMS: [&str; 2] = ["_ZN4ompx5state", "ThreadDST"];

/// Where a program may have LLVM's runtime, which leaves out fences that the checker must imagine.
#[derive(Clone, Copy)]
pub struct Peer {
    /// It frees a lock by a relaxed exchange.
    pub has_unfenced_locks: bool,
    /// Teams reuse the records of a reduction, which the host library allocates without a name.
    pub has_unfenced_records: bool,
}

impl Peer {
    pub fn of(program: &Program) -> Self {
        let has = |part| program.variables.iter().any(|it| it.name.contains(part));
        Self {
            has_unfenced_locks: !has("__devrt_"),
            has_unfenced_records: has("__kmpc_nvptx_teams_reduce"),
        }
    }
}

pub fn is_deliberate(variable: &str) -> bool {
    // Copies of a variable get a suffix.
    let name = variable.split("_$_").next().unwrap_or(variable);
    OURS.contains(&name) || LLVMS.iter().any(|part| name.contains(part))
}
