extends: _el
image: docker.io/rockylinux/rockylinux:8
glibc: 2.28
vars:
  major: 8
  minor-release: 8.10
  python: 3.6
  epel: epel-release
  builder-repository: powertools
