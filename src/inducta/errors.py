"""The errors that users are meant to see."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the file, row and cause, as far as they are known."""


class UnknownScheduleError(InputError):
    """The data do not show what other responses would have paid, so no twin can be simulated."""


def listing(names: Sequence[str], most: int = 30) -> str:
    """Names for a message, cut short if there are many."""
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def plural(count: int, noun: str) -> str:
    """A noun in the number that a count needs, as in "trial" and "trials"."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 trial" and "1,200 trials"."""
    return f"{count:,} {plural(count, noun)}"


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one suggested."""
    names = list(dict.fromkeys(map(str, choices)))
    near = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return InputError(f"There is no {kind} {str(name)!r}.{hint} The choices are: {listing(names) or 'none'}.")
