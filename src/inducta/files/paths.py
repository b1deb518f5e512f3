"""What may stand for a path."""

import os

PathLike = str | os.PathLike[str]
