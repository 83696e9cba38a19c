extends: _opensuse
vars: {release: 15.5, first-rocm: 5.6, last-rocm: 6.3}
