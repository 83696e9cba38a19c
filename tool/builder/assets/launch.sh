#!/usr/bin/env bash
# slipway-launch COMPILER ARGUMENT...
# Runs a compiler through ccache if the step has a compiler cache, which SLIPWAY_CCACHE then names. ccache calls this
# again under two other names, and that keeps a hit equal to what the compiler would have made.

# Text that ccache adds to its hash. Preprocessing drops comments and spaces, but debug information has columns and
# checksums, so each file counts with all its bytes.
digests_of_included_files() {
    grep -aE '^# [0-9]+ "|\.include[[:space:]]+\\?"' | cut -d'"' -f1,2 | {
        # What the assembler includes is not known, so the failure keeps this compilation out of the cache.
        files=$(sed -E 's/^# [0-9]+ "/F/' | LC_ALL=C sort -u)
        if [[ $'\n'$files =~ $'\n'[^F] ]]; then return 1; fi
        mapfile -t files <<<"$files"
        sha1sum -- "${files[@]#F}" 2>/dev/null || :
    }
}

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

preprocess() {
    local argument previous='' output=''
    for argument; do
        if [[ $previous == -o ]]; then output=$argument; fi
        previous=$argument
    done
    if [[ -n $output ]]; then
        "$@" && digests_of_included_files <"$output" >&2
    else
        { "$@" | tee /dev/fd/3 | digests_of_included_files >&2 && ((PIPESTATUS[0] == 0)); } 3>&1
    fi
}

is_cacheable() {
    local argument compiles=false has_source=false
    # A compiler that the build has made may differ in more than its driver, and so may one that runs its parts.
    if [[ -z ${SLIPWAY_CCACHE-} || -n ${CCACHE_DISABLE-} || $1 == /slipway/* || $1 == [!/]*/* ]]; then return 1; fi
    if hash as 2>/dev/null && [[ ${BASH_CMDS[as]} == /slipway/* ]]; then return 1; fi
    if [[ " $* " =~ \ -B\ ?(/slipway|[^/\ ]) ]]; then return 1; fi
    # CMake's probes get new names each time, and would only lower the hit rate.
    if [[ $PWD == */CMakeFiles/CMakeTmp* || $PWD == */CMakeFiles/CMakeScratch/* ]]; then return 1; fi
    for argument; do
        case $argument in
            -c) compiles=true ;;
            *.c | *.C | *.cc | *.cp | *.cpp | *.cxx | *.c++ | *.cu | *.hip) has_source=true ;;
        esac
    done
    $compiles && $has_source
}

case ${0##*/} in
    slipway-preprocess)
        preprocess "$@" || exit
        eval "other_inputs $SLIPWAY_COMMAND" >&2
        ;;
    slipway-compile)
        echo >>"$SLIPWAY_CCACHE/counts/misses"
        # Not the command that ccache gives, which has the arguments in another order.
        eval "$SLIPWAY_COMMAND" && exit
        status=$?
        : >"$SLIPWAY_FAILURE"
        exit "$status"
        ;;
    *)
        # From here on, the scripts that stand in for compilers run the real ones.
        export SLIPWAY_LAUNCHED=1
        is_cacheable "$@" || exec "$@"
        printf -v command '%q ' "$@"
        # The kernel's limit for one variable is 128 KiB.
        ((${#command} < 100000)) || exec "$@"
        ccache=(ccache)
        lent=$SLIPWAY_CCACHE/program
        if [[ -d $lent ]]; then ccache=("$lent/loader" --library-path "$lent" "$lent/ccache"); fi
        failure=/tmp/slipway-failed-$$
        echo >>"$SLIPWAY_CCACHE/counts/calls"
        # ccache's direct mode would not notice a new header that hides another. Time macros show when preprocessed.
        SLIPWAY_COMMAND=$command SLIPWAY_FAILURE=$failure \
            CCACHE_PREFIX=${0%/*}/slipway-compile CCACHE_PREFIX_CPP=${0%/*}/slipway-preprocess \
            CCACHE_NODIRECT=1 CCACHE_NODEPEND=1 CCACHE_CPP2=1 CCACHE_TEMPDIR=/tmp/ccache-work \
            CCACHE_SLOPPINESS=time_macros,include_file_ctime,include_file_mtime "${ccache[@]}" "$@" && exit
        status=$?
        if rm "$failure" 2>/dev/null; then exit "$status"; fi
        # The failure was ccache's own.
        echo >>"$SLIPWAY_CCACHE/counts/misses"
        exec "$@"
        ;;
esac
