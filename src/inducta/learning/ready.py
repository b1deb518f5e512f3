"""The tasks that can be given by name."""

from collections.abc import Callable
from itertools import permutations, product
from typing import Any

from inducta.learning import environments
from inducta.learning.presentation import SHAPES, TEXT
from inducta.learning.structures import Structure
from inducta.learning.task import Block, Task, braun2010


def _one_block(name: str, environment: environments.Environment, trials: int, **more: Any) -> Task:
    return Task(name, groups={"1": [Block(trials=trials)]}, environment=environment, **more)


def _set_sizes() -> Task:
    """After Collins & Frank (2012): 2 to 6 new stimuli in each block, each shown 12 times on average."""
    sizes = (3, 6, 2, 5, 4, 4, 5, 2, 6, 3)
    return Task(
        "set-sizes",
        stimuli="123456",
        responses="jkl",
        groups={"1": [Block(trials=12 * size, set_size=size) for size in sizes]},
        one_to_one=False,
        recurring=False,
        pictures={"stimuli": SHAPES},
        deadline=2.0,
    )


def _rules() -> Task:
    """After Badre et al. (2010): under one colour the shape decides the key, under the other the pattern."""
    levels = list(product((1, 2), (1, 2, 3), (1, 2, 3)))
    labels = [f"c{colour}s{shape}p{pattern}" for colour, shape, pattern in levels]
    orders = list(permutations((1, 2, 3)))
    mappings = {
        f"rule-{number}": [
            by_shape[shape - 1] if colour == first else by_pattern[pattern - 1]
            for colour, shape, pattern in levels
        ]
        for number, (first, by_shape, by_pattern) in enumerate(product((1, 2), orders, orders), 1)
    }
    return Task(
        "rules",
        stimuli=labels,
        responses="jkl",
        groups={"1": [Block("hierarchical", trials=360)]},
        structures=[Structure("hierarchical", mappings)],
        one_to_one=False,
        features={
            name: {label: own[place] for label, own in zip(labels, levels, strict=True)}
            for place, name in enumerate(("colour", "shape", "pattern"))
        },
        deadline=3.0,
    )


def _contexts() -> Task:
    """After Gershman (2017): does a food, a restaurant or the pair make people sick?

    Each round trains two foods in two restaurants, and then tests without feedback, with a new one of each.
    """
    pairs = [
        *product(("rice", "soup"), ("cafe", "diner")),
        ("rice", "inn"),
        ("fish", "cafe"),
        ("fish", "inn"),
    ]
    labels = [f"{food} at the {restaurant}" for food, restaurant in pairs]
    # For each pair, 1 is sick and 2 is well.
    causes = {"cue": (1, 1, 2, 2, 1, 2, 2), "pair": (1, 2, 2, 1, 2, 2, 2), "context": (1, 2, 1, 2, 2, 1, 2)}
    rounds = [[Block(cause, trials=20, set_size=4), Block(trials=7, feedback=False)] for cause in causes]
    return Task(
        "contexts",
        stimuli=labels,
        responses=("sick", "well"),
        groups={"1": [block for blocks in rounds * 3 for block in blocks]},
        other_mappings=causes,
        one_to_one=False,
        recurring=False,
        features={
            name: {label: pair[place] for label, pair in zip(labels, pairs, strict=True)}
            for place, name in enumerate(("cue", "context"))
        },
        pictures={"stimuli": TEXT},
    )


def _arms() -> Task:
    """After Schulz et al. (2020). The options are shown as text, which keeps them in their order."""
    rounds = [Block(trials=10)] * 30
    return Task("arms", groups={"1": rounds}, environment=environments.trends(), pictures={"options": TEXT})


READY: dict[str, Callable[[], Task]] = {
    "braun2010": braun2010,
    "bandit": lambda: _one_block("bandit", environments.bandit([0.7, 0.3], shuffled=True), 100),
    "reversal": lambda: _one_block("reversal", environments.bandit([0.8, 0.2], reverse_every=25), 200),
    "three-arm-reversal": lambda: _one_block(
        "three-arm-reversal", environments.bandit([0.8, 0.2, 0.2], reverse_every=15), 90
    ),
    "go-no-go": lambda: _one_block("go-no-go", environments.go_no_go(each=3), 240),
    "two-step": lambda: _one_block("two-step", environments.two_step(), 200),
    "set-sizes": _set_sizes,
    "rules": _rules,
    "shifts": lambda: _one_block("shifts", environments.shifts(), 410, deadline=3.0),
    "contexts": _contexts,
    "arms": _arms,
}
