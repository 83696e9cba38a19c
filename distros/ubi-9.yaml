extends: _el
image: registry.access.redhat.com/ubi9/ubi
glibc: 2.34
vars:
  major: 9
  minor-release: 9.4
  python: 3.9
  epel: https://dl.fedoraproject.org/pub/epel/epel-release-latest-9.noarch.rpm
  builder-repository: ubi-9-codeready-builder-rpms
