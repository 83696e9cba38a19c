# openSUSE Leap, with ROCm from AMD's repositories. Whether its rpm reads zstd is not known, so that is not offered.
image: docker.io/opensuse/leap:${{ vars.release }}
package-manager: zypper
format: rpm
compression: [gzip, xz]
glibc: 2.31
vars:
  mirror: https://repo.radeon.com
  perl: https://download.opensuse.org/repositories/devel:/languages:/perl
  last-rocm: ''
tools:
  compiler: [gcc-c++, make]
  cmake: [cmake]
  ninja: [ninja]
  meson: [meson, ninja, pkg-config]
  autotools: [autoconf, automake, libtool, pkg-config]
  cpack-rpm: [rpm-build]
setup:
  packages: [findutils, gzip, tar]
python:
  - version: 3.6
    runtime: [python3, python3-pip]
    packages: [python3-devel, python3-setuptools, python3-wheel]
rocm:
  - from: ${{ vars.first-rocm }}
    to: ${{ vars.last-rocm }}
    repositories:
      - name: rocm
        url: ${{ vars.mirror }}/rocm/zyp/${{ rocm.short }}/main
        key: ${{ vars.mirror }}/rocm/rocm.gpg.key
      # AMD numbered its drivers by year until ROCm 5.3.
      - name: amdgpu
        url: >-
          ${{ vars.mirror }}/${{ rocm < '7' && 'amdgpu' || 'graphics' }}/${{ rocm >= '5.3' && rocm.short || rocm >= '5.2' && '22.20' || rocm >= '5.1' && '22.10' || rocm >= '5' && '21.50' || '21.40' }}${{ rocm < '5.3' && rocm.patch != '0' && format('.{0}', rocm.patch) || '' }}/sle/${{ rocm < '5.2' && '15' || vars.release }}/main/x86_64/
        key: ${{ vars.mirror }}/rocm/rocm.gpg.key
      - name: perl
        url: ${{ vars.perl }}/${{ vars.release }}/
        key: ${{ vars.perl }}/${{ vars.release }}/repodata/repomd.xml.key
    packages: [rocm-dev]
    runtime: [hip-runtime-amd]
    prefix: /opt/rocm-${{ rocm.full }}
    run: |
      printf '%s\n' /opt/rocm-${{ rocm.full }}/{lib,lib64,hip/lib} >/etc/ld.so.conf.d/rocm.conf
      ldconfig
