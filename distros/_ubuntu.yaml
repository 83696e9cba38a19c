# Ubuntu, with ROCm from AMD's repositories. Each release gives `codename`, `python` and its range of ROCm.
extends: _debian
image: docker.io/library/ubuntu:${{ vars.release }}
vars: {mirror: 'https://repo.radeon.com', last-rocm: ''}
rocm:
  - from: ${{ vars.first-rocm }}
    to: ${{ vars.last-rocm }}
    repositories:
      - name: rocm
        url: ${{ vars.mirror }}/rocm/apt/${{ rocm.short }}
        suite: ${{ rocm < '5.3' && 'ubuntu' || vars.codename }} main
        key: ${{ vars.mirror }}/rocm/rocm.gpg.key
      - if: rocm >= '6'
        name: amdgpu
        url: ${{ vars.mirror }}/${{ rocm < '7' && 'amdgpu' || 'graphics' }}/${{ rocm.short }}/ubuntu
        suite: ${{ vars.codename }} main
        key: ${{ vars.mirror }}/rocm/rocm.gpg.key
    packages: [rocm-dev]
    runtime: [hip-runtime-amd]
    prefix: /opt/rocm-${{ rocm.full }}
    # Not every release of ROCm tells the loader where it is.
    run: |
      printf '%s\n' /opt/rocm-${{ rocm.full }}/{lib,lib64,hip/lib} >/etc/ld.so.conf.d/rocm.conf
      ldconfig
