//! Reads PTX text and cubin sections into a typed module with source lines.
