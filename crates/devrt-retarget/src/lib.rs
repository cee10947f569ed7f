//! Rewrites host LLVM IR text for one LLVM version and one GPU vendor.
