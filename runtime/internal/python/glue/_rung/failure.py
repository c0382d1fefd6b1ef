"""Reports a bot's exception: one line for the strike, and the traceback for the log."""

import sys
import traceback
from types import TracebackType

from _rung import action, host

_OURS = (host.GLUE, "<frozen importlib", "<reactor>")
_RESERVE_BYTES = 1 << 20
_MOST_MESSAGE = 400
_MOST_FRAMES = 60

# Given up to make room for a report, since the bot may have taken all the rest.
_reserve = [bytes(_RESERVE_BYTES)]


def report(error: BaseException, place: str) -> None:
    """Loses the turn. place is blamed if the traceback has no line of the bot's."""
    _reserve.clear()
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 1000))
    try:
        _hide_our_frames(error)
        message = f"{_place(error.__traceback__) or place}: {_summary(error)}"
        text = message + "\n" if error.__traceback__ is None else _traceback(error)
    except BaseException:  # The bot's own code runs here, as __str__.
        message = f"{place}: {type(error).__name__}"
        text = message + "\n"
    sys.setrecursionlimit(limit)
    host.log(text)
    if not isinstance(error, SystemExit):
        host.call(b"throw", message[:_MOST_MESSAGE].encode(errors="replace"))


def recover() -> None:
    """Takes the reserve back, once the exception and all that it holds are freed."""
    try:
        _reserve.append(bytes(_RESERVE_BYTES))
    except MemoryError:
        pass


def rehearse(error: BaseException) -> None:
    _traceback(error)


def _hide_our_frames(error: BaseException) -> None:
    pending: list[BaseException | None] = [error]
    seen = set()
    while pending:
        if (one := pending.pop()) is None or id(one) in seen:
            continue
        seen.add(id(one))
        kept = None
        for entry in reversed(_entries(one.__traceback__)):
            if not entry.tb_frame.f_code.co_filename.startswith(_OURS):
                entry.tb_next, kept = kept, entry
        one.__traceback__ = kept
        pending += one.__cause__, one.__context__


def _entries(entry: TracebackType | None) -> list[TracebackType]:
    entries = []
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    return entries


def _place(first: TracebackType | None) -> str:
    """The innermost line of the bot's own."""
    for entry in reversed(_entries(first)):
        if name := host.own_name(entry.tb_frame.f_code.co_filename):
            return f"{name}:{entry.tb_lineno}"
    return ""


def _summary(error: BaseException) -> str:
    detail = str(error)
    if isinstance(error, action.NotJSON):
        return detail
    if isinstance(error, MemoryError):
        return "MemoryError: " + (detail or "the bot has used all the memory that it is allowed")
    return type(error).__name__ + (detail and f": {detail}")


def _traceback(error: BaseException) -> str:
    """Leaves out the middle of a deep one, since each frame costs fuel to format."""
    entries = _entries(error.__traceback__)
    omitted = len(entries) - _MOST_FRAMES
    if omitted > 0:
        entries[_MOST_FRAMES // 2 - 1].tb_next = entries[-_MOST_FRAMES // 2]
    text = "".join(traceback.format_exception(error))
    text = text.replace(f'File "{host.LIBRARY}', 'File "').replace('File "/', 'File "')
    return text + (f"[{omitted} more calls in the middle of this traceback are left out]\n" if omitted > 0 else "")
