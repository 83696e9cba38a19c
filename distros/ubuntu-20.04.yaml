extends: _ubuntu
glibc: 2.31
vars: {release: 20.04, codename: focal, python: 3.8, first-rocm: 4.5, last-rocm: 6.3}
