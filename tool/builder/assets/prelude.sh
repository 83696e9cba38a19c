# shellcheck shell=bash disable=SC2154
# Runs before each script of a build, with `workspace`, `on_host` and `wraps_compilers` set.

# The source may belong to another user than the one who builds it.
printf '[safe]\n\tdirectory = *\n' >"$HOME/.gitconfig"

# On the host the workspace's path differs from run to run, so compilers are told to write the one that containers use.
# In a container they go through the launcher. Wrappers do both without taking CFLAGS away from the project. They are
# there even if they are not on PATH, since the Makefiles of a finished build may name them.
wrappers=$workspace/home/compilers
mkdir -p "$wrappers"
for compiler in cc c++ gcc g++ clang clang++ hipcc amdclang amdclang++ gfortran "$HOSTTYPE"-{linux-gnu,conda-linux-gnu}-{gcc,g++,cc,c++} \
    "${CC:-cc}" "${CXX:-c++}"; do
    if [[ $compiler == */* ]] || ! hash "$compiler" 2>/dev/null; then continue; fi
    call=("$wrappers/slipway-launch" "${BASH_CMDS[$compiler]}")
    if [[ $on_host == true ]]; then call=("${BASH_CMDS[$compiler]}" "-ffile-prefix-map=$workspace=/slipway"); fi
    # shellcheck disable=SC2016
    printf '#!/usr/bin/env bash\nours=%q\nPATH=${PATH//"$ours:"/} exec %q %q "$@"\n' "$wrappers" "${call[@]}" >"$wrappers/$compiler"
    written+=("$wrappers/$compiler")
done
if ((${#written[@]})); then chmod +x "${written[@]}"; fi
for name in slipway-preprocess slipway-compile; do
    [[ $on_host == true || -L $wrappers/$name ]] || ln -s slipway-launch "$wrappers/$name"
done
if [[ $wraps_compilers == true ]]; then export PATH=$wrappers:$PATH; fi
