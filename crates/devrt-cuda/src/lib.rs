//! The CUDA driver API over devrt's emulator, as libcuda.so.
