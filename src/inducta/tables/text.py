"""From bytes to text."""

import codecs

from inducta.errors import InputError
from inducta.options import option

# Detectors that score by language misread a table with a few accents, so the library is told what to expect.
_USUAL = ["utf-8", "cp1252", "cp932"]


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text in a file's bytes. A byte-order mark outranks `encoding`."""
    return text_and_encoding(data, encoding)[0]


def text_and_encoding(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text in a file's bytes, and the name of the encoding that it was read in."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return "", "utf-8"
    read = UnicodeDammit(data, user_encodings=[checked_encoding(encoding)] if encoding else _USUAL)
    if encoding and len(read.tried_encodings) > 1:
        raise InputError(f"The text is not in the encoding {encoding!r}.")
    if read.unicode_markup is None or read.contains_replacement_characters:
        raise InputError(f"The text is in no usual encoding. Name it with {option('encoding')}.")
    return read.unicode_markup, codecs.lookup(read.original_encoding or "utf-8").name


def checked_encoding(encoding: str) -> str:
    """Python's name for an encoding of text."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Usual ones are utf-8, utf-16, cp1250, cp1251, cp1252, "
            "mac-roman, shift-jis and gbk."
        ) from None
    return codecs.lookup(encoding).name
