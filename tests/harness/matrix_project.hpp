#pragma once

#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {

// Eight cells in four groups: the cells of one tone share a build. It runs on the host, unless `distro` is set.
struct MatrixProject : Project {
    explicit MatrixProject(const std::string& more = {})
        : Project{R"yaml(
name: tone
version: 1.0.0
inputs: {extra: ':', distro: ''}
source: {path: .}
matrix: {tone: [a, b, c, d], test: [one, two]}
environment: {distro: '${{ inputs.distro }}'}
build:
  env: {EXTRA: '${{ inputs.extra }}', TONE: '${{ matrix.tone }}'}
  run: |
    eval "$EXTRA"
    install -D program "$DESTDIR$PREFIX/bin/tone" && echo "echo $TONE" >>"$DESTDIR$PREFIX/bin/tone"
checks: [{name: docs, once: true, run: 'echo hi >.page', keep: .page}]
packages: {label: '${{ matrix.tone }}', stgz: {}, archive: {file: '${{ matrix.tone }}.tar.gz'}}
verify: [{run: 'test "$(tone)" = ${{ matrix.tone }} # ${{ matrix.test }}'}]
)yaml" + more} {
        write("program", "#!/bin/sh\n");
        git_shell(path(), "git init -q; echo '.cache' >.gitignore; commit");
    }

    [[nodiscard]] std::string checksums(const std::string& folder) const {
        return read_file(*this / folder / "SHA256SUMS");
    }
};

}  // namespace slipway::test
