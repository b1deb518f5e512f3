"""One vocabulary for responses, right responses and options."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from inducta.learning.trials import labels
from inducta.learning.trials.codes import anywhere
from inducta.strings import STRING
from inducta.tables import MISSING
from inducta.tables.cells import plain

NOGO = "nogo"
#: Words for "no key was pressed".
SILENCE = MISSING - {"-", "."} | {
    "timeout",
    "timed out",
    "miss",
    "missed",
    "no response",
    "no_response",
    "noresponse",
}
_KEYPAD = ("insert", "end", "down", "pagedown", "left", "clear", "right", "home", "up", "pageup")


class Vocabulary:
    """Columns of keys as indices into `names`, whatever the state of Caps Lock and Num Lock.

    A key is spelled as the task or an option spells it, and otherwise in its commonest way.
    """

    def __init__(
        self, trials: pd.DataFrame, roles: Sequence[str], person: np.ndarray, known: Sequence[str]
    ) -> None:
        found = {role: trials[role].array.factorize(use_na_sentinel=False) for role in roles}
        texts = {
            role: ["" if pd.isna(text) else plain(text) for text in found[role][1].tolist()] for role in roles
        }
        offered = [
            text for role in roles if role.startswith("option_") for text in texts[role] if text.strip()
        ]
        spell = labels.Speller([*known, *([] if known else offered)], _key)
        counts = np.bincount(found[roles[0]][0])
        for index in np.argsort(-counts, kind="stable"):
            self._spelled(texts[roles[0]][index], spell)

        self.names: list[str] = []
        self._places: dict[str, int] = {}
        self.columns: dict[str, np.ndarray] = {}
        for role, (codes, _) in found.items():
            indices = np.array([self.index(self._spelled(text, spell)) for text in texts[role]])
            self.columns[role] = indices[codes]
        on_keypad = np.array([bool(re.fullmatch(r"num_\d", text)) for text in texts[roles[0]]])
        if on_keypad.any():
            self._unlock(roles[0], anywhere(person, on_keypad[found[roles[0]][0]]), spell)

    @staticmethod
    def _spelled(text: str, spell: labels.Speller) -> str:
        return spell(_key(text) if _key(text).isdecimal() and text not in spell.known else text)

    def _unlock(self, role: str, rows: np.ndarray, spell: labels.Speller) -> None:
        """For people who use the keypad, read its keys' other names as digits."""
        digits = [
            self.index(spell(str(_KEYPAD.index(name.lower())))) if name.lower() in _KEYPAD else index
            for index, name in enumerate(list(self.names))
        ]
        self.columns[role] = np.where(rows, np.array(digits)[self.columns[role]], self.columns[role])

    def index(self, name: str) -> int:
        """The index of a name, which is added if it is new."""
        if name not in self._places:
            self._places[name] = len(self.names)
            self.names.append(name)
        return self._places[name]

    def among(self, words: Collection[str]) -> np.ndarray:
        """For each name, whether it is one of these words in lower case. A last entry, False, serves -1."""
        return np.array([*(name.lower() in words for name in self.names), False])

    def typed(self) -> dict[str, pd.api.extensions.ExtensionArray | np.ndarray]:
        """The columns, with NA for -1: integers if every name in use is one, and otherwise text."""
        used = np.zeros(len(self.names) + 1, bool)
        for indices in self.columns.values():
            used[indices] = True
        names = pd.Series(
            [name if wanted else None for name, wanted in zip(self.names, used, strict=False)], dtype=STRING
        )
        values = labels.as_numbers(names)
        columns = {}
        for role, indices in self.columns.items():
            taken = values.astype(STRING if values.dtype == STRING else "Int64").array.take(
                indices, allow_fill=True
            )
            columns[role] = (
                taken if values.dtype == STRING or (indices < 0).any() else taken.to_numpy(np.int64)
            )
        return columns


def _key(text: str) -> str:
    return re.sub(r"^(num_|numpad|digit)(?=\d$)", "", labels.unpadded(text).casefold())
