//! Executes PTX modules: memory, warps, scheduling, checks and counters.
