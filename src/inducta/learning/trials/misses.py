"""Telling misses from responses and from withholding, by each person's own rows."""

from collections.abc import Collection

import numpy as np

from inducta.learning.trials.codes import anywhere, joint, total
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.responses import Presses, Responses
from inducta.learning.trials.vocabulary import NOGO, SILENCE
from inducta.options import option

_CODES = {"-1", "-", ".", "-9", "-99", "-999", "999", "9999"}
_CODES |= {"too slow", "tooslow", "too_slow", "too late", "too_late", "late", "omission", "no answer"}
_CODES |= {"noresp", "nr", "n.a.", "#null!"}
_OFTEN = 0.2


def read_space_bar(responses: Responses) -> None:
    """A space is jsPsych's space bar, but SPSS's empty cell, which has no time or feedback."""
    if " " not in responses.words.names:
        return
    blank, space = responses.words.index(" "), responses.words.index("space")
    unscored = np.isnan(responses.score) & np.isnan(responses.outcome)
    answered = responses.rt > 0 if "rt" in responses.trials else ~unscored
    pressed = (responses.response == blank) & (answered | (responses.score == 1))
    responses.response[pressed] = space
    responses.answer[(responses.answer == blank) & (answered | anywhere(responses.person, pressed))] = space


def read_withholding(responses: Responses, missing: Collection[str], findings: Findings) -> np.ndarray:
    """Make pressing nothing a response for the people for whom it can be right or pay; give those trials."""
    words, person = responses.words, responses.person
    silent = words.among(SILENCE - responses.literal - set(missing))[responses.response]
    asked = words.among({"none", "null"} - responses.literal | {NOGO})[responses.answer]
    if not (silent.any() or asked.any()):
        return silent
    presses = Presses(responses, ignored=silent)
    one_key = presses.of_person(presses.pressed)[presses.pair] <= 1
    no_feedback = np.isnan(responses.score) & ("outcome" not in responses.trials)

    right = silent & (responses.score == 1)
    by_key = asked & (one_key | (silent & no_feedback))
    by_pay = silent & one_key & presses.outcomes_vary[presses.pair]
    withholds = anywhere(person, right | by_key | by_pay)
    if NOGO not in responses.literal:
        _check_meant(responses, right & ~one_key & ~asked, silent)

    # A program that writes None for withholding may write another word for a true miss.
    spelled_so = anywhere(joint(person, responses.response), silent & (right | asked | by_pay))
    withheld = silent & withholds & (spelled_so | ~anywhere(person, spelled_so))
    no_answer = words.among(SILENCE - responses.literal)[responses.answer]
    asked |= anywhere(joint(person, responses.answer), right)
    responses.answer[withholds & no_answer & asked] = responses.response[withheld] = words.index(NOGO)
    if count := withheld.sum():
        text = f"Pressing nothing can be right or pay, so it is the response {NOGO} ({count:,} trials)."
        findings.assumed("withholding", text, count)
    return withheld


def _check_meant(responses: Responses, right: np.ndarray, silent: np.ndarray) -> None:
    """Among several keys, a rare right score without a press may be a slip of the program."""
    seldom = right & (total(responses.person, right) < _OFTEN * total(responses.person, silent))
    if seldom.any():
        raise question(
            place(responses.trials, seldom),
            "There is no response here, yet it is scored right, as few others are. If such trials are "
            f"misses, give {option('missing', responses.name_at(seldom))}; if withholding is a response, a "
            f"task ({option('task')}) that has the response {NOGO}.",
        )


def mark_misses(
    responses: Responses, missing: Collection[str], timed_out: np.ndarray, findings: Findings
) -> None:
    """Mark the misses: by a word for none, by a code, or by a time that is a code."""
    no_key = responses.words.among(SILENCE - responses.literal | {" "})
    for indices in responses.words.columns.values():
        indices[no_key[indices]] = -1

    presses = Presses(responses)
    real = presses.real | presses.outcomes_vary
    timed = presses.any((responses.rt > 0) & ~timed_out)
    never_timed = ~timed & (presses.of_person(timed) > 0)
    coded = (presses.among(_CODES) & ~_is_signed_choice(presses, timed)) | _stands_for_none(
        presses, never_timed
    )
    declared, ever_right = presses.among(missing), presses.any(responses.score == 1)
    if (declared & ever_right).any():
        name = responses.name_at((declared & ever_right)[presses.pair])
        findings.warning("misses", f"{name!r} is no miss for the people for whom it is scored right.")
    responses.response[((coded & ~real) | (declared & ~ever_right))[presses.pair]] = -1

    if "rt" not in responses.trials:
        _check_zero(presses, real, declared)

    # A time that a real key always has, or that good answers often have, only means "not recorded".
    late = timed_out & (responses.response >= 0) & ~(real & never_timed)[presses.pair]
    if late.any():
        unscored = np.isnan(responses.score)
        right = (responses.score == 1) | (unscored & (responses.response == responses.answer))
        good = late & (right | (unscored & responses.paid))
        seldom_good = total(responses.person, good) < _OFTEN * total(responses.person, late)
        responses.response[late & ~right & seldom_good] = -1


def _check_zero(presses: Presses, real: np.ndarray, declared: np.ndarray) -> None:
    """Without times, a 0 that many trials have, and that is nobody's right or paid key, may be a miss."""
    zero = presses.among({"0"}) & ~declared
    common = zero & (presses.count > 0.025 * presses.of_person(presses.count)) & (presses.of_person(real) > 1)
    if presses.count[common].sum() >= 8 and not (zero & real).any():
        raise question(
            place(presses.responses.trials, common[presses.pair]),
            f"The response 0 is never right or paid. If it marks a miss, give {option('missing', 0)}; if it "
            f"is a key, a task ({option('task')}) that has it.",
        )


def _is_signed_choice(presses: Presses, timed: np.ndarray) -> np.ndarray:
    """Whether a person's two responses are -1 and 1, and this one has times or outcomes as a choice has."""
    responses = presses.responses
    only_those = (presses.of_person(presses.pressed) == 2) & (
        presses.of_person(presses.among({"-1", "1"})) == 2
    )
    return only_those & (timed if "rt" in responses.trials else presses.any(~np.isnan(responses.outcome)))


def _stands_for_none(presses: Presses, never_timed: np.ndarray) -> np.ndarray:
    """Whether a key never has a time, unlike the others; or is a 0, 9 or 99 only at the deadline."""
    responses = presses.responses
    if "rt" not in responses.trials:
        return never_timed
    third_key = presses.of_person(presses.pressed) > 2
    longest = np.zeros(responses.person.max() + 1)
    np.fmax.at(longest, responses.person, responses.rt)
    at_deadline = presses.sum(responses.rt >= 0.98 * longest[responses.person]) == presses.count
    untimed = never_timed & (third_key | (presses.named(str.isdecimal) & presses.any(responses.rt <= 0)))
    return untimed | (presses.among({"0", "9", "99"}) & third_key & at_deadline & (presses.count > 1))
