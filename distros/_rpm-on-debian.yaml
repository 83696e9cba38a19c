# A stand-in for an rpm distro that needs no registry. It tests an rpm's structure, scripts and library requirements,
# but not the package names or the layout of Fedora or SUSE.
extends: debian-12
format: rpm
installer-setup:
  packages: [rpm, '${{ vars.installer }}']
  run: |
    # Debian's rpm keeps its database in $HOME, and dnf wants to know a release.
    mkdir -p /etc/rpm /etc/dnf/vars /var/lib/rpm
    echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.dbpath
    echo 12 >/etc/dnf/vars/releasever
    # An empty package tells rpm what dpkg has installed, so that nothing needs --nodeps.
    {
      printf '%s\n' 'Name: debian-base' 'Version: 1' 'Release: 1' 'Summary: What dpkg has installed' 'License: none'
      {
        printf '%s\n' /bin/sh /bin/bash /usr/bin/sh /usr/bin/bash /usr/bin/env /sbin/ldconfig 'rtld(GNU_HASH)'
        # A library that an rpm owns is that one's to provide, or not.
        find /usr/lib -type f -name '*.so*' | grep -vxFf <(rpm -qal | xargs -r realpath -qm) | /usr/lib/rpm/elfdeps --provides || true
      } | sort -u | sed 's/^/Provides: /'
      printf '%s\n' %description 'What dpkg has installed.' %files
    } >base.spec
    rpmbuild -bb --quiet --define "_topdir $PWD/top" base.spec
    rpm -i top/RPMS/*/*.rpm
