# shellcheck shell=bash
# What package managers download is kept in the folder SLIPWAY_DOWNLOADS, if there is one. Other containers use it at
# the same time, so everything appears there by a rename, and a failure to keep something is no error.

# FILE NAME
keep_download() {
    [[ -n ${SLIPWAY_DOWNLOADS-} ]] || return 0
    local new
    mkdir -p "$SLIPWAY_DOWNLOADS/${2%/*}" && new=$(mktemp "$SLIPWAY_DOWNLOADS/new.XXXXXXXX") || return 0
    { cp -- "$1" "$new" && chmod 644 "$new" && mv -fT "$new" "$SLIPWAY_DOWNLOADS/$2"; } || rm -f "$new"
}

# FOLDER: changes whenever the index of a repository does.
index_digest() (
    shopt -s globstar nullglob
    cat /dev/null "$1"/**/*Release "$1"/**/repomd.xml | sha256sum
)

# FOLDER COMMAND...: runs a command that brings the indexes in FOLDER up to date, starting from those of its last run.
with_kept_index() {
    local kept=${SLIPWAY_DOWNLOADS-}/indexes/${SLIPWAY_IMAGE-} before new
    if [[ -z ${SLIPWAY_DOWNLOADS-} ]]; then "${@:2}" && return || return; fi
    if [[ -d $kept ]] && mkdir -p "$1"; then
        rm -rf "${1:?}"/*
        (cd "$kept" && cp -R --preserve=timestamps . "$1") || rm -rf "${1:?}"/*
    fi
    before=$(index_digest "$1")
    "${@:2}" || return
    [[ $(index_digest "$1") != "$before" ]] && mkdir -p "${kept%/*}" && new=$(mktemp -d "$kept.XXXXXXXX") || return 0
    if cp -R --preserve=timestamps "$1" "$new/index" && chmod -R a+rX "$new"; then
        mv -T "$kept" "$new/old" 2>/dev/null || :
        mv -T "$new/index" "$kept" || :
    fi
    rm -rf "$new"
}

# FOLDER COMMAND...: runs a command that downloads rpms into FOLDER. It finds the kept ones there, and checks their
# digests itself.
with_kept_rpms() (
    shopt -s globstar nullglob
    local file
    if [[ -d ${SLIPWAY_DOWNLOADS:-/none}/rpms ]] && mkdir -p "$1"; then cp -Rsn "$SLIPWAY_DOWNLOADS/rpms/." "$1" || :; fi
    "${@:2}" || return
    for file in "$1"/**/*.rpm; do
        [[ -L $file ]] || keep_download "$file" "rpms/${file#"$1"/}"
    done
)

# FOLDER
delete_rpms() (
    shopt -s globstar nullglob
    rm -f -- "$1"/**/*.rpm
)

# FOLDER TABLE: prints a resolver's table of packages, and the digests of those rpms in FOLDER that it names.
describe_rpms() (
    shopt -s globstar nullglob
    local file table
    table=" $(tr -s '[:space:]' ' ' <<<"$2")"
    echo "$table"
    for file in "$1"/**/*.rpm; do
        [[ ${file##*/} =~ ^(.+)-([^-]+-[^-]+)\.[^.]+\.rpm$ ]] || continue
        if [[ $table == *" ${BASH_REMATCH[1]} "* && $table == *"${BASH_REMATCH[2]} "* ]]; then sha256sum <"$file"; fi
    done
)
