extends: _rpm-on-debian
installer: zypper
vars: {installer: zypper}
