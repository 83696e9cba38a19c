"""Calls one hook of the PEP 517 backend of the project in the current folder: call_backend.py REQUEST HOOK RESULT

pip and build would do this in folders with random names, which compilers write into their output.
It runs on every Python that wheels are built for, from 3.6 on.
"""

import gc
import importlib
import json
import os
import sys
from typing import Any, Dict


def load_backend(request: Dict[str, Any]) -> Any:
    sys.path[:1] = [os.path.abspath(folder) for folder in request["backend-path"]]
    module, _, attributes = request["backend"].partition(":")
    try:
        backend = importlib.import_module(module)
    except ImportError as error:
        sys.exit(f"The build backend cannot be loaded ({error}): {request['hint']}.")
    for attribute in attributes.split(".") if attributes else []:
        backend = getattr(backend, attribute)
    return backend


def main(request_file: str, hook: str, result: str) -> None:
    # Importing a backend makes many objects and little garbage.
    gc.set_threshold(200000)
    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    backend = load_backend(request)
    settings = request["settings"] or None
    if hook.startswith("build_"):
        getattr(backend, hook)(result, settings)
        return
    requirements = getattr(backend, hook)(settings) if hasattr(backend, hook) else []
    with open(result, "w", encoding="utf-8") as file:
        file.writelines(f"{requirement}\n" for requirement in requirements)


if __name__ == "__main__":
    main(*sys.argv[1:])
