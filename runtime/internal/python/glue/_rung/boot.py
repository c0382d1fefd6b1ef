"""Prepares the interpreter once. Every seat starts from the memory that this leaves."""

import gc
import importlib
import os
import sys

from _rung import action, admit, failure, host, mend, overrun, seat

# A bot imports these for nothing. Any other module is read from the library, for some fuel.
READY = """
    argparse array base64 bisect collections collections.abc contextlib copy csv dataclasses datetime enum
    encodings.ascii encodings.latin_1 encodings.utf_8_sig fractions functools gzip hashlib heapq io itertools json
    logging math numpy numpy.linalg numpy.random numpy.typing operator pathlib pickle pprint queue random re rung
    statistics string struct textwrap time traceback typing warnings zipfile zlib __future__
""".split()


def run(arguments: list[str], _environment: dict[str, str]) -> int:
    """Takes the place of the build's command line. Only a seat is given a plan."""
    if os.path.exists(admit.PLAN):
        seat.play(arguments[1:])
    admit.main(arguments[1])
    os._exit(0)


def rehearse() -> None:
    """Has the library load now what it loads on first use, so that no turn pays for it."""
    import dataclasses

    @dataclasses.dataclass(order=True, frozen=True)
    class Cell:
        row: int

    try:
        action.encode(Cell(1).rows)  # type: ignore[attr-defined]
    except AttributeError as error:
        failure.rehearse(error)


def prepare() -> None:
    for name in READY:
        importlib.import_module(name)
    rehearse()
    mend.install()
    overrun.install()
    sys.modules["_reactor"].run = run  # type: ignore[attr-defined]
    sys.path.remove(host.GLUE)
    sys.pycache_prefix = f"{host.LIBRARY}compiled"
    # The collector would write to every object, and so copy every page for each seat.
    gc.collect()
    gc.freeze()
