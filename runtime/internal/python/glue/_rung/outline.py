"""Reads from a file's syntax tree what it imports, and whether it defines act."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

_CATCH_IMPORTS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_ABOUT_THE_MACHINE = {"platform", "version_info", "system", "find_spec"}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.While)


class Import(NamedTuple):
    module: str  # empty in `from . import x`
    level: int  # the dots before it
    names: list[str]  # what follows `from module import`
    line: int
    optional: bool  # the file is ready for it to fail


def imports(node: ast.AST, is_main: bool, optional: bool = False) -> Iterator[Import]:
    """Yields those that may run. is_main says whether __name__ is "__main__"."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield Import(alias.name, 0, [], node.lineno, optional)
    elif isinstance(node, ast.ImportFrom):
        yield Import(node.module or "", node.level, [alias.name for alias in node.names], node.lineno, optional)
    optional = optional or _guards(node)
    for child in _statements(node, is_main):
        yield from imports(child, is_main, optional)


def top_level(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the statements that give an imported file its names. A variable in a loop is none of them."""
    for child in _statements(node, is_main=False):
        yield child
        if not isinstance(child, _SCOPES + _LOOPS):
            yield from top_level(child)


def defines(node: ast.AST, name: str) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return node.name == name
        case ast.ImportFrom():
            return any((alias.asname or alias.name) == name for alias in node.names)
        case ast.Assign():
            return any(isinstance(target, ast.Name) and target.id == name for target in node.targets)
        case ast.AnnAssign(target=ast.Name(id=target)):
            return target == name and node.value is not None
    return False


def functions(node: ast.AST, within: str = "") -> Iterator[tuple[ast.FunctionDef, str]]:
    """Yields each function, and what it is inside of, if that hides it."""
    for child in _statements(node, is_main=True):
        if isinstance(child, ast.FunctionDef):
            yield child, within
        if isinstance(child, _SCOPES):
            yield from functions(child, f"{'class' if isinstance(child, ast.ClassDef) else 'def'} {child.name}")
        elif isinstance(child, ast.If) and _known(child.test, is_main=False) is False:
            yield from functions(child, f"if {ast.unparse(child.test)}")
        else:
            yield from functions(child, within)


def _statements(node: ast.AST, is_main: bool) -> list[ast.AST]:
    if isinstance(node, ast.If) and (known := _known(node.test, is_main)) is not None:
        return list(node.body if known else node.orelse)
    parts = ("body", "handlers", "cases", "orelse", "finalbody")
    return [child for part in parts for child in getattr(node, part, ())]


def _known(test: ast.expr, is_main: bool) -> bool | None:
    """The value of a condition, if that is plain without running it."""
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.Constant(value=value):
            return bool(value)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            known = _known(operand, is_main)
            return None if known is None else not known
        case ast.BoolOp(op=ast.And(), values=values) if any(_known(value, is_main) is False for value in values):
            return False
        case (
            ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant(value="__main__")])
            | ast.Compare(left=ast.Constant(value="__main__"), ops=[ast.Eq()], comparators=[ast.Name(id="__name__")])
        ):
            return is_main
    return None


def _guards(node: ast.AST) -> bool:
    match node:
        case ast.Try() | ast.TryStar():
            return any(handler.type is None or _words(handler.type) & _CATCH_IMPORTS for handler in node.handlers)
        case ast.With():
            return any("suppress" in (words := _words(item)) and words & _CATCH_IMPORTS for item in node.items)
        case ast.If():
            words = _words(node.test)
            return bool(words & _ABOUT_THE_MACHINE) or {"os", "name"} <= words
    return False


def _words(node: ast.AST) -> set[str]:
    return {str(getattr(part, "id", getattr(part, "attr", ""))) for part in ast.walk(node)}
