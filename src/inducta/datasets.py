"""Public data sets: taken from the folder in `INDUCTA_DATA`, or else downloaded once and checked."""

import os
from dataclasses import dataclass
from pathlib import Path

from inducta import progress
from inducta.errors import InputError, unknown
from inducta.files import command, replacing


@dataclass(frozen=True)
class Source:
    """Where a file is published, and the SHA-256 sum that a download must have."""

    url: str
    sha256: str


_OMNIGLOT = (
    "https://raw.githubusercontent.com/brendenlake/omniglot/057f034baf2ecb8530bc5710e5a23584d2a519cc/python"
)
_COLLINS = "https://raw.githubusercontent.com/AnneCollins/WMH/5a31904b12efadf94aa8a6d918feb3fa1d29dd0e"

SOURCES = {
    url.rsplit("/", 1)[1]: Source(url, sha256)
    for url, sha256 in {
        f"{_COLLINS}/RLWM/DataSets/Expe1.mat": (
            "6af5270e2c57666984464cf882b34dbe6be39debdedb6995b048c617fb1188aa"
        ),
        f"{_OMNIGLOT}/one-shot-classification/all_runs.zip": (
            "437c1eeab0af8484112e1b4cc0f3d541ec727f7c47b9b202da738af9dfd6c325"
        ),
        f"{_OMNIGLOT}/images_background.zip": (
            "ad41ab679c8b5d90b271ef46be6987cc81211774a695c29dcc5367b2b26ee640"
        ),
        f"{_OMNIGLOT}/images_evaluation.zip": (
            "1f61a8f3366785b057fc117d9228e78a16e3d976c8953b2a10fcc74cf0609cee"
        ),
        f"{_OMNIGLOT}/strokes_background.zip": (
            "c1e445d158fd74b6adf81f1387ebe051f5a23923bdb0c16f539d6e707ce056d4"
        ),
        f"{_OMNIGLOT}/images_background_small1.zip": (
            "f38eb80f801274ac2b4dff5b24289016bfaba4a7d5bb50deebf27104ad6cb8a4"
        ),
        f"{_OMNIGLOT}/images_background_small2.zip": (
            "3ccaa407515a8778e5d0861875af38b17e418f301ad5bb3b5a6b65d901a41c7f"
        ),
        f"{_OMNIGLOT}/strokes_background_small1.zip": (
            "8cb3960fb6cf4ccf5f064ad83169f828c36c36782a0f6e7faacb7ecfae4468a2"
        ),
        f"{_OMNIGLOT}/strokes_background_small2.zip": (
            "345bf2141efbea062833dbb2828abbc23d9e07825e46f2afdd4daecddfed6e78"
        ),
    }.items()
}


def _cache() -> Path:
    import pooch

    return Path(os.environ.get("INDUCTA_CACHE") or pooch.os_cache("inducta"))


def find(name: str) -> Path | None:
    """A file of this name anywhere under the folder in `INDUCTA_DATA`, if there is one."""
    folder = os.environ.get("INDUCTA_DATA")
    return min(Path(folder).rglob(name), default=None) if folder else None


def at_hand(name: str) -> bool:
    """Whether `fetch(name)` would succeed without a download."""
    return find(name) is not None or (_cache() / name).is_file()


def fetch(name: str) -> Path:
    """Find a public data file, and download it if it is not at hand.

    Parameters
    ----------
    name
        One of `SOURCES`, such as "all_runs.zip".

    Returns
    -------
    Path
        The file: under the folder in `INDUCTA_DATA` if it is there, and otherwise in the cache.
    """
    if name not in SOURCES:
        raise unknown("data file", name, SOURCES)
    if found := find(name):
        return found
    import pooch

    source = SOURCES[name]
    # A file of this name that is not the published one may be the user's, so the download goes beside it.
    for kept in (_cache() / name, _cache() / source.sha256[:12] / name):
        if not kept.exists():
            break
        if pooch.file_hash(kept) == source.sha256:
            return kept
    else:
        raise InputError(f"{kept} is not the published file. Move it away, and that will be downloaded.")
    try:
        with progress.bar(f"Fetching {name}"), command("download"), replacing(kept) as scratch:
            pooch.retrieve(source.url, f"sha256:{source.sha256}", scratch.name, scratch.parent)
        return kept
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} could not be downloaded from {source.url}: {error}\n"
            "If you have the file, set INDUCTA_DATA to a folder that holds it."
        ) from None
