# What the four recipes share. A path is relative to the recipe that extends this.
version: ${{ tag || '1.4.0' }}
license: MIT
maintainer: Saxpy Project <saxpy@example.org>

source:
  path: .
  # Else it would be the time of this repository's last commit.
  epoch: 1767225600

matrix:
  include:
    - {distro: debian-12, rocm: 5.2}
    - {distro: debian-12-dnf, rocm: 5.2}
    - {distro: debian-13, rocm: 5.7}

build: {cmake: {}}

packages:
  deb: {}
  rpm: {}
  stgz: {if: distro != 'debian-12-dnf'}
  wheel: {if: distro != 'debian-12-dnf'}

publish:
  apt: ../site/apt
  rpm: ../site/rpm
  pip: ../site/pip
