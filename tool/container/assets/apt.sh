# shellcheck shell=bash
# The package manager's verbs, for apt.

run_apt() {
    # Nothing here is worth an fsync: a layer that fails is thrown away.
    DEBIAN_FRONTEND=noninteractive apt-get -q -y -o Acquire::Retries=3 -o Dpkg::Use-Pty=0 -o Acquire::Languages=none \
        -o Dpkg::Options::=--force-unsafe-io -o Dpkg::Options::=--force-confold \
        ${SSL_CERT_FILE:+-o "Acquire::https::CAInfo=$SSL_CERT_FILE"} "$@"
}

# NAME URL SUITE KEY_FILE. Without a key file the repository is trusted.
add_repository() {
    local key=/etc/apt/keyrings/$1.gpg host=${2#*://} trust=trusted=yes
    if [[ $2 == https:* && ! -e /etc/ssl/certs/ca-certificates.crt ]]; then install_packages ca-certificates; fi
    if [[ -n $4 ]]; then
        if grep -q 'BEGIN PGP' "$4"; then key=${key%.gpg}.asc; fi
        install -D -m 644 "$4" "$key"
        trust=signed-by=$key
    fi
    # With copy: apt takes a folder's packages as it takes any download.
    echo "deb [arch=$(dpkg --print-architecture) $trust] ${2/#file:\/\//copy:} $3" >"/etc/apt/sources.list.d/$1.list"
    # The distro has packages of the same names, with higher versions.
    printf 'Package: *\nPin: origin "%s"\nPin-Priority: 600\n' "${host%%[:/]*}" >"/etc/apt/preferences.d/$1"
}

# Prints the file name and SHA-256 of each package that apt would download.
list_downloads() {
    local url file digest
    mkdir -p /tmp/slipway-debs/partial
    run_apt -q -o Dir::Cache::Archives=/tmp/slipway-debs -o Acquire::ForceHash=sha256 --print-uris \
        install --no-install-recommends -- "$@" | while read -r url file _ digest; do
        if [[ $url == \'* && $url != \'file:/slipway/* ]]; then echo "$file ${digest#*:}"; fi
    done | LC_ALL=C sort
}

# apt takes a file of the right name and size on trust, so each kept one is checked here.
download_and_install() {
    local archives=/tmp/slipway-debs wanted='' file digest status=0
    if [[ -n ${SLIPWAY_DOWNLOADS-} ]]; then wanted=$(list_downloads "$@" 2>/dev/null) || :; fi
    mkdir -p $archives/partial
    while read -r file digest; do
        if [[ -f ${SLIPWAY_DOWNLOADS-}/debs/$digest && $(sha256sum <"$SLIPWAY_DOWNLOADS/debs/$digest") == "$digest  -" ]]; then
            ln -s "$SLIPWAY_DOWNLOADS/debs/$digest" "$archives/$file"
        fi
    done <<<"$wanted"
    run_apt -o Dir::Cache::Archives=$archives -o APT::Keep-Downloaded-Packages=true \
        install --no-install-recommends -- "$@" || status=$?
    while read -r file digest; do
        if [[ -n $digest && -f $archives/$file && ! -L $archives/$file ]]; then keep_download "$archives/$file" "debs/$digest"; fi
    done <<<"$wanted"
    rm -rf $archives
    if [[ -n ${SLIPWAY_CHOICE_FILE-} ]]; then echo "$wanted" >"$SLIPWAY_CHOICE_FILE"; fi
    return $status
}

# Reading the package lists takes a second, which is wasted if nothing is to be downloaded.
apt_without_lists() {
    run_apt -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=/dev/null -o Dir::Cache::pkgcache= \
        -o Dir::Cache::srcpkgcache= "$@"
}

# apt only warns about a repository that it cannot reach.
update_or_fail() {
    local said
    said=$(run_apt -o pkgCacheFile::Generate=false update 2>&1) && [[ $said != *'W: Failed to fetch'* ]] && return
    echo "$said" >&2
    return 1
}

choose_packages() { with_kept_index /var/lib/apt/lists update_or_fail && list_downloads "$@"; }

install_packages() {
    run_apt update
    download_and_install "$@"
    run_apt clean
}

install_files() {
    if apt_without_lists install --simulate --no-remove --no-install-recommends -- "$@" &>/dev/null; then
        apt_without_lists install --no-install-recommends -- "$@"
    elif with_kept_index /var/lib/apt/lists update_or_fail; then
        download_and_install "$@"
    else
        # Nothing that is kept may stand in for a repository that is out of reach.
        SLIPWAY_DOWNLOADS='' download_and_install "$@"
    fi
}

remove_packages() { apt_without_lists purge -- "$@"; }
