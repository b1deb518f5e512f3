"""How messages name an option on the command line."""

import shlex
from collections.abc import Mapping

# The keywords whose flag is not the same word.
_RENAMED = {"columns": "column", "dimensions": "dimension", "fixed": "set", "models": "model"}


def as_flag(keyword: str, value: object) -> str:
    """A Python keyword and its value as they are typed in a shell.

    Examples
    --------
    >>> print(as_flag("min_rt", None), as_flag("missing", -1), as_flag("columns", {"response": "Key 1"}))
    --min-rt --missing=-1 --column 'response=Key 1'
    """
    flag = "--" + _RENAMED.get(keyword, keyword).replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, Mapping):
        return " ".join(f"{flag} {shlex.quote(f'{name}={item}')}" for name, item in value.items())
    text = shlex.quote(f"{value:g}" if isinstance(value, float) else str(value))
    return f"{flag}={text}" if text.startswith("-") else f"{flag} {text}"
