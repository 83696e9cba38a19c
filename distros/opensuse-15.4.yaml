extends: _opensuse
vars: {release: 15.4, first-rocm: 5.0, last-rocm: 6.1}
