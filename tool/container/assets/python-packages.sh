# shellcheck shell=bash
# Installs Python packages into the venv VIRTUAL_ENV.

run_pip() {
    local cache=--no-cache-dir
    # Only downloads are kept. A wheel that pip has built may not build on a clean machine.
    if [[ -n ${SLIPWAY_DOWNLOADS-} ]]; then
        mkdir -p "$SLIPWAY_DOWNLOADS"/pip/{http,http-v2} "$HOME/pip-cache"
        ln -sf "$SLIPWAY_DOWNLOADS"/pip/{http,http-v2} "$HOME/pip-cache"
        cache=--cache-dir=$HOME/pip-cache
    fi
    "$VIRTUAL_ENV/bin/python" -m pip --disable-pip-version-check "$cache" "$@"
}

# Prints the path of uv. Fails if there is none, or if pip has a setting that uv would not follow.
find_uv() {
    local name
    for name in "${!PIP_@}"; do
        [[ $name =~ ^PIP_(INDEX_URL|EXTRA_INDEX_URL|CERT|DEFAULT_TIMEOUT|RETRIES|DISABLE_PIP_VERSION_CHECK|CONSTRAINT|BUILD_CONSTRAINT)$ ]] || return
    done
    for name in /etc/pip.conf /etc/xdg/pip/pip.conf "$HOME"/{.pip,.config/pip}/pip.conf; do [[ ! -e $name ]] || return; done
    type -P uv || type -P /opt/slipway/tools/bin/uv
}

# Takes the arguments of `pip install`, and chooses among indexes as pip does.
install_with_uv() (
    local uv cache=(--no-cache)
    uv=$(find_uv) || return
    if [[ -n ${PIP_INDEX_URL-} ]]; then export UV_INDEX_URL=$PIP_INDEX_URL; fi
    if [[ -n ${PIP_EXTRA_INDEX_URL-} ]]; then export UV_EXTRA_INDEX_URL=$PIP_EXTRA_INDEX_URL; fi
    if [[ -n ${PIP_CONSTRAINT-} ]]; then export UV_CONSTRAINT=$PIP_CONSTRAINT; fi
    # It also keeps the wheels that it builds, so each image has its own folder.
    if [[ -n ${SLIPWAY_DOWNLOADS-} ]]; then cache=(--cache-dir "$SLIPWAY_DOWNLOADS/uv/$SLIPWAY_IMAGE"); fi
    "$uv" pip install --no-config --no-sources --no-progress --python "$VIRTUAL_ENV/bin/python" "${cache[@]}" \
        --index-strategy unsafe-best-match --link-mode copy "$@" && return
    echo "uv could not install them, so pip tries."
    return 1
)

# For a venv that has pip.
install_requirements() { install_with_uv "$@" || run_pip install --no-compile "$@"; }

# PYTHON ARGUMENT...: for a venv that has nothing but what is asked for. pip is lent from another.
install_build_requirements() {
    local lender=$HOME/pip-venv fresh=()
    if [[ ! -e $lender ]] && install_with_uv "${@:2}"; then return; fi
    if [[ ! -e $lender ]]; then
        "$1" -m venv "$lender"
        mkdir "$lender/only"
        mv "$lender"/lib/python*/site-packages/pip "$lender/only"
        # The pip of Debian 11 keeps its libraries there, and would take its own setuptools for an installed one.
        if [[ -d $lender/share ]]; then cp -R "$lender/share" "$VIRTUAL_ENV" && fresh=(--ignore-installed); fi
    fi
    PYTHONPATH=$lender/only run_pip install --no-compile "${fresh[@]}" "${@:2}"
}
