"""Checks and compiles the files that a bot imports, without running any of them."""

import ast
import base64
import importlib
import importlib.util
import io
import json
import marshal
import os
import re
import sys
import warnings
from collections import deque
from typing import NamedTuple

from _rung import host, outline, shadow

PLAN = f"{host.LIBRARY}plan"

_UNCHECKED_PYC = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
_READS_INPUT = re.compile(rb"\binput\b|stdin|fileinput|(open|read)\(\s*0\b")
_CHANGES_PATH = re.compile(rb"\bsys\.path\b|\baddsitedir\b|\bfrom sys import .*\bpath\b")
_MEANT_AS_ACT = {"act", "atc", "acts", "action", "agent", "bot", "move", "play", "step", "turn", "get_action"}


class Plan(NamedTuple):
    """What a seat needs to know of its bot."""

    main: str
    act_line: int  # 0 for a bot that reads lines
    shadows: dict[str, str]
    notes: str  # for the log


class Refusal(Exception):
    """Has a code and a detail."""


class Source(NamedTuple):
    text: bytes
    tree: ast.Module
    compiled: bytes


def main(file: str) -> None:
    """Writes the answer that sandbox/python.go reads."""
    sys.stdin, sys.stdout = io.StringIO(), sys.stderr  # Importing a module of the library may use them.
    warnings.simplefilter("ignore")
    try:
        files = {path.removeprefix(host.LIBRARY): data for path, data in Bot(file).compile().items()}
        answer: dict[str, object] = {"files": {name: base64.b64encode(data).decode() for name, data in files.items()}}
    except Refusal as refusal:
        answer = {"code": refusal.args[0], "detail": refusal.args[1]}
    with open(1, "w", closefd=False) as output:
        json.dump(answer, output)


class Bot:
    def __init__(self, main: str) -> None:
        self.main = main
        self.files, self.folders = _list_files()
        self.sources: dict[str, Source] = {}
        self.shadows = self._shadows()
        self.missing: list[tuple[str, outline.Import]] = []
        self.roots = [""]  # the folders that imports search

    def compile(self) -> dict[str, bytes]:
        """Returns the files that the bot's seats get, by their paths."""
        act_line = self._act_line(self.main, set())
        self._follow_imports(is_main=not act_line)
        if self.missing and self._mentions(_CHANGES_PATH):
            self.roots += sorted(folder + "/" for folder in self.folders)
            self._follow_imports(is_main=not act_line)
        if self.missing:
            raise Refusal("IMPORT_MISSING", self._explain(*self.missing[0]))

        plan = Plan(self.main, act_line, self.shadows, "".join(self._notes(act_line)))
        files = {importlib.util.cache_from_source("/" + f): s.compiled for f, s in self.sources.items()}
        return files | {PLAN: marshal.dumps(tuple(plan))}

    def _source(self, file: str) -> Source:
        if file not in self.sources:
            self.sources[file] = _read(file)
        return self.sources[file]

    def _shadows(self) -> dict[str, str]:
        names = sorted({file.partition("/")[0].removesuffix(".py") for file in self.files})
        clashing = [name for name in names if _in_library(name) and not shadow.is_fixed(name)]
        return {name: file for name in clashing if (file := self._file_at(name))}

    def _mentions(self, pattern: re.Pattern[bytes]) -> bool:
        return any(pattern.search(source.text) for source in self.sources.values())

    def _file_at(self, path: str) -> str | None:
        return next((file for file in (f"{path}/__init__.py", f"{path}.py") if file in self.files), None)

    def _act_line(self, file: str, seen: set[str]) -> int:
        seen.add(file)
        line = 0
        for node in outline.top_level(self._source(file).tree):
            if outline.defines(node, "act") or self._brings_act(file, node, seen):
                line = getattr(node, "lineno", 1)
        return line

    def _brings_act(self, file: str, node: ast.AST, seen: set[str]) -> bool:
        if not isinstance(node, ast.ImportFrom) or node.names[0].name != "*":
            return False
        files = self._resolve(file, next(outline.imports(node, is_main=False))) or []
        return any(other not in seen and self._act_line(other, seen) for other in files[-1:])

    def _follow_imports(self, is_main: bool) -> None:
        self.missing = []
        pending = deque([(self.main, False)])
        seen = set(pending)
        while pending:
            file, optional = pending.popleft()
            for wanted in outline.imports(self._source(file).tree, is_main and file == self.main, optional):
                files = self._resolve(file, wanted)
                if files is None and not wanted.optional:
                    self.missing.append((file, wanted))
                for reached in ((other, wanted.optional) for other in files or ()):
                    if reached not in seen:
                        seen.add(reached)
                        pending.append(reached)

    def _resolve(self, importer: str, wanted: outline.Import) -> list[str] | None:
        """Returns the bot's own files that an import runs, or None if it fails."""
        parts = wanted.module.split(".") if wanted.module else []
        if wanted.level:
            package = importer.split("/")[: -wanted.level]
            return self._own("", package + parts, wanted.names) if package else None
        if (file := self.shadows.get(parts[0])) and shadow.wants_own(importer, file):
            return self._own("", parts, wanted.names)
        if _in_library(parts[0]):
            return [] if wanted.optional or _can_import(wanted.module) else None
        found = (self._own(root, parts, wanted.names) for root in self.roots)
        return next((files for files in found if files is not None), None)

    def _own(self, root: str, parts: list[str], names: list[str]) -> list[str] | None:
        paths = [root + "/".join(parts[: n + 1]) for n in range(len(parts))]
        if not all(self._file_at(path) or path in self.folders for path in paths):
            return None
        return [file for path in paths + [f"{paths[-1]}/{name}" for name in names] if (file := self._file_at(path))]

    def _explain(self, file: str, wanted: outline.Import) -> str:
        name = "." * wanted.level + wanted.module
        start = f"{file}:{wanted.line}: there is no module {name!r}"
        if wanted.level > file.count("/"):
            return f"{start}, since dots work only inside a package; write the import without them"
        last = name.rpartition(".")[2].lower()
        for other in sorted(self.files):
            if other.lower().rpartition("/")[2] == last + ".py" and other != file:
                return f"{start}; to import {other}, write `import {other[:-3].replace('/', '.')}`"
        if name.partition(".")[0] in sys.stdlib_module_names:
            start += " in the sandbox"
        library = "the standard library of Python {}.{}".format(*sys.version_info)
        return f"{start}; a bot can import its own files, rung, {_packages()} and {library}"

    def _notes(self, act_line: int) -> list[str]:
        notes = [
            f"note: `import {name}` gives your {file}, not the library's {name}\n"
            for name, file in self.shadows.items()
            if file in self.sources and file != self.main
        ]
        if act_line:
            return notes
        hint = self._near_act()
        if not self._mentions(_READS_INPUT):
            advice = hint or "add `def act(view):`, which returns the action"
            raise Refusal("PROGRAM_INVALID", f"{self.main} has no function act(view), and reads no input; {advice}")
        if hint:
            notes.append(f"note: {self.main} has no function act(view), so it must read each view itself; {hint}\n")
        return notes

    def _near_act(self) -> str:
        """Says how to mend a function that looks meant as act."""
        found = list(outline.functions(self._source(self.main).tree))
        for function, within in found:
            if function.name == "act" and within:
                return f"the act on line {function.lineno} is inside `{within}`, and must be at the left margin"
        if self._mentions(_READS_INPUT):
            found = [(function, within) for function, within in found if function.name.lower() in ("act", "atc")]
        candidates = [function for function, within in found if not within]
        likely = [function for function in candidates if function.name.lower().strip("_") in _MEANT_AS_ACT]
        for function in (likely or [function for function in candidates if len(function.args.args) == 1])[-1:]:
            return f"if {function.name} on line {function.lineno} chooses the action, rename it to act"
        return ""


def _list_files() -> tuple[set[str], set[str]]:
    files: set[str] = set()
    folders: set[str] = set()
    for folder, inner, names in os.walk("."):
        files.update(f"{folder}/{name}"[2:] for name in names if name.endswith(".py"))
        folders.update(f"{folder}/{name}"[2:] for name in inner)
    return files, folders


def _read(file: str) -> Source:
    with open(file, "rb") as opened:
        text = opened.read()
    try:
        if text.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise Refusal("SYNTAX_ERROR", f"{file}:1: the file is saved as UTF-16; save it as UTF-8")
        code = compile(text, "/" + file, "exec", dont_inherit=True)
        # A table of numbers would cost far more as a tree, and tells nothing.
        tree = ast.parse(text if re.search(rb"import|def|act", text) else b"")
    except SyntaxError as error:
        raise Refusal("SYNTAX_ERROR", f"{file}:{error.lineno or 1}: {_cause(error)}") from None
    except (MemoryError, RecursionError, ValueError):
        detail = f"{file} is too large or too deeply nested to compile; keep a big table in a data file"
        raise Refusal("PROGRAM_INVALID", detail) from None
    return Source(text, tree, _UNCHECKED_PYC + marshal.dumps(code))


def _cause(error: SyntaxError) -> str:
    if "utf-8" in error.msg.lower():
        return "the file is not UTF-8; save it as UTF-8"
    line = (error.text or "").strip()
    return error.msg + (line and f": {line:.100}")


def _in_library(name: str) -> bool:
    return name in sys.modules or name.isidentifier() and importlib.util.find_spec(name) is not None


def _can_import(name: str) -> bool:
    """Some of the library's modules are there, but need what the sandbox lacks."""
    if "__main__" in name.split(".")[1:]:
        return False  # It is a command, and unittest's would run the bot's own files here.
    try:
        importlib.import_module(name)
    except BaseException:
        return False
    return True


def _packages() -> str:
    import importlib.metadata

    return ", ".join(sorted(f"{package.name} {package.version}" for package in importlib.metadata.distributions()))
