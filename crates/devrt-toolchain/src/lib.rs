//! Finds, identifies and probes clang, its tools, CUDA and GPUs.
