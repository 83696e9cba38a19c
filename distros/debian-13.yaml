extends: _debian
bootstrap: trixie
glibc: 2.41
vars: {python: 3.13}
rocm:
  - {version: 5.7, prefix: /usr, packages: [hipcc, libamdhip64-dev], runtime: [libamdhip64-5]}
