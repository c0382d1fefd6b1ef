"""What Rung offers to a bot. docs/python-bots.md describes each function."""

from _rung import host as _host

__all__ = ["bank_left", "fuel_left", "time_left"]


def fuel_left() -> int:
    """The fuel that this turn may still use, the bank included."""
    return _host.call(b"fuel_left")


def bank_left() -> int:
    """The part of fuel_left() that is the bank, which later turns could use instead."""
    return _host.call(b"bank_left")


def time_left() -> float:
    """The seconds that are left of this turn without the bank, by the clock of the time module."""
    bank = bank_left()
    return max(0, fuel_left() - bank) / _host.FUEL_PER_SECOND
