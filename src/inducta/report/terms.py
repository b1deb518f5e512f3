"""Definitions, and finding the place where a report first uses each term."""

import re
from collections.abc import Mapping

#: The terms that mean the same in every report.
COMMON = {
    "standard error": "how far an estimate would typically move if the study or simulation were repeated",
    "Bayes factor": "how many times more probable the data are under one model or hypothesis than another",
    "prior": "what is believed before the data are seen, as a probability distribution",
    "posterior": "what is believed once the data have been seen, as a probability distribution",
    "log-likelihood": "the natural logarithm of the probability that a model gives to the data",
    "signed-rank": "Wilcoxon's test of whether paired values differ, which uses only their ranks",
    "rank-sum": "Wilcoxon's test of whether two groups differ, which uses only their values' ranks",
    "quartile": "the values below which a quarter, and three quarters, of the cases lie",
    "undecided": "the result is too uncertain to say on which side of the threshold it lies",
}


class Glossary:
    """Gives out each definition once, for the first text that uses its term."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._waiting = {**COMMON, **terms}

    def new_in(self, text: str) -> dict[str, str]:
        """The terms that this text is the first to use, with their meanings."""
        places = {term: match.start() for term in self._waiting if (match := _pattern(term).search(text))}
        return {term: self._waiting.pop(term) for term in sorted(places, key=places.__getitem__)}


def _pattern(term: str) -> re.Pattern[str]:
    """A term or its plural as whole words, however they are joined. Capitals count if it has any."""
    words = r"[-_ ]".join(map(re.escape, re.split(r"[-_ ]", term)))
    symbol = len(term) <= 2
    return re.compile(
        rf"(?<![\w-]){words}{'' if symbol else 's?'}(?![\w-])",
        re.IGNORECASE if term.islower() and not symbol else 0,
    )
