#pragma once

#include "harness/project.hpp"

namespace slipway::test {

// Its build changes its source in every way, and each check then spoils all that it can see.
struct UntidyProject : Project {
    UntidyProject()
        : Project{R"yaml(
name: untidy
version: 1.0.0
inputs: {round: 1}
source: {path: source, epoch: 1700000000}
matrix: {check: [one, two]}
environment: {distro: debian-12}
build:
  run: |
    echo more >>edited; chmod 755 chmodded; rm removed; ln -sfn edited link
    rm -r emptied; mkdir emptied; touch emptied/new
    rm -r was-folder was-file; touch was-folder; mkdir was-file; mv moved elsewhere
    mkdir -p "$DESTDIR$PREFIX"
    find . -mindepth 1 -printf '%p %y %m %l\n' | sort | tee "$BUILD_DIR/list" >"$DESTDIR$PREFIX/list"
    cp edited "$DESTDIR$PREFIX"
checks:
  - run: |
      # round ${{ inputs.round }} of ${{ matrix.check }}
      find . -mindepth 1 -printf '%p %y %m %l\n' | sort | diff - "$BUILD_DIR/list"
      cmp edited "$DESTDIR$PREFIX/edited"
      echo spoilt | tee -a untouched edited "$BUILD_DIR/list" "$DESTDIR$PREFIX/edited"
packages: {stgz: {}, archive: {file: untidy.tar.gz}}
verify: [{run: '! grep spoilt "$PREFIX/edited"'}]
)yaml"} {
        shell(
            "mkdir -p source/{emptied,was-folder,moved}; cd source; ln -s untouched link\n"
            "for file in untouched edited chmodded removed was-file {emptied,was-folder,moved}/old; do echo $file "
            ">$file; done");
    }
};

}  // namespace slipway::test
