//! Looks into a program or library, and starts it on a GPU or the emulator.
