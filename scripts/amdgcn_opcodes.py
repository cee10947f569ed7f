"""Prints crates/devrt-amdgcn/src/decode/opcodes.txt, whose header explains the columns.

Numbers, mnemonics and operand counts come from sweeping each format's opcode field through
llvm-mc-22. Names and operand types follow from the mnemonic, by the rules below.
"""

import itertools
import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

ARCHITECTURES = ("gfx90a", "gfx942", "gfx1100")

HEADER = """\
# Written by scripts/amdgcn_opcodes.py. Under each format, a row has the opcode on gfx90a, gfx942
# and gfx1100, the mnemonic, the name (`=` if the same), and results < sources. An operand is
# `field:type`; table.rs lists the fields. A row that ends after the mnemonic is opaque."""


@dataclass(frozen=True)
class Format:
    """The first word of an instruction is `prefix | opcode << shift`, and other fields."""

    name: str
    prefix: int
    prefix_mask: int
    shift: int
    opcodes: int
    # LLVM refuses some opcodes unless certain bits of the two words are set.
    probes: tuple[tuple[int, int], ...] = ((0, 0),)


def top(bits: int) -> int:
    return (1 << 32) - (1 << (32 - bits))


def formats(architecture: str) -> list[Format]:
    """Where two prefixes match a word, the earlier format has it."""
    vector = ((0x100, 0), (0, 0))
    wide = tuple(itertools.product((0, 126), (0, 0x100)))
    packed = ((0, 0), (0, 0x04020100), (0x4000, 0x18000000), (0x4000, 0x1C020100))
    common = [
        Format("sop1", 0xBE800000, top(9), 8, 256),
        Format("sopc", 0xBF000000, top(9), 16, 128),
        Format("sopp", 0xBF800000, top(9), 16, 128),
        Format("sopk", 0xB0000000, top(4), 23, 32),
        Format("sop2", 0x80000000, top(2), 23, 128),
        Format("vop1", 0x7E000000, top(7), 9, 256, vector),
        Format("vopc", 0x7C000000, top(7), 17, 256, vector),
        Format("vop2", 0x00000000, top(1), 25, 64, vector),
        Format("mtbuf", 0xE8000000, top(6), 15, 16),
    ]
    is_gfx11 = architecture == "gfx1100"
    segment, returns, off = (16, 1 << 14, 0x7C) if is_gfx11 else (14, 1 << 16, 0x7F)
    flat = tuple(itertools.product((0, returns), (0, off << 16)))
    for index, name in enumerate(("flat", "scratch", "global")):
        prefix = 0xDC000000 | index << segment
        common.append(Format(name, prefix, top(6) | 3 << segment, 18, 128, flat))
    masks = [mask << 8 | bit for mask in (1, 3, 15) for bit in (0, 0x9080, 0x19080)]
    image = tuple((bits, 0) for bits in masks)
    buffer = ((0, 0), (1 << 14, 0), (1 << 16, 0))
    if is_gfx11:
        return common + [
            Format("smem", 0xF4000000, top(6), 18, 256),
            Format("vop3p", 0xCC000000, top(8), 16, 128, packed),
            Format("vop3", 0xD4000000, top(6), 16, 1024, wide),
            Format("vopd", 0xC8000000, top(6), 17, 32),
            Format("ds", 0xD8000000, top(6), 18, 256, ((0, 0), (1 << 17, 0))),
            Format("mubuf", 0xE0000000, top(6), 18, 256, buffer),
            Format("mimg", 0xF0000000, top(6), 18, 256, image),
            Format("vinterp", 0xCD000000, top(8), 16, 128, ((0, 0x04020100),)),
            Format("ldsdir", 0xCE000000, top(8), 20, 4),
            Format("exp", 0xF8000000, top(6), 0, 1),
        ]
    if architecture == "gfx90a":
        common.append(Format("mimg", 0xF0000000, top(6), 18, 128, image))
    return common + [
        Format("smem", 0xC0000000, top(6), 18, 256),
        Format("vop3p", 0xD3800000, top(9), 16, 128, packed),
        Format("vop3", 0xD0000000, top(6), 16, 1024, wide),
        Format("ds", 0xD8000000, top(6), 17, 256, ((0, 0), (1 << 16, 0))),
        Format("mubuf", 0xE0000000, top(6), 18, 128, buffer),
    ]


def disassemble(architecture: str, form: Format) -> Iterator[tuple[int, str]]:
    """The first word and the text of each instruction that LLVM finds among the probes."""
    probes = (
        struct.pack("<III", form.prefix | opcode << form.shift | first, second, 0)
        for opcode in range(form.opcodes)
        for first, second in form.probes
    )
    listing = subprocess.run(
        [
            "llvm-mc-22",
            "-disassemble",
            "-show-encoding",
            "-triple=amdgcn",
            f"-mcpu={architecture}",
        ],
        input="".join(f"[{','.join(map(hex, probe))}]\n" for probe in probes),
        capture_output=True,
        text=True,
        check=False,  # It fails if any probe is no instruction.
    ).stdout
    if not listing:
        raise SystemExit(
            f"llvm-mc-22 printed nothing for {form.name} on {architecture}"
        )
    for text, encoding in re.findall(
        r"^\s*(.*?)\s*; encoding: \[(.*)\]", listing, re.MULTILINE
    ):
        first = bytes(int(byte, 16) for byte in encoding.split(",")[:4])
        yield int.from_bytes(first, "little"), re.sub(r"/\*.*?\*/", "", text)


def sweep(architecture: str) -> dict[tuple[str, int], tuple[str, int]]:
    """The mnemonic and the number of printed operands, for each format and opcode."""
    found: dict[tuple[str, int], tuple[str, int]] = {}
    known = formats(architecture)
    for form in known:
        for word, text in disassemble(architecture, form):
            owner = next(
                (it for it in known if word & it.prefix_mask == it.prefix), None
            )
            mnemonic, _, operands = text.split(" :: ")[-1].partition(" ")
            mnemonic = re.sub(r"_e(32|64)$", "", mnemonic)
            if owner == form and mnemonic != "v_illegal":
                count = re.sub(r"\(.*?\)|:\[.*?\]", "", operands).count(",") + bool(
                    operands
                )
                found.setdefault(
                    (form.name, word >> form.shift & form.opcodes - 1),
                    (mnemonic, count),
                )
    # The decoder finds the long form of a short instruction by its distance.
    for short, base in (
        ("vopc", 0),
        ("vop2", 256),
        ("vop1", 384 if architecture == "gfx1100" else 320),
    ):
        for opcode in [opcode for form_name, opcode in found if form_name == short]:
            mnemonic = found[short, opcode][0]
            if found.pop(("vop3", base + opcode), (mnemonic, 0))[0] != mnemonic:
                raise SystemExit(f"{mnemonic} has no long form at {base + opcode}")
    return found


# Applied in order, to turn a mnemonic into its name.
RENAMES = (
    (r"^v_dual_", "v_"),
    (r"^v_cmpx", "v_cmp"),
    (r"_tru_", "_t_"),
    (r"^v_(add|sub|subrev)_([ui]\d+)$", r"v_\1_nc_\2"),
    (r"^v_(add|sub)[cb](rev)?_co_", r"v_\1\2_co_ci_"),
    (r"^v_(pk_)?fma(c|mk|ak)_", r"v_\1fma_"),
    (r"^v_ma(c|dmk|dak)_", "v_mad_"),
    (r"^v_(dot\d)(c|acc)_", r"v_\1_"),
    (r"^v_(mul|mad)_legacy_f32", r"v_\1_dx9_zero_f32"),
    (r"_legacy_(.16)", r"_\1"),
    (r"^v_accvgpr_.*", "v_mov_b32"),
    (r"^v_ffbh_u32", "v_clz_i32_u32"),
    (r"^v_ffbh_i32", "v_cls_i32"),
    (r"^v_ffbl_b32", "v_ctz_i32_b32"),
    (r"^v_cvt_rpi", "v_cvt_nearest"),
    (r"^v_cvt_flr", "v_cvt_floor"),
    (r"^v_cvt_pk(rtz|norm)", r"v_cvt_pk_\1"),
    (r"^s_(and|or)n2", r"s_\1_not1"),
    (r"^s_(and|or)n1", r"s_\1_not0"),
    (r"^s_ff1", "s_ctz"),
    (r"^s_flbit_i32_b", "s_clz_i32_u"),
    (r"^s_flbit", "s_cls"),
    (r"^s_(c?mov)k_i32", r"s_\1_b32"),
    (r"^s_(add|mul|cmp)k", r"s_\1"),
    # Memory. The rules above leave these alone, and these leave the rest alone.
    (r"^ds_read", "ds_load"),
    (r"^ds_write", "ds_store"),
    (r"^ds_(wr|store)xchg", "ds_swap"),
    (r"^ds_cmpst(ore)?", "ds_cmpswap"),
    (r"^(ds_.*)_rtn", r"\1"),
    (r"^(ds_[a-z]+)(2st64|2|_2addr_stride64)_", r"\1_2addr_"),
    (
        r"^ds_(r?sub|add|inc|dec|min|max|and|x?or|mskor|swap|cmpswap|pk_add)_",
        r"atomic_\1_",
    ),
    (r"^(s_buffer|s|ds|flat|global|scratch|buffer)_(load|store|atomic)_", r"\2_"),
    (r"_dwordx(\d+)$", lambda match: f"_b{32 * int(match[1])}"),
    (r"_dword$", "_b32"),
    (r"^load_ubyte", "load_u8"),
    (r"^load_sbyte", "load_i8"),
    (r"^load_ushort", "load_u16"),
    (r"^load_sshort", "load_i16"),
    (r"^(load|store)_byte", r"\1_b8"),
    (r"^(load|store)_short", r"\1_b16"),
    (r"^load_u16_d16", "load_b16_d16"),
    (r"^load_(.\d+)_d16(_hi)?$", r"load_d16_\1"),
    (r"^load_d16_hi", "load_d16"),
    (r"^(store.*)_d16_hi", r"\1"),
    (r"^(atomic_[a-z]+)$", r"\1_32"),
    (r"^(atomic_[a-z]+)_x2$", r"\1_64"),
    (r"^atomic_s(min|max)_", r"atomic_\1_i"),
    (r"^atomic_u(min|max)_", r"atomic_\1_u"),
    (r"^(atomic_(add|sub|inc|dec))_(\d)", r"\1_u\3"),
    (r"^(atomic_[a-z]+)_(\d+)$", r"\1_b\2"),
)

OPAQUE = re.compile(
    r"v_(s?mfma|wmma)|.*_(fp8|bf8|format|lds|addtid)|s_(buffer_|scratch_)?(store|atomic)|s_scratch"
    r"|s_atc|s_dcache_discard|ds_(gws|nop|wrap|condxchg|ordered|bvh|.*_gs_reg)"
)

# The first pattern that matches the whole mnemonic gives its operands. R and S stand for the
# first and the last type in the name.
SIGNATURES = (
    (r"s_c?movk_i32", "d:b32 < i16:b32"),
    (r"s_(add|mul)k_i32", "d:R < d:R i16:R"),
    (r"s_cmpk_.._i32", "< d:R i16:R"),
    (r"s_cmpk_.._u32", "< d:R u16:R"),
    (r"s_call_b64", "d:b64 < i16:i32"),
    (r"s_getreg_b32", "d:b32 < u16:u32"),
    (r"s_setreg_b32", "< u16:u32 d:b32"),
    (r"s_setreg_imm32_b32", "< u16:u32 k:b32"),
    (r"s_cbranch_i_fork", "< d:b64 i16:i32"),
    (r"s_subvector_loop_.*", "< d:b32 i16:i32"),
    (r"s_waitcnt_.*cnt", "< d:b32 u16:u32"),
    (r"s_version", "< u16:u32"),
    (r"s_cbranch_g_fork", "< 0:b64 1:b64"),
    (r"s_rfe_restore_b64|s_bitcmp._b64", "< 0:b64 1:u32"),
    (r"s_cbranch_join|s_set_gpr_idx_idx", "< 0:b32"),
    (r"s_set_gpr_idx_on", "< 0:b32 raw1:u32"),
    (r"s_setvskip", "< 0:b32 1:b32"),
    (r"s_branch|s_cbranch_.*", "< i16:i32"),
    (r"s_(setpc|rfe)_b64", "< 0:b64"),
    (r"s_sendmsg_rtn_.*", "d:R < raw0:u32"),
    (r"s_mem(real)?time", "d:u64 <"),
    (r"s_(lshl|lshr|ashr|bfe)_...", "d:R < 0:R 1:u32"),
    (r"s_bfm_...", "d:R < 0:u32 1:u32"),
    (r"s_bitset._...", "d:R < 0:u32"),
    (r"s_(sext|pack)_.*", "d:R < *:R"),
    (r"v_(nop|clrexcp|pipeflush)", "<"),
    (r"v_accvgpr_read_b32", "d:b32 < a0:b32"),
    (r"v_accvgpr_write_b32", "ad:b32 < 0:b32"),
    (r"v_accvgpr_mov_b32", "ad:b32 < a0:b32"),
    (r"v_readfirstlane_b32", "sd:b32 < 0:b32"),
    (r"v_readlane_b32", "sd:b32 < 0:b32 1:u32"),
    (r"v_swap(rel)?_b..", "d:R 0:R < 0:R d:R"),
    (r"v_(dual_)?cndmask_b..", "d:R < 0:R 1:R ci:mask"),
    (r"v_(addc|subb|subbrev)_co_u32|v_.*_co_ci_u32", "d:R co:mask < 0:R 1:R ci:mask"),
    (r"v_.*_co_u32", "d:R co:mask < 0:R 1:R"),
    (r"v_div_scale_...", "d:R co:mask < 0:R 1:R 2:R"),
    (r"v_div_fmas_...", "d:R < 0:R 1:R 2:R vcc:mask"),
    (r"v_mad_.64_.32", "d:R co:mask < 0:S 1:S 2:R"),
    (r"v_mad_.32_.16", "d:R < 0:S 1:S 2:R"),
    (r"v_pk_fmac_f16", "d:2f16 < 0:2f16 1:2f16 d:2f16"),
    (r"v_(dual_)?(mac|fmac)_.*", "d:R < 0:R 1:R d:R"),
    (r"v_(dual_)?(mad|fma)mk_.*", "d:R < 0:R k:R 1:R"),
    (r"v_(dual_)?(mad|fma)ak_.*", "d:R < 0:R 1:R k:R"),
    (r"v_(dual_)?dot2(c|acc)_.*", "d:R < 0:2S 1:2S d:R"),
    (r"v_dot[48]c_.*", "d:R < 0:b32 1:b32 d:R"),
    (r"v_dot2_.*", "d:R < 0:2S 1:2S 2:R"),
    (r"v_dot[48]_.*", "d:R < 0:b32 1:b32 2:R"),
    (r"v_fma_mix.*", "d:R < 0:f32 1:f32 2:f32"),
    (r"v_pk_(lsh.rev|ashrrev)_b16", "d:2u16 < *:2u16"),
    (r"v_pk_.*", "d:2R < *:2R"),
    (r"v_(lsh.rev|ashrrev)_.64", "d:R < 0:u32 1:R"),
    (r"v_lshl_add_u64", "d:R < 0:R 1:u32 2:R"),
    (r"v_ldexp_f16", "d:R < 0:R 1:i16"),
    (r"v_ldexp_f..", "d:R < 0:R 1:i32"),
    (r"v_trig_preop_f64", "d:R < 0:R 1:u32"),
    (r"v_align(bit|byte)_b32", "d:R < 0:R 1:R h2:u32"),
    (r"v_cvt_f32_ubyte.|v_cvt_off_f32_i4", "d:f32 < 0:b32"),
    (r"v_cvt_pk_u8_f32", "d:b32 < 0:f32 1:u32 2:b32"),
    (r"v_cvt_pkaccum_u8_f32", "d:b32 < 0:f32 1:u32 d:b32"),
    (r"v_cvt_pk.*", "d:b32 < *:S"),
    (r"v_sat_pk_u8_i16", "d:b16 < 0:b32"),
    (r"v_m?qsad_pk_u16_u8", "d:b64 < 0:b64 1:b32 2:b64"),
    (r"v_mqsad_u32_u8", "d:b128 < 0:b64 1:b32 2:b128"),
    (r"v_(m?sad|lerp)_.*", "d:u32 < *:u32"),
    (r"ds_(swizzle_b32|append|consume)", "d:b32 <"),
    (r"ds_b?permute_b32", "d:b32 < 0:b32"),
)


def name_of(mnemonic: str) -> str:
    for pattern, replacement in RENAMES:
        mnemonic = re.sub(pattern, replacement, mnemonic)
    return mnemonic


def memory_signature(form: str, mnemonic: str, name: str) -> str:
    kind = re.sub(r".*_", "", name)
    pair = "_2addr" in name
    if name.startswith("load"):
        if "_d16" in name:
            return f"{'dh' if '_hi' in mnemonic else 'd'}:b16 <"
        kind = "b32" if kind[1:] in ("8", "16") else kind
        return f"d:{kind} next:{kind} <" if pair else f"d:{kind} <"
    if name.startswith("store"):
        if "_d16_hi" in mnemonic:
            return "< 0h:b16"
        kind = "b32" if kind in ("b8", "b16") else kind
        return f"< 0:{kind} 1:{kind}" if pair else f"< 0:{kind}"
    if not name.startswith("atomic"):
        return "<"
    kind = f"2{kind}" if "_pk_" in name else kind
    sources = ["0"]
    if re.match(r"ds_cmpst_", mnemonic):
        sources = ["1", "0"]
    elif pair or "mskor" in name or "cmpswap" in name:
        sources = ["0", "1" if form == "ds" else "next"]
    results = (
        ["d", "next"] if pair else ["d"] if form != "ds" or "_rtn" in mnemonic else []
    )
    return " ".join(
        f"{field}:{kind}" if field != "<" else field
        for field in [*results, "<", *sources]
    )


def template(architecture: str, form: str, mnemonic: str, name: str, count: int) -> str:
    for pattern, operands in SIGNATURES:
        if re.fullmatch(pattern, mnemonic):
            return operands
    if form == "vopc":
        exec_only = architecture == "gfx1100"
        results = (
            "sd:mask"
            if "cmpx" not in mnemonic
            else "exec:mask"
            if exec_only
            else "sd:mask exec:mask"
        )
        classes = "u16" if name.endswith("16") else "u32"
        return f"{results} < 0:R 1:{classes if 'class' in name else 'R'}"
    if form == "sopc":
        return "< 0:R 1:R"
    if form == "sopp":
        return "< u16:u32" if count else "<"
    if form.startswith(("sop", "vop")):
        return "d:R < *:S"
    return memory_signature(form, mnemonic, name)


def row(architecture: str, form: str, mnemonic: str, count: int) -> str:
    if form in ("mtbuf", "mimg", "vinterp", "ldsdir", "exp") or OPAQUE.match(mnemonic):
        return mnemonic
    name = name_of(mnemonic)
    operands = template(architecture, form, mnemonic, name, count)
    operands = re.sub(
        r"\*(:\w+)",
        lambda match: " ".join(f"{i}{match[1]}" for i in range(count - 1)),
        operands,
    )
    types = [
        kind.replace("24", "32")
        for kind in re.findall(r"_((?:bf|[buif])\d+)(?![a-z])", name)
    ]
    if types:
        operands = operands.replace("R", types[0]).replace("S", types[-1])
    return f"{mnemonic} {'=' if name == mnemonic else name} {operands}".strip()


def main() -> None:
    table: dict[str, dict[str, list[str]]] = {}
    for column, architecture in enumerate(ARCHITECTURES):
        for (form, opcode), (mnemonic, count) in sorted(sweep(architecture).items()):
            rows = table.setdefault(form, {})
            text = row(architecture, form, mnemonic, count)
            # An instruction may have two opcodes, and then has two rows.
            while rows.setdefault(text, ["-"] * len(ARCHITECTURES))[column] != "-":
                text += " "
            rows[text][column] = str(opcode)
    print(HEADER)
    for form, rows in table.items():
        print(f"[{form}]")
        for text, opcodes in rows.items():
            print(*opcodes, text.strip())


if __name__ == "__main__":
    main()
