# shellcheck shell=bash disable=SC2016
# Wheels for six Pythons over one C++ library: Debian's source of yaml-cpp. cibuildwheel needs PyPA's images, so the
# peer does what it would, in Slipway's images: `pip wheel` and `auditwheel repair` for each Python in turn.
# Needs micromamba and PyPI.

need podman runc mmdebstrap
pythons=(3.9 3.10 3.11 3.12 3.13 3.14)
if [ ! -d wheels/source/library ]; then
    mkdir -p wheels/source/library wheels/apt/partial
    # Debian's archive as this machine knows it, with the sources added.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Created-By: Packages' 'Origin: Debian' |
        sort -u >wheels/sources.list
    apt=(apt-get -o Dir::Etc::SourceList="$PWD/wheels/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/wheels/apt" -o Dir::Cache="$PWD/wheels/apt")
    (cd wheels && "${apt[@]}" update && "${apt[@]}" source --download-only --tar-only yaml-cpp) >&2
    tar -xf wheels/yaml-cpp_*.orig.tar.* -C wheels/source/library --strip-components=1
fi
cat >wheels/source/ext.cpp <<'END'
#include <Python.h>
#include <yaml-cpp/parser.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "ext"};
PyMODINIT_FUNC PyInit_ext() { return YAML::Parser() ? nullptr : PyModule_Create(&module); }
END
cat >wheels/source/setup.py <<'END'
import os, subprocess
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

prefix = os.environ.get("NATIVE_PREFIX", "/tmp/prefix")

class Build(build_ext):
    def run(self):
        if "NATIVE_PREFIX" not in os.environ:
            subprocess.check_call("cmake -S library -B /tmp/build -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DYAML_CPP_BUILD_TESTS=OFF"
                " -DYAML_CPP_BUILD_TOOLS=OFF -DCMAKE_INSTALL_PREFIX=/tmp/prefix && make -C /tmp/build -j$(nproc) install", shell=True)
        super().run()

setup(name="ext", version="1.0.0", py_modules=[], cmdclass={"build_ext": Build}, ext_modules=[
    Extension("ext", ["ext.cpp"], libraries=["yaml-cpp"], include_dirs=[prefix + "/include"], library_dirs=[prefix + "/lib"])])
END
cat >wheels/slipway.yaml <<END
name: ext
version: 1.0.0
source: {path: source, epoch: 1700000000}
matrix: {python: [$(IFS=, && echo "${pythons[*]}")]}
environment: {distro: debian-12, packages: [python3-pip]}  # for the peer
build:
  cmake: {folder: library, options: {BUILD_SHARED_LIBS: ON, YAML_CPP_BUILD_TESTS: OFF, YAML_CPP_BUILD_TOOLS: OFF}}
packages: {wheel: {project: ., isolation: false}}
END
cat >wheels/plain.sh <<'END'
for pair in "$@"; do
    $PODMAN_RUN -v "$PWD/wheels/source:/source:ro" -v "$PWD/out:/out" "${pair#*=}" -ec "cp -r /source /tmp/source
        python${pair%=*} -m pip wheel --no-build-isolation --no-deps /tmp/source -w /tmp/built
        PATH=/opt/slipway/tools/bin:\$PATH LD_LIBRARY_PATH=/tmp/prefix/lib auditwheel repair --plat manylinux_2_36_$(uname -m) -w /out /tmp/built/*.whl"
done
END
"$SLIPWAY" build wheels --out wheels/dist --cache-dir wheels/cache >&2
images=()
for python in "${pythons[@]}"; do images+=("$python=$(image_of wheels/dist "bookworm+packages+auditwheel+py$python")"); done
for _ in $(seq "$RUNS"); do
    rm -rf wheels/cache
    measure wheels-slipway "$SLIPWAY" build wheels --out out --cache-dir wheels/cache
    measure wheels-plain bash -e wheels/plain.sh "${images[@]}"
done
samples_heading 'Six Pythons'
samples_row 'slipway build, empty cache' wheels-slipway
samples_row 'pip wheel and auditwheel for each' wheels-plain
targets_heading 'Six Pythons'
target 'Less wall time' "$(median wall wheels-plain) / $(median wall wheels-slipway)" '>=' 3 x
