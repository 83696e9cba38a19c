# shellcheck shell=bash

# VERSION: puts pythonVERSION on PATH, from conda-forge unless the image has it.
provide_python() {
    local prefix=/opt/slipway/python$1 micromamba=/run/slipway/micromamba
    if "python$1" -c 'import ensurepip' 2>/dev/null; then return; fi
    if [[ ! -x $micromamba ]]; then
        echo "Neither the distro nor the image has Python $1, and micromamba is not on the host's PATH." >&2
        echo "Install micromamba to take it from conda-forge, or choose a version that the distro has." >&2
        return 1
    fi
    if ! MAMBA_ROOT_PREFIX=/tmp/mamba "$micromamba" create --yes --no-rc --always-copy --prefix "$prefix" \
        --override-channels --channel conda-forge "python=$1" pip setuptools wheel; then
        echo "Neither the distro, the image nor conda-forge can supply Python $1." >&2
        return 1
    fi
    rm -rf /tmp/mamba
    # Its build settings would put its own folder in every extension's RPATH, and use its own linker.
    sed -i -E "s#-Wl,-rpath(-link)?[,=]$prefix/lib##g; s#-B ?$prefix/(share/python_)?compiler_compat##g" \
        "$prefix/lib/python$1"/_sysconfigdata*.py
    mkdir -p /usr/local/bin
    printf '#!/bin/sh\nexec %s "$@"\n' "$prefix/bin/python$1" >"/usr/local/bin/python$1"
    chmod 755 "/usr/local/bin/python$1"
}
