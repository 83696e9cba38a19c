# shellcheck shell=bash disable=SC2154
# Runs before each script of a build, with `workspace` and `on_host` set.

# The source may belong to another user than the one who builds it.
printf '[safe]\n\tdirectory = *\n' >"$HOME/.gitconfig"

# On the host the workspace's path differs from run to run, so compilers are told to write the one that containers use.
# In a container they go through ccache, if it is there. Wrappers do both without taking CFLAGS away from the project.
if [[ $on_host == true ]] || command -v ccache >/dev/null; then
    mkdir -p "$HOME/compilers"
    for compiler in cc c++ gcc g++ clang clang++ hipcc gfortran "${CC:-cc}" "${CXX:-c++}"; do
        if [[ $compiler == */* ]] || ! real=$(command -v "$compiler"); then continue; fi
        call=(ccache "$real")
        if [[ $on_host == true ]]; then call=("$real" "-ffile-prefix-map=$workspace=/slipway"); fi
        printf '#!/usr/bin/env bash\nPATH=%q exec %q %q "$@"\n' "$PATH" "${call[@]}" >"$HOME/compilers/$compiler"
        chmod +x "$HOME/compilers/$compiler"
    done
    export PATH=$HOME/compilers:$PATH
fi
