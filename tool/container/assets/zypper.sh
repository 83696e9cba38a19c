# shellcheck shell=bash
# The package manager's verbs, for zypper.

run_zypper() { zypper --non-interactive "$@"; }

# NAME URL SUITE KEY_FILE
add_repository() {
    local key=/etc/pki/rpm-gpg/$1.key
    install -D -m 644 "$4" "$key"
    rpm --import "$key"
    mkdir -p /etc/zypp/repos.d
    printf '[%s]\nname=%s\nbaseurl=%s\nenabled=1\nautorefresh=1\npriority=50\ngpgcheck=1\ngpgkey=file://%s\n' \
        "$1" "$1" "$2" "$key" >"/etc/zypp/repos.d/$1.repo"
}

install_packages() { run_zypper install --no-recommends "$@"; }

install_files() { run_zypper install --no-recommends --allow-unsigned-rpm "$@"; }

remove_packages() { run_zypper remove "$@"; }
