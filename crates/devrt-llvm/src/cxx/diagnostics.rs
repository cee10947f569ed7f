//! Errors, warnings and remarks, raised through the compiler's own diagnostics.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use super::StringRef;
use crate::ffi::Raw;
use crate::{Instruction, Module};

unsafe extern "C" {
    #[link_name = "_ZN4llvm11LLVMContext9emitErrorERKNS_5TwineE"]
    fn emit_error(context: Raw, message: &Twine);
    #[link_name = "_ZN4llvm11LLVMContext8diagnoseERKNS_14DiagnosticInfoE"]
    fn diagnose(context: Raw, remark: *const Remark);
    #[link_name = "_ZN4llvm18OptimizationRemarkC1EPKcNS_9StringRefEPKNS_11InstructionE"]
    fn construct_remark(remark: *mut Remark, pass: *const c_char, name: StringRef, at: Raw);
    #[link_name = "_ZN4llvm30DiagnosticInfoOptimizationBase6insertENS_9StringRefE"]
    fn add_text(remark: *mut Remark, text: StringRef);
    #[link_name = "_ZN4llvm23DiagnosticInfoInlineAsmC1ERKNS_11InstructionERKNS_5TwineENS_18DiagnosticSeverityE"]
    fn construct_plain(diagnostic: *mut Remark, at: Raw, message: &Twine, severity: u8);
}

/// An `llvm::Twine` of one C string.
#[repr(C)]
struct Twine {
    left: [*const c_char; 2],
    right: [usize; 2],
    left_kind: u8,
    right_kind: u8,
}

impl Twine {
    /// It must not outlive `text`.
    fn of(text: &CStr) -> Self {
        const EMPTY: u8 = 1;
        const C_STRING: u8 = 3;
        Self {
            left: [text.as_ptr(), std::ptr::null()],
            right: [0; 2],
            left_kind: C_STRING,
            right_kind: EMPTY,
        }
    }
}

/// Room for an `llvm::OptimizationRemark`, which takes under 500 bytes.
#[repr(C, align(16))]
struct Remark([u8; 2048]);

impl Module {
    /// Makes the compile fail, though only after the remaining passes have run.
    pub(crate) fn report_error(&self, message: &str) {
        let message = crate::ffi::c_string(&message.replace('\0', " "));
        let twine = Twine::of(&message);
        // SAFETY: the context is live, and the string outlives the call.
        unsafe { emit_error(self.context, &twine) };
    }
}

impl Instruction<'_> {
    /// Clang files it under `-Wbackend-plugin`, and adds no source line.
    pub fn warn(self, message: &str) {
        const WARNING: u8 = 1;
        /// LLVM leaves the kinds of diagnostic above its own few dozen to plugins.
        const KIND_OF_A_PLUGIN: i32 = 1000;
        let message = crate::ffi::c_string(&message.replace('\0', " "));
        let (twine, mut room) = (Twine::of(&message), MaybeUninit::<Remark>::uninit());
        let warning = room.as_mut_ptr();
        // SAFETY: there is room, and the text outlives the object. This class is the one that only
        // prints its text and has a constructor to link with.
        unsafe { construct_plain(warning, self.raw, &twine, WARNING) };
        let kind = warning.cast::<usize>().wrapping_add(1).cast::<i32>();
        // SAFETY: every diagnostic's kind follows the pointer to its virtual functions.
        unsafe { kind.write(KIND_OF_A_PLUGIN) };
        // SAFETY: the context is live, and the diagnostic is constructed.
        unsafe { diagnose(self.module.context, warning) };
    }

    /// Says `text` at this instruction's source line, if `-Rpass=` matches `pass`.
    pub fn remark(self, pass: &'static CStr, name: &'static str, text: &str) {
        assert!(self.parent().is_some());
        let mut room = MaybeUninit::<Remark>::uninit();
        let remark = room.as_mut_ptr();
        // SAFETY: there is room, the names outlive the remark, and the instruction is in a function.
        unsafe { construct_remark(remark, pass.as_ptr(), name.into(), self.raw) };
        // SAFETY: the remark is constructed. It copies the text, which is leaked with it: its
        // destructor is inline.
        unsafe { add_text(remark, text.into()) };
        // SAFETY: the context is live, and the remark is constructed.
        unsafe { diagnose(self.module.context, remark) };
    }
}
