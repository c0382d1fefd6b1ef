"""Lets a bot have a module named like one of the library's, such as queue.py.

The bot's files get the bot's module, as they do in any Python. The library goes on
getting its own, so the bot's is kept in sys.modules under another name.
"""

import builtins
import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

from _rung import host

_PREFIX = "own:"


def is_fixed(name: str) -> bool:
    """Whether no file can take the place of a module."""
    frozen = importlib.machinery.FrozenImporter.find_spec(name) is not None
    return frozen or name in sys.builtin_module_names or name in ("rung", "_rung", "encodings")


def spec(loader: importlib.machinery.SourceFileLoader) -> importlib.machinery.ModuleSpec:
    found = importlib.util.spec_from_file_location(loader.name, loader.path, loader=loader)
    assert found is not None
    return found


def name_of_main(main: str, shadows: dict[str, str]) -> str:
    name = os.path.splitext(main)[0].replace(".", "_")
    return _PREFIX + name if name in shadows or name in sys.modules or is_fixed(name) else name


class _Finder:
    def __init__(self, shadows: dict[str, str]) -> None:
        self.shadows = shadows

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name.startswith(_PREFIX) and (file := self.shadows.get(name.removeprefix(_PREFIX))):
            return spec(importlib.machinery.SourceFileLoader(name, "/" + file))
        return None


def install(shadows: dict[str, str]) -> None:
    """shadows has the file of each such module."""
    if not shadows:
        return
    plain_import = builtins.__import__

    def choose(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        file = shadows.get(name.partition(".")[0]) if level == 0 else None
        if file and globals and wants_own(host.own_name(str(globals.get("__file__"))), file):
            name = _PREFIX + name
        return plain_import(name, globals, locals, fromlist, level)

    sys.meta_path.insert(0, _Finder(shadows))
    builtins.__import__ = choose


def wants_own(importer: str, file: str) -> bool:
    """A module that imports its own name gets the library's. A package gets itself."""
    return bool(importer) and (importer != file or "/" in file)
