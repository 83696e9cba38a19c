# Benchmark suites, compiled with the tools of an earlier job.
schema: 1
name: iree-suites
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

environment:
  image: gcr.io/iree-oss/frontends@sha256:da48ff70cc3b956ba22465a3bef285711b66dfcd605ccba605db2278b96dbc5c
  runner: [self-hosted, cpu, os-family=Linux]

build:
  env: {IREE_HOST_BIN_DIR: build-dir/install/bin}
  run: |
    build_tools/cmake/build_e2e_test_artifacts.sh "$BUILD_DIR"
    install -D "$BUILD_DIR/.ninja_log" "$DESTDIR$PREFIX/ninja_log"
    cp -r "$BUILD_DIR/e2e_test_artifacts" "$DESTDIR$PREFIX"

packages:
  # The suites are compiled for many machines.
  waive: [arch, link]
  archive:
    - {file: e2e-test-artifacts.tar, include: [e2e_test_artifacts], exclude: ['*.tflite', '*.o']}
    - {file: build-log.tar.gz, include: [ninja_log]}

publish:
  bucket: gs://iree-github-actions-${{ env.GITHUB_EVENT_NAME == 'pull_request' && 'presubmit' || 'postsubmit' }}-artifacts/${{ env.GITHUB_RUN_ID || 'local' }}/${{ env.GITHUB_RUN_ATTEMPT || '1' }}/suites
ci: {pull-requests: publish}
