"""Text from files, and the one way in which results are written.

A result is made in a scratch folder and then moved into place, so that it appears whole or not at all. A
hidden list beside it holds its kind and a checksum of each file. A later result replaces only what such a
list shows to be of its own kind and unchanged, and never what the running command reads.
"""

from inducta.files.ownership import command, protect
from inducta.files.paths import PathLike
from inducta.files.scratch import clear_checkpoints, save_checkpoint
from inducta.files.writing import EARLIER, check_file, check_folder, replacing, replacing_in

__all__ = [
    "EARLIER",
    "PathLike",
    "check_file",
    "check_folder",
    "clear_checkpoints",
    "command",
    "protect",
    "replacing",
    "replacing_in",
    "save_checkpoint",
]
