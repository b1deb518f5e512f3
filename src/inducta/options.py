"""Naming an option in a message, as the reader would type it.

Python users read the keyword. The command line puts its own spelling in force while a command runs. So call
`option` when the message is made, and not when its module is imported.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

#: Writes a keyword and its value, which is None where only the option is named.
Spelling = Callable[[str, object], str]


def as_keyword(keyword: str, value: object) -> str:
    return f"{keyword}=" if value is None else f"{keyword}={value!r}"


_spelling: Spelling = as_keyword


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    """Name options in another way inside this block, in every thread."""
    global _spelling
    outer, _spelling = _spelling, spelling
    try:
        yield
    finally:
        _spelling = outer


def option(keyword: str, value: str | float | Mapping[str, object] | None = None) -> str:
    """The option that Python calls `keyword`, with the value to give it, if any.

    Examples
    --------
    >>> print(option("min_rt"), option("order", "file"), option("keep_ids", True))
    min_rt= order='file' keep_ids=True
    """
    return _spelling(keyword, value)


def column_option(role: str, name: str = "NAME") -> str:
    """The option that gives a role to the column `name`.

    Examples
    --------
    >>> print(column_option("response", "Key"))
    columns={'response': 'Key'}
    """
    return option("columns", {role: str(name)})
