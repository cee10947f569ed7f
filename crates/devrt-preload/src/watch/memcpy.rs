//! Gives this library its own names for `memcpy` and its kin, which compiled code calls anywhere.
//!
//! The usual names may lead through the executable, and so through a closed page: to a sanitizer's
//! wrappers, or to its table of imports if it is not position-independent.

use std::arch::global_asm;

global_asm!(
    ".pushsection .text.devrt_copying, \"ax\", @progbits",
    ".irp name, memcpy, memmove, memset, memcmp, bcmp",
    ".globl \\name",
    ".hidden \\name",
    ".type \\name, @function",
    ".endr",
    // The hardened forms take the room that there is as a fourth argument.
    "memcpy:",
    "memmove:",
    "mov rcx, -1",
    "jmp __memmove_chk@PLT",
    "memset:",
    "mov rcx, -1",
    "jmp __memset_chk@PLT",
    // Skips equal words, and then compares bytes.
    "memcmp:",
    "bcmp:",
    "xor ecx, ecx",
    "2:",
    "lea r8, [rcx + 8]",
    "cmp r8, rdx",
    "ja 3f",
    "mov rax, [rdi + rcx]",
    "cmp rax, [rsi + rcx]",
    "jne 3f",
    "mov rcx, r8",
    "jmp 2b",
    "3:",
    "xor eax, eax",
    "cmp rcx, rdx",
    "je 4f",
    "movzx eax, byte ptr [rdi + rcx]",
    "movzx r8d, byte ptr [rsi + rcx]",
    "inc rcx",
    "sub eax, r8d",
    "jz 3b",
    "4:",
    "ret",
    ".popsection",
);
