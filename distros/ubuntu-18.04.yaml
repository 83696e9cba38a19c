extends: _ubuntu
glibc: 2.27
vars: {release: 18.04, codename: bionic, python: 3.6, first-rocm: 4.5, last-rocm: 5.2}
