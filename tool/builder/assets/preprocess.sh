#!/usr/bin/env bash
# slipway-preprocess COMPILER ARGUMENT...
# ccache calls this in place of the preprocessor, and looks the compilation up by what it prints: a digest of the
# preprocessed text and of all else that the object file depends on. A note in the cache spares the preprocessing while
# no included file has changed and none has appeared that could be included instead.
set -o pipefail
shopt -s nullglob dotglob
locale=${LC_ALL-}
export LC_ALL=C

# COMPILER ARGUMENT...
other_inputs() {
    local argument previous='' name names=("${!CCC_@}") whole=false
    for argument; do
        case $previous in -o | -MF | -MT | -MQ) ;; *)
            if [[ -f ${argument##*=} ]]; then sha1sum -- "${argument##*=}"; fi ;;
        esac
        case $argument in
            *=native) grep -m4 -E '^(model|flags|Features|CPU part|cpu[[:space:]]+:)' /proc/cpuinfo ;;
            # With these the command line, or a hash of it, becomes part of the object file.
            *hip | *hipcc | *.cu | cuda | -g3 | -ggdb3 | -fdebug-macro | -[fg]record-*) whole=true ;;
        esac
        previous=$argument
    done
    if $whole; then printf '%q ' "$PWD" "$@"; fi
    # Host code is the same for every GPU. Any other compiler may be a wrapper of hipcc.
    if $whole || [[ ! ${1##*/} =~ ^(cc|c\+\+|(.*-)?(gcc|g\+\+)(-[0-9]+)?)$ ]]; then
        names+=("${!HIP@}" "${!HCC_@}" "${!ROCM_@}" "${!AMD_@}" "${!DEVICE_LIB_@}")
    fi
    for name in "${names[@]}"; do printf '%s=%q\n' "$name" "${!name}"; done
}

# Preprocessing drops comments and spaces, but debug information has columns and checksums, so all bytes count.
file_digests() { sha1sum -- /dev/null "${files[@]}" 2>/dev/null || :; }

# What a note depends on. ccache's own direct mode lacks the listings, and so misses a new header that hides another.
surroundings() {
    local folder subfolder
    {
        file_digests
        for folder in "${folders[@]}"; do
            for subfolder in "${subfolders[@]}"; do
                if [[ -d $folder/$subfolder ]]; then printf '%s\n' "$folder/$subfolder"/*; fi
            done
        done | grep -avE '(\.(o|obj|lo|a|la|so|d|tmp|log)|/\.ninja_.*)$'
    } | sha1sum
}

# NOTE: five parts, each ending in a NUL. Sets `digest`.
read_note() {
    local noted IFS=$'\n'
    { read -rd '' digest && read -rd '' noted && read -rd '' -a files && read -rd '' -a folders &&
        read -rd '' -a subfolders; } 2>/dev/null <"$1" && [[ $(surroundings) == "$noted" ]] && touch "$1"
}

# Whether the text follows from the files and folders alone, and all of those are known.
can_be_noted() {
    local file
    grep -q '^End of search list' "$work/said" && grep -q '^# [0-9]* ".*" 1' "$work/lines" || return
    while IFS= read -r file; do
        [[ -f $file || $file == '<'*'>' ]] || return
    done < <(sed -nE 's/^# [0-9]+ "(.*)" 1( [0-9])*$/\1/p' "$work/lines" | sort -u)
    [[ ! ${command[*]} =~ __(DATE|TIME|TIMESTAMP)__ ]] &&
        ! grep -qsE '__(DATE|TIME|TIMESTAMP)__|__has_embed|^[[:space:]]*#[[:space:]]*embed' -- "${files[@]}"
}

# NOTE
write_note() {
    local IFS=$'\n' new=$1.tmp.${work##*.}
    mapfile -t folders < <({
        printf '%s\n' / . "${files[@]%/*}"
        sed -nE '/search starts here/,/^End of search list/s/^ //p; s/^ignoring [a-z]+ directory "(.*)"$/\1/p' "$work/said"
    } | sort -u)
    # As in <sys/types.h>, also where a header only asks whether that exists.
    mapfile -t subfolders < <({
        echo .
        { grep -a '^#i' "$work/lines"; grep -hsaiE 'has_include|^[[:space:]]*#[[:space:]]*(el)?if' -- "${files[@]}"; } |
            grep -aoE '[<"][^<>" ]+/[^<>" ]+[>"]' | sed -E 's|^.(.*)/[^/]*$|\1|'
    } | sort -u)
    mkdir -p "${1%/*}" &&
        printf '%s\0' "$digest" "$(surroundings)" "${files[*]}" "${folders[*]}" "${subfolders[*]}" >"$new" &&
        mv "$new" "$1"
}

# Sets `digest`.
preprocess() {
    LC_ALL=$locale "${command[@]}" -dI -v -o "$work/text" 2>"$work/said" || return
    grep -aE '^# [0-9]+ "|^#(include|import)|\.inc(lude|bin)[[:space:]]*\\?"' "$work/text" >"$work/lines"
    # What the assembler includes is not known, so the failure keeps this compilation out of the cache.
    if grep -aqv '^#' "$work/lines"; then return 1; fi
    mapfile -t files < <(sed -nE 's/^# [0-9]+ "([^"]*)".*/\1/p' "$work/lines" | sort -u)
    digest=$({ sha1sum <"$work/text"; file_digests; echo "$inputs"; } | sha1sum)
}

# Older versions of ccache read the text from stdout.
command=() output=/dev/stdout
while (($#)); do
    if [[ $1 == -o ]]; then output=$2 && shift; else command+=("$1"); fi
    shift
done
inputs=$(eval "other_inputs $SLIPWAY_COMMAND")
key=$({
    printf '%q ' "$PWD" "$inputs" "${command[@]}" "${CPATH-}" "${C_INCLUDE_PATH-}" "${CPLUS_INCLUDE_PATH-}" \
        "${GCC_EXEC_PREFIX-}" "${COMPILER_PATH-}"
    sha1sum <"${command[0]}"
} | sha1sum) || exit
# Among ccache's results, so that it is shared and deleted as they are.
note=$CCACHE_DIR/${key:0:1}/${key:1:1}/${key:2:38}N
if ! read_note "$note"; then
    work=$(mktemp -d /tmp/slipway-preprocess.XXXXXXXX) || exit
    trap 'rm -rf "$work"' EXIT
    preprocess || exit
    if can_be_noted; then write_note "$note"; fi
fi
echo "$digest" >"$output"
