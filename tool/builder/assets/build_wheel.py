"""Builds the wheel of the PEP 517 project in the current folder: build_wheel.py OUT ISOLATE [NAME=VALUE...]

pip and build would do this in folders with random names, which compilers write into their output.
It runs on every Python that wheels are built for, from 3.6 on.
"""

import importlib
import json
import os
import subprocess
import sys
from typing import Any, Dict, List

SETUPTOOLS = {"requires": ["setuptools>=40.8.0", "wheel"], "build-backend": "setuptools.build_meta:__legacy__"}


def toml_reader() -> Any:
    for name in ("tomllib", "tomli", "pip._vendor.tomli", "setuptools._vendor.tomli", "pip._vendor.toml"):
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    sys.exit("This Python cannot read pyproject.toml: add tomli or pip to 'environment.packages'.")


def build_system() -> Dict[str, Any]:
    if os.path.exists("pyproject.toml"):
        with open("pyproject.toml", encoding="utf-8") as file:
            return {**SETUPTOOLS, **toml_reader().loads(file.read()).get("build-system", {})}
    if not os.path.exists("setup.py"):
        sys.exit("There is no pyproject.toml or setup.py here: name the project's folder in 'packages.wheel.project'.")
    return SETUPTOOLS


def install(requirements: List[str]) -> None:
    if requirements:
        pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--"]
        if subprocess.call(pip + list(requirements)) != 0:
            sys.exit("The build requirements could not be installed. Without an index, set 'isolation: false'.")


def hook(name: str, *arguments: str) -> List[str]:
    return [sys.executable, os.path.abspath(__file__), name, *arguments]


def load_backend(system: Dict[str, Any]) -> Any:
    sys.path[:1] = [os.path.abspath(folder) for folder in system.get("backend-path", [])]
    module, _, attributes = system["build-backend"].partition(":")
    try:
        backend = importlib.import_module(module)
    except ImportError as error:
        sys.exit(f"The build backend is missing ({error}): add it to 'environment.packages' or set 'isolation: true'.")
    for attribute in attributes.split(".") if attributes else []:
        backend = getattr(backend, attribute)
    return backend


def main(first: str, second: str, *pairs: str) -> None:
    if first == "--system":
        print(json.dumps(build_system()))
        return
    # Apart, because setuptools does not load in a process that has imported pip.
    reading = subprocess.run(hook("--system", ""), stdout=subprocess.PIPE, check=False)
    if reading.returncode != 0:
        sys.exit(reading.returncode)
    system = json.loads(reading.stdout)
    settings = dict(pair.split("=", 1) for pair in pairs) or None
    # Each hook gets a process of its own, as PEP 517 asks.
    if first == "--requires":
        ask: Any = getattr(load_backend(system), "get_requires_for_build_wheel", lambda _: [])
        install(ask(settings))
        return
    if second == "true":
        install(system["requires"])
        subprocess.run(hook("--requires", "", *pairs), check=True)
        importlib.invalidate_caches()
    load_backend(system).build_wheel(first, settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
