"""Plays one seat of a match."""

import importlib.machinery
import importlib.util
import io
import json
import marshal
import os
import random
import sys
from types import ModuleType
from typing import Any, NoReturn

import numpy.random

from _rung import action, admit, failure, host, overrun, shadow


class NoInput(io.TextIOBase):
    """Standard input, for a bot whose views are read for it."""

    def read(self, size: int | None = -1) -> NoReturn:
        raise RuntimeError(
            "a bot that defines act(view) cannot read input, since each view is given to act; "
            'put code for your own tests under `if __name__ == "__main__":`'
        )

    readline = read  # type: ignore[assignment]
    buffer = property(lambda self: self)


def play(arguments: list[str]) -> NoReturn:
    with open(admit.PLAN, "rb") as file:
        plan = admit.Plan(*marshal.load(file))
    random.seed()
    numpy.random.seed()
    sys.argv = [plan.main, *arguments]
    sys.path.append("/")
    shadow.install(plan.shadows)
    _open_streams(plan.act_line > 0)
    host.log(plan.notes)

    place = f"{plan.main}:{max(plan.act_line, 1)}"
    try:
        module = _run_main(plan)
        if plan.act_line == 0:
            _exit(0)
        if not callable(act := getattr(module, "act", None)):
            raise TypeError(f"act must be a function, as in `def act(view):`, but it is {act!r}")
    except BaseException as error:
        _end(error, place)

    # The loop is here, and not in a function, to leave the bot its depth of recursion.
    views, actions, parse = open(0, "rb", closefd=False), open(1, "wb", 0, closefd=False), json.loads
    for view in views:
        overrun.count = 0
        try:
            actions.write(action.encode(act(parse(view.decode()))))
            host.flush()
            continue
        except SystemExit as error:
            _end(error, place)
        except BaseException as error:
            failure.report(error, place)
        failure.recover()
    _exit(0)


def _open_streams(has_act: bool) -> None:
    """Nothing that a bot prints waits in a buffer while it waits for a view."""
    streams: dict[str, Any] = {"stderr": open(2, "w", 1, "utf-8", "backslashreplace", closefd=False)}
    if has_act:
        streams.update(stdin=NoInput(), stdout=streams["stderr"])
    else:
        streams["stdin"] = open(0, encoding="utf-8", closefd=False)
        streams["stdout"] = io.TextIOWrapper(open(1, "wb", 0, closefd=False), "utf-8", write_through=True)
    for name, stream in streams.items():
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _run_main(plan: admit.Plan) -> ModuleType:
    """A bot with act is imported, so that its own tests do not run."""
    name = shadow.name_of_main(plan.main, plan.shadows) if plan.act_line else "__main__"
    loader = importlib.machinery.SourceFileLoader(name, "/" + plan.main)
    module = importlib.util.module_from_spec(shadow.spec(loader))
    sys.modules[name] = sys.modules["__main__"] = module  # A pickle may know its classes by either name.
    exec(loader.get_code(name) or "", vars(module))
    return module


def _end(error: BaseException, place: str) -> NoReturn:
    failure.report(error, place)
    if not isinstance(error, SystemExit):
        _exit(1)
    _exit(error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None))


def _exit(status: int) -> NoReturn:
    host.flush()
    os._exit(status)
