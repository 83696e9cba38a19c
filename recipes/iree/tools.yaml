# The job build_tools of IREE's "Benchmarks", for the top of its checkout.
extends: common.yaml
name: iree-tools

source:
  path: .
  archives: [{url: '${{ inputs.build-dir-gcs-artifact }}', only: '${{ inputs.build-dir }}/install'}]

matrix:
  target:
    - platform: riscv
      architecture: rv64
      docker_image: gcr.io/iree-oss/riscv@sha256:e11710158fd09a04ae7accc275a38c95cd59f83fd15a0630a083eb5623807451

cell-id: ${{ matrix.target.platform }}-${{ matrix.target.architecture }}

environment:
  image: ${{ matrix.target.docker_image }}
  arch: riscv64

build:
  env:
    PLATFORM: ${{ matrix.target.platform }}
    ARCHITECTURE: ${{ matrix.target.architecture }}
    BUILD_TOOLS_DIR: ${{ cell }}-benchmark-tools-dir
  run: |
    ./build_tools/scripts/git/update_runtime_submodules.sh
    # The image has a toolchain of its own.
    unset CC CXX AR STRIP CROSS_COMPILE
    build() {
      env "${PLATFORM^^}_ARCH=$ARCHITECTURE" "BUILD_${PLATFORM^^}_DIR=$BUILD_TOOLS_DIR/$1" BUILD_PRESET="$2" \
        bash -euo pipefail -c "./build_tools/cmake/build_$PLATFORM.sh"
    }
    build build benchmark
    build build-traced benchmark-with-tracing
    mkdir -p "$DESTDIR$PREFIX"
    cp --parents "$BUILD_TOOLS_DIR"/*/tools/iree-benchmark-module "$DESTDIR$PREFIX"

packages:
  archive: {file: '${{ cell }}-benchmarks-tools.tar'}
