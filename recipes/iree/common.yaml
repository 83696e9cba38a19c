# What both jobs of IREE's "Benchmarks" share.
schema: 1
version: 0.0.0
inputs:
  runner-group: {required: true}
  runner-env: {required: true}
  build-dir: {required: true, description: The top folder in the archive of an earlier job}
  build-dir-archive: {description: Not used; the download needs no name}
  build-dir-gcs-artifact: {required: true, description: Where that archive is}

environment:
  machine: x86_64
  runner: [self-hosted, 'runner-group=${{ inputs.runner-group }}', 'environment=${{ inputs.runner-env }}', cpu, os-family=Linux]

build:
  env:
    IREE_HOST_BINARY_ROOT: ${{ inputs.build-dir }}/install

publish:
  bucket: gs://iree-github-actions-${{ env.GITHUB_EVENT_NAME == 'pull_request' && 'presubmit' || 'postsubmit' }}-artifacts/${{ env.GITHUB_RUN_ID || 'local' }}/${{ env.GITHUB_RUN_ATTEMPT || '1' }}
  shared: true

ci: {pull-requests: publish, submodules: false}
