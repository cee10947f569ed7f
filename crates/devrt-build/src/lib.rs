//! Turns a recipe into steps, runs those that are stale, checks and installs the result.
