#!/usr/bin/env bash
# Fuzzes one of devrt's parsers with libFuzzer, starting from the repository's own files.
#
#   fuzz/run.sh ptx|cubin|amdgcn|code_object|ir|bitcode|depfile [SECONDS]
#
# The corpus, and any input that panics, hangs or eats memory, stay in fuzz/target/NAME/.
# The parsers are safe Rust, so overflow checks are on but no sanitizer is.
set -euo pipefail

name=$1
seconds=${2:-600}
cd "$(dirname "$0")/.."
parts=${DEVRT_PARTS:-${XDG_CACHE_HOME:-$HOME/.cache}/devrt-parts}
corpus=fuzz/target/$name/corpus
mkdir -p "$corpus"

seed_ptx() {
  git ls-files -z '*.ptx' | xargs -0 cp -t "$corpus"
}

seed_cubin() {
  local cuda tools text=fuzz/target/cubin/seed.ptx
  # NVIDIA's linker fails on an alias that nothing uses.
  grep -v other_name crates/devrt-ptx/tests/reader/syntax.ptx >"$text"
  for cuda in cuda-12 cuda-13; do
    tools=$parts/$cuda/bin
    "$tools/ptxas" -arch sm_80 -c -lineinfo "$text" -o "$corpus/$cuda.cubin"
    "$tools/nvlink" -arch sm_80 "$corpus/$cuda.cubin" -o "$corpus/$cuda-linked.cubin"
  done
}

seed_code_object() {
  local card
  for card in gfx90a gfx942 gfx1100; do
    clang-22 --target=amdgcn-amd-amdhsa -mcpu="$card" -nogpulib -nostdlib -O2 -g -DNOTHING_TO_DROP \
      crates/devrt-amdgcn/tests/decoder/kernel.c -o "$corpus/$card"
  done
}

seed_amdgcn() {
  local card
  seed_code_object
  for card in gfx90a gfx942 gfx1100; do
    llvm-objcopy-22 -O binary --only-section=.text "$corpus/$card"
  done
}

seed_ir() {
  rustc fuzz/seed.rs --crate-type lib --edition 2024 --emit llvm-ir -Cpanic=abort -Cdebug-assertions=off -o "$corpus/rustc.ll"
  clang-22 -fopenmp -S -emit-llvm crates/devrt/tests/running/fixtures/answer.c -o "$corpus/clang.ll"
}

seed_bitcode() {
  local clang
  for clang in clang-19 clang-22; do
    "$clang" --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 -w -c -emit-llvm crates/devrt/tests/running/fixtures/twice.c \
      -o "$corpus/$clang.bc"
  done
}

seed_depfile() {
  clang-22 -M examples/make/saxpy.c -o "$corpus/saxpy.d"
}

"seed_$name"

# Naming the target keeps these flags away from build scripts.
triple=$(rustc --print host-tuple)
coverage=-Cllvm-args=-sanitizer-coverage
RUSTFLAGS="-Cpasses=sancov-module $coverage-level=4 $coverage-inline-8bit-counters $coverage-pc-table $coverage-trace-compares" \
  cargo build --release --locked --manifest-path fuzz/Cargo.toml --target-dir fuzz/target --target "$triple" --example "$name"

time "fuzz/target/$triple/release/examples/$name" "$corpus" -artifact_prefix="fuzz/target/$name/" \
  -max_total_time="$seconds" -max_len=16384 -timeout=10 -print_final_stats=1
