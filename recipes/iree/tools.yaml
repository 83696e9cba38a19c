# Benchmark tools for each target, plain and with tracing.
schema: 1
name: iree-tools
version: 0.0.0
inputs:
  repository: https://github.com/iree-org/iree.git
  ref: ${{ env.GITHUB_SHA || 'main' }}
  host-build: {default: 'gs://example-bucket/build-dir.tar.zst', description: The archive that an earlier job made}
source:
  git: ${{ inputs.repository }}
  ref: ${{ inputs.ref }}
  submodules: [third_party/benchmark, third_party/cpuinfo, third_party/flatcc, third_party/tracy]
  archives: [{url: '${{ inputs.host-build }}', only: build-dir/install}]

matrix:
  target:
    - {name: linux-x86_64, platform: linux, arch: x86_64, script: build_runtime.sh,
       image: 'gcr.io/iree-oss/base-bleeding-edge@sha256:14200dacca3a0f3a66f8aa87c6f64729b83a2eeb403b689c24204074ad157418'}
    - {name: linux-riscv_64, platform: linux, arch: riscv_64, script: build_riscv.sh,
       image: 'gcr.io/iree-oss/riscv@sha256:c630a314daf57b6920cb0ebae8aee2be1adab8e5180749f8460af7fb3ae83b66'}
  preset: [benchmark, benchmark-with-tracing]

environment:
  image: ${{ matrix.target.image }}
  arch: ${{ matrix.target.arch == 'riscv_64' && 'riscv64' || matrix.target.arch }}
  runner: [self-hosted, cpu, os-family=Linux]

build:
  env:
    IREE_TARGET_PLATFORM: ${{ matrix.target.platform }}
    IREE_TARGET_ARCH: ${{ matrix.target.arch }}
    BUILD_PRESET: ${{ matrix.preset }}
    IREE_HOST_BIN_DIR: build-dir/install/bin
  run: |
    build_tools/cmake/${{ matrix.target.script }} "$BUILD_DIR"
    mkdir -p "$DESTDIR$PREFIX" && cp -r "$BUILD_DIR/tools" "$DESTDIR$PREFIX"

packages:
  archive:
    file: ${{ matrix.target.name }}-${{ matrix.preset }}-tools.tar
    include: [tools/iree-benchmark-module, tools/build_config.txt]

publish:
  bucket: gs://iree-github-actions-${{ env.GITHUB_EVENT_NAME == 'pull_request' && 'presubmit' || 'postsubmit' }}-artifacts/${{ env.GITHUB_RUN_ID || 'local' }}/${{ env.GITHUB_RUN_ATTEMPT || '1' }}/benchmark-tools
ci: {pull-requests: publish}
