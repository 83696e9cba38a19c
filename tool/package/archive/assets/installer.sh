#!/bin/sh
# A self-extracting installer: this script, then a tar.gz. Run it with --help.
set -u
name='@name@'
version='@version@'
arch='@arch@'
subfolder='@subfolder@'
strip_components='@strip_components@'
payload_start='@payload_start@'
file_size='@file_size@'
license='@license@'

usage() {
    cat <<END
Usage: sh $subfolder.sh [OPTION]...
Installs $name $version for $arch. Needs no root.

  --prefix=FOLDER    install into FOLDER, creating it if need be (default: the current folder)
  --skip-license     accept the licence, and ask nothing
  --exclude-subdir   the same: the files go straight into FOLDER
  --include-subdir   the same, but the files go into FOLDER/$subfolder
  --version          print the version
  --help             print this text
END
}

# fail STATUS MESSAGE HINT
fail() {
    printf 'error: %s\nhint: %s\n' "$2" "$3" >&2
    exit "$1"
}

# ask QUESTION DEFAULT
ask() {
    while :; do
        printf '%s ' "$1"
        read -r answer || [ -n "$answer" ] ||
            fail 1 'there is no answer; nothing was installed' 'pass --skip-license to install without questions'
        case ${answer:-$2} in
            [yY]*) return 0 ;;
            [nN]*) return 1 ;;
        esac
    done
}

payload() {
    tail -c "+$((payload_start + 1))" <"$0"
}

# Prints the mode of each of the payload's folders that is there already, a space, and its name in the payload.
existing_folders() {
    payload | gzip -dc | tar -tf - | while IFS= read -r member; do
        case $member in */) ;; *) continue ;; esac
        folder_of "$member"
        if [ -d "$folder" ] && mode=$(stat -L -c %04a "$folder" 2>/dev/null); then printf '%s %s\n' "$mode" "$member"; fi
    done
}

# folder_of MEMBER: sets `folder`.
folder_of() {
    folder=$1 count=$strip_components
    while [ "$count" -gt 0 ]; do folder=${folder#*/} count=$((count - 1)); done
    folder=$target/$folder
}

target=.
interactive=yes
use_subfolder=no
while [ $# -gt 0 ]; do
    case $1 in
        --prefix=*) target=${1#--prefix=} ;;
        --prefix)
            target=${2-}
            [ $# -lt 2 ] || shift
            ;;
        --skip-license) interactive=no ;;
        --exclude-subdir) interactive=no use_subfolder=no ;;
        --include-subdir) interactive=no use_subfolder=yes ;;
        --version)
            printf '%s %s\n' "$name" "$version"
            exit 0
            ;;
        --help | -h)
            usage
            exit 0
            ;;
        *) fail 2 "unknown option '$1'" 'see --help' ;;
    esac
    shift
done
case $target in
    '') fail 2 '--prefix needs a folder' 'write --prefix=FOLDER' ;;
    /*) ;;
    \~ | \~/*) target=$HOME${target#?} ;;
    *) target=$PWD/$target ;;
esac

unset GZIP TAR_OPTIONS
for program in gzip mkdir tail tar wc; do
    command -v "$program" >/dev/null || fail 1 "$program is not installed" "install $program"
done
[ -f "$0" ] || fail 1 'the installer cannot find its own file' 'save it, and run: sh FILE'
if [ "$(($(wc -c <"$0")))" -ne "$((file_size))" ] || ! payload | gzip -t; then
    fail 1 'this installer is damaged; nothing was installed' 'download it again'
fi

if [ "$interactive" = yes ]; then
    if [ -n "$license" ]; then
        printf '%s\n\n' "$license"
        ask 'Do you accept the licence? [y/N]' no || fail 1 'the licence was not accepted' 'nothing was installed'
    fi
    if ask "Install into the subfolder $subfolder of $target? [Y/n]" yes; then
        use_subfolder=yes
    fi
fi
[ "$use_subfolder" = no ] || target=$target/$subfolder

umask 022
existing=
if [ -d "$target" ] && [ -n "$(ls -A "$target" 2>/dev/null)" ]; then existing=$(existing_folders); fi
mkdir -p "$target" || fail 1 "cannot create $target" 'choose a --prefix that you can write to'
set -- "--strip-components=$strip_components"
case $(tar --version 2>/dev/null) in
    *GNU*)
        # Links come last, so read-only folders must stay writable until then. A linked folder in the target stays a link.
        set -- "$@" --delay-directory-restore --keep-directory-symlink --no-overwrite-dir --no-recursion --anchored --no-wildcards
        # It would fail at a folder of another user's, such as a shared bin.
        IFS='
'
        set -f
        for line in $existing; do
            member=${line#* }
            folder_of "$member"
            # shellcheck disable=SC3067
            [ -O "$folder" ] || set -- "$@" "--exclude=${member%/}"
        done
        existing=
        ;;
esac
payload | gzip -dc | (cd "$target" && tar -xpof - "$@") ||
    fail 1 "cannot unpack into $target" 'check its free space and permissions, and run this again'
# Other tars have set their modes.
printf '%s\n' "$existing" | while IFS= read -r line; do
    folder_of "${line#* }"
    [ -z "$line" ] || chmod "0${line%% *}" "$folder" 2>/dev/null
done
printf 'Installed %s %s in %s\n' "$name" "$version" "$target"
exit 0
