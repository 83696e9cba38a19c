extends: _opensuse
vars: {release: 15.3, first-rocm: 4.5, last-rocm: 5.4}
