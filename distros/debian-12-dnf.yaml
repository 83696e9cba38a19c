extends: _rpm-on-debian
installer: dnf
vars: {installer: dnf}
