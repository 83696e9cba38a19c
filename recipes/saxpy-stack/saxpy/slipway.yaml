extends: ../common.yaml
name: saxpy
summary: Scaled vector addition on AMD GPUs or the CPU
source: {path: ../../saxpy/source}
environment: {gpu: [gfx90a, gfx1030]}
build:
  cmake:
    options: {SAXPY_HIP: ON}
verify: [{run: saxpy --version}]
