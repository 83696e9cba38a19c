# shellcheck shell=bash
# The package manager's verbs, for apt.

run_apt() {
    # Nothing here is worth an fsync: a layer that fails is thrown away.
    DEBIAN_FRONTEND=noninteractive apt-get -q -y -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 -o Acquire::Languages=none \
        -o Dpkg::Options::=--force-unsafe-io -o Dpkg::Options::=--force-confold \
        ${SSL_CERT_FILE:+-o "Acquire::https::CAInfo=$SSL_CERT_FILE"} "$@"
}

# NAME URL SUITE KEY_FILE
add_repository() {
    local key=/etc/apt/keyrings/$1.gpg host=${2#*://}
    if [[ $2 == https:* && ! -e /etc/ssl/certs/ca-certificates.crt ]]; then install_packages ca-certificates; fi
    if grep -q 'BEGIN PGP' "$4"; then key=${key%.gpg}.asc; fi
    install -D -m 644 "$4" "$key"
    echo "deb [arch=$(dpkg --print-architecture) signed-by=$key] $2 $3" >"/etc/apt/sources.list.d/$1.list"
    # The distro has packages of the same names, with higher versions.
    printf 'Package: *\nPin: origin "%s"\nPin-Priority: 600\n' "${host%%[:/]*}" >"/etc/apt/preferences.d/$1"
}

install_packages() {
    run_apt update
    run_apt install --no-install-recommends -- "$@"
    run_apt clean
}

install_files() {
    # Lists that an image keeps go stale, but fetching them again is only worth it then.
    run_apt install --no-install-recommends -- "$@" && return
    echo "Trying again with new package lists."
    run_apt update
    run_apt install --no-install-recommends -- "$@"
}

remove_packages() { run_apt purge -- "$@"; }
