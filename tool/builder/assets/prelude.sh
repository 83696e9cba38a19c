# shellcheck shell=bash disable=SC2154
# Runs before each script of a build, with `workspace` and `on_host` set.

# The source may belong to another user than the one who builds it.
printf '[safe]\n\tdirectory = *\n' >"$HOME/.gitconfig"

if [[ $on_host == true ]]; then
    # Here the workspace's path differs from run to run, so compilers are told to write the one that containers use.
    # Wrappers do this without taking CFLAGS away from the project.
    mkdir -p "$HOME/compilers"
    for compiler in cc c++ gcc g++ clang clang++ hipcc gfortran "${CC:-cc}" "${CXX:-c++}"; do
        if [[ $compiler == */* ]] || ! real=$(command -v "$compiler"); then continue; fi
        printf '#!/usr/bin/env bash\nPATH=%q exec %q %q "$@"\n' "$PATH" "$real" "-ffile-prefix-map=$workspace=/slipway" \
            >"$HOME/compilers/$compiler"
        chmod +x "$HOME/compilers/$compiler"
    done
    export PATH=$HOME/compilers:$PATH
elif command -v ccache >/dev/null; then
    export PATH=/usr/lib/ccache:/usr/lib64/ccache:$PATH CMAKE_HIP_COMPILER_LAUNCHER=ccache
fi
