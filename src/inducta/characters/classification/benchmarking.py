"""Running the one-shot benchmarks: the paper's 20 official runs, and random episodes of unseen alphabets."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from inducta.characters import omniglot
from inducta.characters.classification import hausdorff
from inducta.characters.classification.matching import METHODS, check_method, matcher_for
from inducta.characters.classification.readings import read
from inducta.characters.classification.results import Benchmark
from inducta.characters.model.library import Library, load_library
from inducta.characters.omniglot import Episode, Images
from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.parallel import spread
from inducta.repeat import repeating

TESTS = ("official", "open")
BASELINE = "hausdorff"
WAYS = 20
OPEN_TRIALS, MOST_TRIALS = 2000, 100_000


def benchmark(
    tests: str | Sequence[str] = TESTS,
    methods: str | Sequence[str] | None = None,
    *,
    trials: int | None = None,
    alphabets: Sequence[str] | None = None,
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Benchmark:
    """Measure 20-way, within-alphabet, one-shot classification on Omniglot.

    Parameters
    ----------
    tests
        ``"official"``, the paper's 400 trials, and ``"open"``, random episodes.
    methods
        Of ``"default"``, ``"programs"``, ``"generative"`` and ``"hausdorff"``: all four, or the last three
        with a `lesion`.
    trials, alphabets
        The open test's size, rounded up to whole episodes, and its background alphabets: by default 2,000
        trials from `omniglot.TEST`. The library must not have been learned from them.
    library, lesion
        A library or its file, if not the one shipped, and one of `LESIONS` to take from it.
    seed, jobs, cluster
        The seed, and how many cores to use or a Dask scheduler's address.

    Returns
    -------
    Benchmark
        With a `table` of errors, every one of the `trials`, and a `report`.

    References
    ----------
    Lake, Salakhutdinov & Tenenbaum (2015). Human-level concept learning through probabilistic program
    induction. Science 350, 1332-1338.

    Examples
    --------
    This downloads Omniglot, the first time::

        benchmark("official", "generative").write("benchmark")
    """
    command = repeating("inducta.characters.benchmark", benchmark, locals())
    chosen = load_library(library, lesion)
    tests = _names("test", tests, TESTS)
    methods = _names("method", methods or (*METHODS[bool(lesion) :], BASELINE), (*METHODS, BASELINE))
    for method in set(methods) - {BASELINE}:
        check_method(chosen, method)
    if "open" not in tests and (trials is not None or alphabets):
        raise InputError("The official test is fixed: trials and alphabets are for the open test.")
    if methods == [BASELINE] and (library or lesion):
        raise InputError("The Hausdorff baseline uses no library, so it takes neither that nor a lesion.")
    sets = {}
    if "official" in tests:
        sets["official"] = omniglot.official_runs()
    if "open" in tests:
        alphabets = alphabets or omniglot.TEST
        if seen := sorted(set(alphabets) & set(load_library(library).alphabets)):
            raise InputError(f"The library was learned from {', '.join(seen)}: test on other alphabets.")
        images = omniglot.background(alphabets)
        sets["open"] = images.ink, open_episodes(images, OPEN_TRIALS if trials is None else trials, seed)
    tables = []
    for test, (ink, episodes) in sets.items():
        items = [(episode, ink[episode.examples], ink[episode.tests]) for episode in episodes]
        work = partial(_run, methods, chosen, seed)
        results = spread(work, items, jobs=jobs, cluster=cluster, processes=True, label=f"The {test} test")
        tables.append(pd.concat(results).assign(test=test))
    table = pd.concat(tables, ignore_index=True)
    inks = {test: ink for test, (ink, _) in sets.items()}
    learned = f"learned from {', '.join(load_library(library).alphabets)}"
    return Benchmark(table[["test", *table.columns[:-1]]], inks, lesion, seed, learned, command)


def open_episodes(images: Images, trials: int, seed: int) -> list[Episode]:
    """Episodes from each alphabet in turn: 20 of its characters, by one drawer and then by another."""
    if not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"trials must be from 1 to {MOST_TRIALS:,}; got {trials}.")
    characters = {
        name: np.unique(images.character[images.alphabet == name]) for name in np.unique(images.alphabet)
    }
    if small := [name for name, each in characters.items() if len(each) < WAYS]:
        raise InputError(f"{small[0]} has fewer than {WAYS} characters, so it cannot be in the open test.")
    rng, episodes = np.random.default_rng(seed), []
    for number, name in enumerate(np.resize(list(characters), -(-trials // WAYS)), 1):
        chosen = np.isin(images.character, rng.choice(characters[name], WAYS, replace=False))
        drawers = rng.choice(images.drawer.max() + 1, 2, replace=False)
        examples, tests = (np.flatnonzero(chosen & (images.drawer == drawer)) for drawer in drawers)
        episodes.append(Episode(f"{name} {number}", examples, tests, np.arange(WAYS)))
    return episodes


def _names(kind: str, given: str | Sequence[str], known: Sequence[str]) -> list[str]:
    names = [given] if isinstance(given, str) else list(dict.fromkeys(given))
    for name in names or [""]:
        if name not in known:
            raise unknown(kind, name, known)
    return names


def _run(
    methods: list[str], library: Library, seed: int, item: tuple[Episode, np.ndarray, np.ndarray]
) -> pd.DataFrame:
    """One episode's trials, by each method. Images are named by their rows in the test's stack."""
    episode, examples, tests = item
    if methods != [BASELINE]:
        known, unseen = ([read(ink, library, seed) for ink in inks] for inks in (examples, tests))
    tables = []
    for method in methods:
        if method == BASELINE:
            choices, confidence = hausdorff.distances(tests, examples).argmin(axis=1), np.nan
        else:
            matcher = matcher_for(known, library, method)
            probabilities = np.array([matcher.verdict(test).probabilities for test in unseen])
            choices, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        columns = {
            "method": method,
            "episode": episode.name,
            "image": episode.tests,
            "answer": episode.examples[episode.answers],
            "choice": episode.examples[choices],
            "correct": choices == episode.answers,
            "probability": confidence,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables)
