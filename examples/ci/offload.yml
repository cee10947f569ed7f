# A GitHub Actions workflow that tests the project in examples/make on a machine with no GPU.
# Copy it to .github/workflows/, and set the repository variable DEVRT_GIT to devrt's address.
name: offload
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    permissions:
      actions: read
      contents: read
      security-events: write
    env:
      CUDA_HOME: /opt/cuda-wheels/nvidia/cu13
    steps:
      - uses: actions/checkout@v4
      - name: Install clang and LLVM's host library
        run: |
          apt-get update
          apt-get install -y --no-install-recommends clang-22 clang-tools-22 llvm-22 lld-22 \
            libomp-22-dev liboffload-22-dev python3-pip
      - name: Install NVIDIA's assembler and linker
        run: |
          python3 -m pip install --target /opt/cuda-wheels nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 \
            nvidia-cuda-crt==13.0.88 nvidia-cuda-runtime==13.0.96
      - name: Install devrt
        run: cargo install --locked --git "$DEVRT_GIT" devrt
        env:
          DEVRT_GIT: ${{ vars.DEVRT_GIT }}
      - name: Build
        run: make -j4
      - name: Test on the emulator
        run: make check
      - name: Look for races and wrong map clauses
        run: devrt run --check --sarif build/devrt.sarif -- build/saxpy
      - name: Show the findings in the pull request
        if: ${{ !cancelled() && hashFiles('build/devrt.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: build/devrt.sarif
