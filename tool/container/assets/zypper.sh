# shellcheck shell=bash
# The package manager's verbs, for zypper.

run_zypper() { zypper --non-interactive "$@"; }

# NAME URL SUITE KEY_FILE. Without a key file the repository is trusted.
add_repository() {
    local key=/etc/pki/rpm-gpg/$1.key trust=gpgcheck=0
    if [[ -n $4 ]]; then
        install -D -m 644 "$4" "$key"
        rpm --import "$key"
        trust=$'gpgcheck=1\ngpgkey=file://'$key
    fi
    mkdir -p /etc/zypp/repos.d
    printf '[%s]\nname=%s\nbaseurl=%s\nenabled=1\nautorefresh=1\npriority=50\n%s\n' \
        "$1" "$1" "$2" "$trust" >"/etc/zypp/repos.d/$1.repo"
}

zypper_cache=/var/cache/zypp/packages

download_rpms() { with_kept_rpms $zypper_cache run_zypper install --no-recommends --download-only --details "$@"; }

refresh_zypper() {
    run_zypper refresh && return
    run_zypper clean --metadata --raw-metadata
    return 1
}

choose_packages() {
    local said
    with_kept_index /var/cache/zypp refresh_zypper >&2 && said=$(download_rpms "$@") &&
        describe_rpms $zypper_cache "$(sed -n '/^The following/,/^[0-9]* \(new \)\?package/p' <<<"$said")"
}

install_packages() {
    # zypper deletes what it has installed, so the files are kept before that.
    if [[ -n ${SLIPWAY_DOWNLOADS-} ]]; then download_rpms "$@" || :; fi
    run_zypper install --no-recommends "$@" || return
    delete_rpms $zypper_cache
}

install_files() { run_zypper install --no-recommends --allow-unsigned-rpm "$@"; }

remove_packages() { run_zypper remove "$@"; }
