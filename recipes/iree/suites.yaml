# The job build_suites of IREE's "Benchmarks", for the top of its checkout.
extends: common.yaml
name: iree-suites
inputs:
  tf-binaries-dir: {required: true, description: The top folder in the archive of TensorFlow's tools}
  tf-binaries-archive: {description: Not used; the download needs no name}
  tf-binaries-gcs-artifact: {required: true, description: Where that archive is}

source:
  path: .
  archives:
    - {url: '${{ inputs.build-dir-gcs-artifact }}', only: '${{ inputs.build-dir }}/install'}
    - ${{ inputs.tf-binaries-gcs-artifact }}

environment:
  image: gcr.io/iree-oss/base@sha256:22c43975179265296e016d15eb6f65d18abd5f9d4d3a5fa5e478ca4862bb61c4

build:
  env:
    IREE_TF_BINARIES_DIR: ${{ inputs.tf-binaries-dir }}
    BUILD_BENCHMARKS_DIR: build-benchmarks
  run: |
    ./build_tools/scripts/git/update_runtime_submodules.sh
    build_tools/cmake/build_benchmarks.sh
    mkdir -p "$DESTDIR$PREFIX/build-benchmarks"
    mv build-benchmarks/benchmark_suites "$DESTDIR$PREFIX/build-benchmarks"

packages:
  # The suites are compiled for many machines, and the workflow packs their links as they are.
  waive: [arch, link]
  archive:
    file: benchmarks.tar
    exclude:
      - '*.tflite'
      - '*.mlir'
      - '*-tf-model'
      - build-benchmarks/benchmark_suites/models
      - build-benchmarks/benchmark_suites/iree
