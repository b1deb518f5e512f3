"""Text from files."""

import os

from inducta.errors import InputError

PathLike = str | os.PathLike[str]


def decode(data: bytes) -> str:
    """The text in a file's bytes."""
    from charset_normalizer import from_bytes

    # Tables are too unlike prose for the library's scores, so the first encoding that fits is taken.
    encodings = ["utf_16", "utf_8", "cp1252", "cp932"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=99, preemptive_behaviour=False)
    match = min(matches, key=lambda match: encodings.index(match.encoding), default=None)
    if match is None:
        raise InputError("This is not a text file.")
    return str(match)
