extends: _debian
bootstrap: bookworm
glibc: 2.36
vars: {python: 3.11}
rocm:
  - {version: 5.2, prefix: /usr, packages: [hipcc, libamdhip64-dev], runtime: [libamdhip64-5]}
