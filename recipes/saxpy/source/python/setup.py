"""Builds the extension against the native library, and ships that library beside it."""

import glob
import os
import shutil

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithLibrary(build_ext):
    def run(self) -> None:
        super().run()
        library = glob.glob(os.path.join(os.environ["NATIVE_PREFIX"], "lib*", "libsaxpy.so.1"))[0]
        shutil.copy(library, os.path.join(self.build_lib, "saxpy"))


setup(
    packages=["saxpy"],
    ext_modules=[Extension("saxpy._native", ["native.cpp"], libraries=["saxpy"], runtime_library_dirs=["$ORIGIN"])],
    cmdclass={"build_ext": BuildWithLibrary},
)
