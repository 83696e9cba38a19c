# The stand-in, with one library in an rpm that provides no sonames, as those of rocm-cmake do not. `library` is its
# Debian package, whose name the rpm takes, and `headers` what builds need for it.
extends: debian-12-dnf
vars: {library: libnuma1, headers: libnuma-dev}
setup:
  packages: [rpm, '${{ vars.library }}', '${{ vars.headers }}']
  run: |
    mkdir -p /etc/rpm /var/lib/rpm root
    echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.dbpath
    dpkg -L ${{ vars.library }} | grep '[.]so[.]' >files
    xargs cp -P --parents -t root <files
    printf '%s\n' 'Name: ${{ vars.library }}' 'Version: 1' 'Release: 1' 'Summary: A library' 'License: none' 'AutoReqProv: no' \
      %description 'A library.' %files "$(<files)" >library.spec
    rpmbuild -bb --quiet --buildroot "$PWD/root" --define "_topdir $PWD/top" --define '_build_id_links none' library.spec
    rpm -i --justdb top/RPMS/*/*.rpm
