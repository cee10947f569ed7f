// The kernels of structure.rs. Each takes the address of some words, and `put`s results there.

.macro function name
    .text
    .p2align 8
    .type \name, @function
\name:
.endm

// Its registers start with the packet, the arguments and the dispatch's number.
.macro kernel name, preloaded=0
    .rodata
    .p2align 6
    .amdhsa_kernel \name
        .amdhsa_user_sgpr_dispatch_ptr 1
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_user_sgpr_dispatch_id 1
        .amdhsa_user_sgpr_count 12
        .amdhsa_system_sgpr_workgroup_id_z 1
        .amdhsa_system_vgpr_workitem_id 2
        .amdhsa_kernarg_size 8
        .amdhsa_next_free_vgpr 8
        .amdhsa_next_free_sgpr 40
gfx9:   .amdhsa_accum_offset 8
gfx9:   .amdhsa_user_sgpr_kernarg_preload_length \preloaded
    .end_amdhsa_kernel
    .globl \name
    .protected \name
    function \name
    s_load_dwordx2 s[34:35], s[2:3], 0
    s_waitcnt 0
    s_mov_b32 s32, 0
.endm

.macro put index, value
    v_mov_b32 v2, 8 * \index
    v_mov_b32 v3, \value
    global_store_dword v2, v3, s[34:35]
.endm

// Into s[16:17].
.macro address symbol, offset=0, kind=rel32
    s_getpc_b64 s[16:17]
    s_add_u32 s16, s16, \symbol@\kind@lo + 4 + \offset
    s_addc_u32 s17, s17, \symbol@\kind@hi + 12 + \offset
.endm

// From the address in s[16:17], into s20. To the assembler, a comparison that holds is -1.
.macro fetch offset
    s_add_u32 s18, s16, \offset
    s_addc_u32 s19, s17, (\offset < 0)
    s_load_dword s20, s[18:19], 0
    s_waitcnt 0
.endm

.macro follow
    s_load_dwordx2 s[16:17], s[16:17], 0
    s_waitcnt 0
.endm

.macro variable name, words:vararg
    .data
    .p2align 2
    .type \name, @object
\name:
    .long \words
    .size \name, . - \name
.endm

.globl first, second, through_table
.protected first, second
variable first, 1, 2
variable second, 3, 4
variable private, 5, 6
variable through_table, 7, 8

// A public and a private variable in one word.
.globl letter
.protected letter
.type letter, @object
letter:
    .byte 9
.size letter, 1
.Lnext_letter:
    .byte 1, 0, 0

.section .data.rel.ro, "aw"
.p2align 3
.Lend_of_first:
    .quad first + 8
.Lpointer_to_triple:
    .quad triple

// Each block puts the sum of its two indices and its last thread's in a word of its own.
kernel starts
    s_lshl3_add_u32 s34, s12, s34
    v_add3_u32 v0, v0, s12, 0
    v_add3_u32 v0, v0, s13, 0
    v_readlane_b32 s20, v0, 63
    put 0, s20
    s_endpgm

kernel preloads, 2
    s_trap 2
    .p2align 8
    s_mov_b64 s[34:35], s[6:7]
    put 0, 42
    s_endpgm

function triple
    s_mul_i32 s20, s20, 3
    s_setpc_b64 s[30:31]
.size triple, . - triple

// A private function has no symbol.
.Ladd_one_and_triple:
    s_waitcnt 0
    s_add_u32 s20, s20, 1
    address triple
    s_setpc_b64 s[16:17]

// Calls itself s21 times, by a tail call.
function count_down
    s_add_u32 s20, s20, 1
    s_sub_u32 s21, s21, 1
    s_cmp_eq_u32 s21, 0
    s_cbranch_scc1 1f
    address count_down
    s_setpc_b64 s[16:17]
1:  s_setpc_b64 s[30:31]

kernel calls
    s_mov_b32 s20, 1
    address .Ladd_one_and_triple
    s_swappc_b64 s[30:31], s[16:17]
    put 0, s20
    address .Lpointer_to_triple
    follow
    s_swappc_b64 s[30:31], s[16:17]
    put 1, s20
    s_mov_b32 s21, 1000000
    s_call_b64 s[30:31], count_down
    put 2, s20
    s_endpgm

// Each address lies in another variable than the one that it is meant for.
kernel folds_offsets
    address first, 8
    fetch -4
    put 0, s20
    address second, -4
    fetch 4
    put 1, s20
    address private, -8
    fetch 12
    put 2, s20
    address .Lend_of_first
    follow
    fetch -8
    put 3, s20
    address through_table, 0, gotpcrel32
    follow
    fetch 4
    put 4, s20
    address .Lnext_letter
    v_mov_b32 v0, 0
    v_mov_b32 v1, 0x200
    global_atomic_or v0, v1, s[16:17] offset:-1
    global_load_ubyte v1, v0, s[16:17]
    s_waitcnt 0
    put 5, v1
    s_endpgm

kernel overruns
    address first
    fetch 8
    put 0, s20
    s_endpgm

// Only a second block gets to the instruction that is refused.
kernel skips
    s_cmp_eq_u32 s12, 0
    s_cbranch_scc1 1f
    s_rfe_b64 s[16:17]
1:  put 0, 1
    s_endpgm

kernel runs_off_the_end
    s_nop 0
.size runs_off_the_end, . - runs_off_the_end
