extends: _el
image: docker.io/rockylinux/rockylinux:9
glibc: 2.34
vars:
  major: 9
  minor-release: 9.4
  python: 3.9
  epel: epel-release
  builder-repository: crb
