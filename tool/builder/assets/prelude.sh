# shellcheck shell=bash disable=SC2154,SC2016
# Runs before each script of a build, with `workspace` and `on_host` set.

# The source may belong to another user than the one who builds it.
printf '[safe]\n\tdirectory = *\n' >"$HOME/.gitconfig"

# With `packager: project` it is the project's choice, which is known once that is configured.
if [[ -z $PREFIX && -f $BUILD_DIR/CMakeCache.txt ]]; then
    PREFIX=$(sed -n 's/^CMAKE_INSTALL_PREFIX:[A-Z]*=//p' "$BUILD_DIR/CMakeCache.txt")
fi

wrappers=$workspace/home/compilers
[[ -d $wrappers ]] || mkdir -p "$wrappers"

# On the host the workspace's path differs from run to run, so compilers are told to write the one that containers use.
# Wrappers do that without taking CFLAGS away from the project.
map_paths_of_compilers() {
    local compiler written=()
    for compiler in cc c++ gcc g++ clang clang++ hipcc amdclang amdclang++ gfortran \
        "$HOSTTYPE"-{linux-gnu,conda-linux-gnu}-{gcc,g++,cc,c++} "${CC:-cc}" "${CXX:-c++}"; do
        if [[ $compiler == */* ]] || ! hash "$compiler" 2>/dev/null; then continue; fi
        printf '#!/usr/bin/env bash\nours=%q\nPATH=${PATH//"$ours:"/} exec %q %q "$@"\n' "$wrappers" \
            "${BASH_CMDS[$compiler]}" "-ffile-prefix-map=$workspace=/slipway" >"$wrappers/$compiler"
        written+=("$wrappers/$compiler")
    done
    if ((${#written[@]})); then chmod +x "${written[@]}"; fi
    export PATH=$wrappers:$PATH
}

# What is mounted may be the user's own files.
is_mounted() {
    local point
    while read -r _ point _; do
        printf -v point %b "${point//\\/\\0}"
        if [[ $point != / && $1/ == "$point"/* ]]; then return; fi
    done </proc/self/mounts
    return 1
}

# Each compiler of this container is replaced by a script that calls the launcher. A wrapper on PATH would not do: builds
# look for the rest of a toolchain beside `which gcc`. hipcc is left alone, since it calls clang.
send_compilers_to_launcher() {
    local folder folders file found=() magic digest
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}" "${ROCM_PATH:-/opt/rocm}"/{,lib/}llvm/bin; do
        for file in "$folder"/{,*-}{cc,c++,gcc,g++,clang,clang++}{,-[0-9]*}; do
            if [[ -x $file ]]; then found+=("$file"); fi
        done
    done
    while read -r file; do
        [[ ${file##*/} =~ (^|-)(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[0-9.]+)?$ && -f $file ]] || continue
        LC_ALL=C read -rN4 magic <"$file" || continue
        if [[ $magic != $'\177ELF' ]] || is_mounted "$file"; then continue; fi
        # ccache tells compilers apart by the text of this script.
        digest=$(sha1sum <"$file")
        mv "$file" "$file.slipway-launched"
        printf '#!%s\n# %s\n[[ -n ${SLIPWAY_LAUNCHED-} || ! -x %q ]] || exec %q "$0" "$@"\nexec -a "$0" %q "$@"\n' "$BASH" \
            "$digest" "$wrappers/slipway-launch" "$wrappers/slipway-launch" "$file.slipway-launched" >"$file"
        chmod 755 "$file"
    done < <(readlink -f -- "${found[@]}" "${CC:-/}" "${CXX:-/}" | sort -u)
}

if [[ $on_host == true ]]; then
    map_paths_of_compilers
elif [[ -n ${SLIPWAY_CCACHE-} ]]; then
    [[ -L $wrappers/slipway-compile ]] || ln -s slipway-launch "$wrappers/slipway-compile"
    send_compilers_to_launcher
fi
