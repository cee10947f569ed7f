//! The variables of device runtimes on which threads race on purpose.
//!
//! A runtime is checked like any other code. Making these accesses atomic would keep the optimiser
//! from deleting them in the many kernels that do not need them.

/// Each with the reason why its race does no harm.
const OURS: [(&str, &str); 1] = [(
    "__devrt_STARTED_LAUNCHES",
    "all threads of a launch store the same key; a thread that reads another's only takes the slower way",
)];

pub fn is_deliberate(variable: &str) -> bool {
    // A private variable gets a suffix where each source file has its own.
    OURS.iter().any(|(name, _)| variable.starts_with(name))
}
