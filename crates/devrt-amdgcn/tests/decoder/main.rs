//! The decoder and the reader of code objects, against LLVM's tools and against damaged input.

mod damage;
mod exercise;
mod images;
mod meaning;
mod sweep;
