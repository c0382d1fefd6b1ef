"""What lies outside the interpreter: the files, the log, and the import module `rung`."""

import os
import sys

import _host

LIBRARY = "/usr/local/lib/"
GLUE = LIBRARY + "glue/"
FUEL_PER_SECOND = 2_000_000_000


def call(name: bytes, argument: bytes = b"") -> int:
    """Calls a function of the import module, through door.go."""
    return int.from_bytes(_host.call(name + b" " + argument), "little", signed=True)


def own_name(path: str) -> str:
    """The name of one of the bot's files, which are at the root, or "" for any other."""
    return path[1:] if path.startswith("/") and not path.startswith(LIBRARY) else ""


def log(text: str) -> None:
    flush()
    os.write(2, text.encode(errors="backslashreplace"))


def flush() -> None:
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except Exception:
            pass  # The bot has closed or replaced it.
