#!/bin/sh
# Picks the installer that fits this machine, checks its SHA-256 and runs it. See --help.
set -eu

# Slipway writes the release's own values below. Each line of $installers is: FILE SHA256 DISTRO ROCM ARCH PREFIX
title='' url='' installers=''

fail() {
    printf 'error: %s\n' "$1" >&2
    exit "${2:-1}"
}

usage() {
    cat <<EOF
Installs $title.

  --prefix DIR    where to install
  --distro NAME   as in debian-12; by default from /etc/os-release
  --rocm VERSION  as in 6.2, or none; by default the installed one
  --file NAME     this installer, whatever the machine
  --from PLACE    the URL or folder that has the installers
  --list          show the installers
EOF
}

list() {
    printf '%s\n' "$installers" | while read -r name _ for_distro for_rocm for_arch _; do
        printf '  %s (%s, ROCm %s, %s)\n' "$name" "$for_distro" "$for_rocm" "$for_arch"
    done
}

installed_distro() (
    # shellcheck source=/dev/null
    [ ! -r /etc/os-release ] || . /etc/os-release
    id=${ID:-linux}
    printf '%s-%s\n' "${id%-leap}" "${VERSION_ID:-unknown}"
)

installed_rocm() {
    if [ -r "${ROCM_PATH:-/opt/rocm}/.info/version" ]; then
        sed 's/[^0-9.].*//;q' "${ROCM_PATH:-/opt/rocm}/.info/version"
        return
    fi
    # A distro's own packages have no such file, but the HIP runtime is named after the version.
    for library in /usr/lib/*/libamdhip64.so.*.*.* /usr/lib64/libamdhip64.so.*.*.*; do
        if [ -e "$library" ]; then
            printf '%s\n' "${library##*.so.}" | cut -d. -f1,2
            return
        fi
    done
    echo none
}

# Prints a line for each installer that fits, starting with two digits that are lower for a closer fit.
candidates() {
    printf '%s\n' "$installers" | while read -r name _ for_distro for_rocm for_arch _; do
        case $for_arch in "$arch" | noarch) ;; *) continue ;; esac
        case $for_distro in
            "$distro") fit=1 ;;
            "${distro%.*}") fit=2 ;;
            "$distro"-*) fit=3 ;;
            any) fit=4 ;;
            *) continue ;;
        esac
        case $for_rocm in
            "$rocm" | "${rocm%.0}" | "$rocm.0") echo "${fit}1 $name" ;;
            "$rocm_series" | "$rocm_series".*) echo "${fit}2 $name" ;;
        esac
    done | sort -u
}

choose() {
    [ -n "$distro" ] || distro=$(installed_distro)
    [ -n "$rocm" ] || rocm=$(installed_rocm)
    rocm_series=$(printf '%s\n' "$rocm" | cut -d. -f1,2)
    arch=$(uname -m)
    fitting=$(candidates)
    file=$(printf '%s\n' "$fitting" | sed -n "s/^${fitting%% *} //p")
    case $file in
        '') problem='no installer fits' ;;
        *[[:space:]]*) problem='several installers fit' ;;
        *) return ;;
    esac
    fail "$problem $distro, ROCm $rocm, $arch. Choose one with --distro, --rocm or --file:
$(list)"
}

fetch() {
    case $from in
        '') fail "$file is not beside this script; say where it is with --from" ;;
        *://*)
            address=${from%/}/$(printf '%s\n' "$file" | sed 's/+/%2B/g')
            if command -v curl >/dev/null; then
                curl -fsSL --retry 3 -o "$1" -- "$address"
            elif command -v wget >/dev/null; then
                wget -q -O "$1" -- "$address"
            else
                fail 'curl or wget is needed'
            fi
            ;;
        *) cp -- "$from/$file" "$1" ;;
    esac || fail "cannot get $file from $from"
}

install() {
    line=$(printf '%s\n' "$installers" | while read -r name rest; do
        [ "$name" != "$file" ] || printf '%s\n' "$rest"
    done)
    [ -n "$line" ] || fail "$title has no installer $file:
$(list)"
    read -r sha256 _ _ _ usual_prefix <<EOF
$line
EOF
    : "${prefix:=$usual_prefix}"
    if [ -z "$from" ]; then
        from=$url
        if [ -f "$0" ] && [ -f "$(dirname -- "$0")/$file" ]; then from=$(dirname -- "$0"); fi
    fi
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    trap 'exit 130' HUP INT TERM
    fetch "$work/installer"
    [ "$(sha256sum <"$work/installer")" = "$sha256  -" ] || fail "$file does not have the SHA-256 of the release; nothing was installed"
    mkdir -p -- "$prefix" || fail "cannot create $prefix; choose another folder with --prefix"
    echo "installing $file into $prefix" >&2
    sh "$work/installer" --skip-license --exclude-subdir --prefix="$prefix" </dev/null
}

main() {
    prefix='' distro='' rocm='' file='' from=''
    while [ $# -gt 0 ]; do
        option=${1%%=*}
        case $1 in
            -h | --help) usage && exit ;;
            --list) list && exit ;;
            --*=*) value=${1#*=} ;;
            *)
                value=${2:-}
                [ $# -lt 2 ] || shift
                ;;
        esac
        shift
        case $option in
            --prefix) prefix=$value ;;
            --distro) distro=$value ;;
            --rocm) rocm=$value ;;
            --file) file=$value ;;
            --from) from=$value ;;
            *) fail "unknown option $option; see --help" 2 ;;
        esac
        [ -n "$value" ] || fail "$option needs a value" 2
    done
    [ -n "$file" ] || choose
    install
}

# Last, so that a download that breaks off runs nothing.
main "$@"
