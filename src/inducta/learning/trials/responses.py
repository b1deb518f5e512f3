"""Telling responses from misses, withholding and stray presses, by each person's own rows."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.trials.codes import anywhere, codes_of, joint, numbers_of, total
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.keys import NOGO, SILENCE, Vocabulary
from inducta.learning.trials.roles import options_in

_CODES = {"-1", "-", ".", "-9", "-99", "-999", "999", "9999"}  # Misses, unless they are ever right or paid.
_CONTROL_KEY = re.compile(
    r"[lr]?(space(bar)?|esc(ape)?|return|enter|tab|backspace|delete|shift|ctrl|control|alt|meta|capslock)",
    re.IGNORECASE,
)
_RARE, _RARE_AND_ODD = 0.025, 0.1  # The largest share of a person's trials that a stray key can have.
_POSITIONS = (("left", "right"), ("arrowleft", "arrowright"), ("l", "r"))


class Responses:
    """The step that settles `response`, `correct_response` and the options.

    Attributes
    ----------
    score
        The file's score for each trial: 1, 0, -1 or NaN.
    stray, withheld
        The trials whose press was a stray one, and those whose response was to press nothing.
    """

    def __init__(
        self, trials: pd.DataFrame, score: np.ndarray, keys: Sequence[str], labels: Collection[str]
    ) -> None:
        self.trials, self.score, self.task_keys = trials, score, keys
        self.person = codes_of(trials, "participant")
        self.options = options_in(trials.columns)
        roles = [role for role in ("response", "correct_response", *self.options) if role in trials]
        self.words = Vocabulary(trials, roles, self.person, keys)
        self.literal = {label.lower() for label in (*keys, *labels)}
        self.rt, self.outcome = numbers_of(trials, "rt"), numbers_of(trials, "outcome")
        self.stray, self.withheld = np.zeros(len(trials), bool), np.zeros(len(trials), bool)
        self.answer = self.words.columns.get("correct_response", np.full(len(trials), -1))
        self.response = self.words.columns["response"]

    def settle(
        self, missing: Collection[str], timed_out: np.ndarray, missed: np.ndarray, findings: Findings
    ) -> None:
        """Put -1 in `response` for every miss. `missed` are those that the user's code in the score marks."""
        self._space_bar()
        self._withholding(missing, timed_out, findings)
        no_key = self.words.among(SILENCE - self.literal | {" "})
        for indices in self.words.columns.values():
            indices[no_key[indices]] = -1
        self.response[missed] = -1
        self._miss_codes(missing, timed_out, findings)
        if self.options:
            self._choose_options(findings)
        else:
            self.stray = self._strays()
        if self.stray.any():
            pressed = listing(
                [repr(self.words.names[key]) for key in pd.unique(self.response[self.stray])], 10
            )
            count = self.stray.sum()
            text = (
                f"Stray presses ({count:,}) were counted as misses: {pressed}, first at "
                f"{place(self.trials, self.stray)}."
            )
            findings.left_out("strays", text, count)
            self.response[self.stray] = -1

    def _space_bar(self) -> None:
        """A space is jsPsych's space bar, but SPSS's empty cell, which has no time or feedback."""
        if " " in self.words.names:
            blank, space = self.words.index(" "), self.words.index("space")
            signs = self.rt > 0 if "rt" in self.trials else ~(np.isnan(self.score) & np.isnan(self.outcome))
            pressed = (self.response == blank) & (signs | (self.score == 1))
            self.response[pressed] = space
            self.answer[(self.answer == blank) & (anywhere(self.person, pressed) | signs)] = space

    def _withholding(self, missing: Collection[str], timed_out: np.ndarray, findings: Findings) -> None:
        """Pressing nothing is a response for a person for whom it is ever right, or pays as a press does."""
        words, person = self.words, self.person
        silent = words.among(SILENCE - self.literal - set(missing))[self.response]
        stated = words.among({"none", "null", NOGO} - self.literal | {NOGO})[self.answer]
        if not (silent.any() or stated.any()):
            return
        keys = _Presses(person, np.where(silent, -1, self.response))
        one_key = keys.of_person(keys.key >= 0)[keys.pair] <= 1
        right = silent & (self.score == 1)
        by_key = (
            stated
            & ((self.score != 0) & silent | one_key)
            & ~anywhere(person, stated & (self.score == 1) & ~silent)
        )
        by_key &= one_key | np.isnan(self.score) & ("outcome" not in self.trials)
        by_pay = silent & one_key & keys.varies(self.outcome)[keys.pair]
        withholds = anywhere(person, right | by_key | by_pay)
        # A program that writes None for withholding may write another word for a true miss.
        spelled_so = anywhere(joint(person, self.response), silent & (right | stated | by_pay))
        self.withheld = silent & withholds & (spelled_so | ~anywhere(person, spelled_so))
        seldom = right & ~one_key & ~stated & (total(person, right) < 0.2 * total(person, silent))
        if seldom.any() and NOGO not in self.literal:
            raise question(
                place(self.trials, seldom),
                "There is no response here, yet it is scored right, as few others are. If such trials are "
                f"misses, give --missing={words.names[self.response[seldom.argmax()]]!r}; if withholding is "
                f"a response, a --task that has the response {NOGO}.",
            )
        if "correct_response" in self.trials:
            unstated = words.among(SILENCE - self.literal)[self.answer]
            meant = stated | anywhere(joint(person, self.answer), right)
            self.answer[withholds & unstated & meant] = words.index(NOGO)
        self.response[self.withheld] = words.index(NOGO)
        if count := self.withheld.sum():
            text = (
                f"Pressing nothing can be right, so on {count:,} trials it is the response {NOGO}, and no "
                "miss."
            )
            findings.assumed("withholding", text, count)

    def _miss_codes(self, missing: Collection[str], timed_out: np.ndarray, findings: Findings) -> None:
        """Find the misses that are written as keys, by their code or by their time."""
        keys, words = _Presses(self.person, self.response), self.words
        right = (self.score == 1) | (
            (self.response == self.answer) & np.isnan(self.score) & (self.response >= 0)
        )
        paid = self._paid()
        earned = keys.any(right | paid) | keys.varies(self.outcome)
        real = earned | words.among(self.literal | {NOGO})[keys.key] | keys.also_in(self.answer)
        others = keys.of_person(keys.key >= 0) - 1
        timed = keys.any((self.rt > 0) & ~timed_out)

        declared = words.among(missing)[keys.key]
        if (kept := declared & keys.any(self.score == 1) & ~words.among(SILENCE)[keys.key]).any():
            name = words.names[keys.key[kept][0]]
            findings.warning("misses", f"{name!r} is no miss for the people for whom it is scored right.")
        signed = (keys.of_person(~words.among({"-1", "1"})[keys.key] & (keys.key >= 0)) == 0) & (others == 1)
        signed &= timed | keys.any(~np.isnan(self.outcome) & ("rt" not in self.trials))
        coded = words.among(_CODES)[keys.key] & ~signed
        if "rt" in self.trials:
            numbered = np.array([*map(str.isdecimal, words.names), False])[keys.key]
            no_time = (
                ~timed
                & (keys.of_person(timed) > 0)
                & ((others > 1) | keys.any(self.rt <= 0) & ~keys.any(paid))
            )
            coded |= numbered & no_time | words.among({"0", "9", "99"})[keys.key] & (
                others > 1
            ) & self._at_deadline(keys)
        missed = (declared & ~kept | coded & ~real)[keys.pair]

        # A time that good answers often have too means "not recorded", as does one that a key always has.
        late = (
            timed_out
            & ~missed
            & (self.response >= 0)
            & ~(real & ~timed & (keys.of_person(timed) > 0))[keys.pair]
        )
        if late.any():
            good = right | paid & np.isnan(self.score)
            missed |= late & ~right & (total(self.person, late & good) < 0.2 * total(self.person, late))
        self.response[missed] = -1

    def _paid(self) -> np.ndarray:
        """The trials that gained something, and more than the person's worst."""
        if "outcome" not in self.trials:
            return np.zeros(len(self.person), bool)
        worst = np.full(self.person.max() + 1, np.inf)
        np.fmin.at(worst, self.person, self.outcome)
        return (self.outcome > np.maximum(worst, 0)[self.person]) & (self.response >= 0)

    def _at_deadline(self, keys: "_Presses") -> np.ndarray:
        """The keys whose every time is within 2% of the person's longest, which no other key's comes near."""
        longest = np.zeros(self.person.max() + 1)
        np.fmax.at(longest, self.person, self.rt)
        late = self.rt >= 0.98 * longest[self.person]
        return ~keys.any(~late) & (keys.count > 1)

    def _strays(self) -> np.ndarray:
        """The rare presses of keys that cannot be among the person's responses."""
        keys, words = _Presses(self.person, self.response), self.words
        pressed = keys.key >= 0
        share = keys.count / keys.of_person(keys.count)
        few = pressed & ((share <= _RARE_AND_ODD) | (keys.count == 1)) & ~keys.any(self.score == 1)
        if not few.any():
            return self.stray
        if self.task_keys:
            listed = words.among({key.lower() for key in self.task_keys})[keys.key]
            return (
                few
                & ~listed
                & (keys.of_person(keys.count * listed) > keys.of_person(keys.count * pressed) / 2)
            )[keys.pair]

        real = (
            keys.any(self.score == 1)
            | keys.also_in(self.answer)
            | keys.any(self._paid())
            | words.among({NOGO})[keys.key]
        )
        usual = real | pressed & ~few
        control = np.array([*(bool(_CONTROL_KEY.fullmatch(name)) for name in words.names), False])[keys.key]
        digit = np.array([*(name.lstrip("-").isdecimal() for name in words.names), False])[keys.key]
        odd = control & (keys.of_person(usual & control) == 0) | ~digit & (
            keys.of_person(usual & ~digit) == 0
        )
        rewarded = ~np.isnan(self.outcome)
        unanswered = ~keys.any(rewarded) & (
            keys.of_person(keys.sum(rewarded)) >= (1 - _RARE) * keys.of_person(keys.count * pressed)
        )
        stray = (
            few
            & ~real
            & (keys.of_person(usual) > 1)
            & (odd | unanswered | self._never_right(keys, real, share))
        )
        return stray[keys.pair]

    def _never_right(self, keys: "_Presses", real: np.ndarray, share: np.ndarray) -> np.ndarray:
        """The keys that are tried far less than the right ones, by people whose right keys are all known.

        Without stimuli the keys are a bandit's arms, of which any may be rare.
        """
        if "stimulus" not in self.trials:
            return np.zeros(len(real), bool)
        stimulus = joint(self.person, codes_of(self.trials, "stimulus"))
        solved = anywhere(stimulus, (self.score == 1) | (self.answer >= 0))
        several = np.bincount(self.person[np.unique(stimulus, return_index=True)[1]]) > 1
        known = (several & (np.bincount(self.person, ~solved) == 0))[keys.person]
        wrong = keys.sum((self.score <= 0) | (self.answer >= 0) & (self.answer != self.response))
        errors_a_key = keys.of_person(wrong * real) / np.maximum(keys.of_person(real), 1)
        return known & (share <= _RARE) & (keys.count <= errors_a_key / 2)

    def _choose_options(self, findings: Findings) -> None:
        """Make each response the option chosen, where a person's responses are positions instead."""
        offered = np.column_stack([self.words.columns[name] for name in self.options])
        answered = self.response >= 0
        trials = total(self.person, answered)

        def outside(indices: np.ndarray) -> np.ndarray:
            return (indices >= 0) & ~(offered == indices[:, None]).any(axis=1)

        count = len(self.options)
        numbered = [tuple(map(str, range(first, first + count))) for first in (1, 0)]
        for names in (*numbered, *(_POSITIONS if count == 2 else ())):
            position = np.array(
                [*(names.index(n.lower()) if n.lower() in names else -1 for n in self.words.names), -1]
            )
            for indices in (self.response, self.answer):
                lost = total(self.person, outside(indices)) > _RARE_AND_ODD * trials
                rows = lost & (total(self.person, (indices >= 0) & (position[indices] < 0)) <= _RARE * trials)
                if (rows := rows & (position[indices] >= 0)).any():
                    indices[rows] = offered[rows, position[indices[rows]]]
                    findings.assumed(
                        "options", f"The responses {', '.join(names)} were taken as the options' positions."
                    )
        self.stray = outside(self.response)
        if (
            lost := self.stray & (total(self.person, self.stray) > np.maximum(_RARE_AND_ODD * trials, 1))
        ).any():
            raise InputError(
                f"{place(self.trials, lost)}: The response "
                f"{self.words.names[self.response[lost.argmax()]]!r} is neither one of the trial's options "
                "nor the position of one (1, 2, ...). Name the column of the option chosen with --column "
                "response=NAME."
            )


class _Presses:
    """Each person's use of each key. The arrays have an entry for each such pair; `pair` gives each row's."""

    def __init__(self, person: np.ndarray, response: np.ndarray) -> None:
        self.pair, self._rows = joint(person, response + 1), person
        self.count = np.bincount(self.pair)
        self.person, self.key = np.zeros((2, len(self.count)), np.int64)
        self.person[self.pair], self.key[self.pair] = person, response

    def sum(self, flags: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair[flags], minlength=len(self.count))

    def any(self, flags: np.ndarray) -> np.ndarray:
        return self.sum(flags) > 0

    def of_person(self, values: np.ndarray) -> np.ndarray:
        """The sum over all keys of the same person."""
        return total(self.person, values)

    def varies(self, values: np.ndarray) -> np.ndarray:
        """Whether a key's rows have more than one value."""
        known = ~np.isnan(values)
        some = np.zeros(len(self.count))
        some[self.pair[known]] = values[known]
        return self.any(known & (values != some[self.pair])) if known.any() else some > 0

    def also_in(self, indices: np.ndarray) -> np.ndarray:
        """Whether a key is among the same person's values of another column."""
        width = int(max(indices.max(), self.key.max())) + 2
        present = pd.unique((self._rows.astype(np.int64) * width + indices)[indices >= 0])
        return np.isin(self.person * width + self.key, present)
