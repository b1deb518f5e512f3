"""Running the chains: a warm-up that adapts the proposals, and then fixed moves until the draws suffice."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from inducta import progress
from inducta.fitting.population.model import Group, Population, Spread
from inducta.fitting.population.moves import CHAINS, State, scored
from inducta.fitting.population.quantities import ENOUGH, R_HAT, derived, diagnose, sampled
from inducta.fitting.population.sweeps import Stretch, Tuning
from inducta.fitting.population.tuning import first_tuning, retune
from inducta.fitting.problem import Result
from inducta.fitting.runner import Runner
from inducta.fitting.sampling import DRAWS
from inducta.fitting.space import generator
from inducta.parallel import spread

KEPT = DRAWS // CHAINS  # in each chain
WINDOWS = (10, 15, 25, 50, 80)  # sweeps, after each of which the proposals are fitted anew
TRIAL_SPACING = 2
PROMISING = 30  # effective draws in a trial run, with which the warm-up ends
MOST_STORED = 3 * KEPT
LEAST_GROWTH, MOST_GROWTH = 0.15, 0.6  # of a run, between two looks at whether it has converged
PIECE = 250  # sweeps that an interruption may lose


@dataclass(frozen=True)
class Draws:
    """Groups and people's coefficients by (chain, draw), and the proposals and `sweeps` that made them."""

    groups: Group
    coefficients: np.ndarray
    tuning: Tuning
    sweeps: int


class _Chains:
    """The chains' present state and proposals."""

    def __init__(self, population: Population, starts: np.ndarray, runner: Runner, label: str) -> None:
        self.population, self.runner, self.label, self.sweeps = population, runner, label, 0
        self.state = _first_state(population, starts, self._generator("start"))
        self.tuning = first_tuning(population, self.state)
        self._signature = _signature(population) if runner.checkpoint else b""

    def _generator(self, purpose: str) -> np.random.Generator:
        return generator(self.population.problem.seed, "chains", self.label, purpose, self.sweeps)

    def run(self, count: int, spacing: int, doing: str) -> Result:
        """As `Stretch.run`, a piece at a time."""
        most = max(PIECE // spacing, 1)
        sizes = [min(most, count - done) for done in range(0, count, most)]
        pieces = []
        with progress.bar(f"Sampling {self.label}: {doing}", count) as advance:
            for size in sizes:
                pieces.append(self._piece(size, spacing))
                advance(size)
        joined = {
            name: np.concatenate([piece[name] for piece in pieces]) for name in ("groups", "coefficients")
        }
        averaged = {
            name: np.average([piece[name] for piece in pieces], 0, sizes) for name in ("taken", "jumps")
        }
        return joined | averaged

    def _piece(self, count: int, spacing: int) -> Result:
        population, runner = self.population, self.runner
        stretch = Stretch(
            population,
            self.state,
            self.tuning,
            count=count,
            spacing=spacing,
            random=self._generator("sweeps"),
            jobs=runner.jobs,
        )
        place = repr((self.label, self.sweeps, count, spacing)).encode() + self.state.coefficients.tobytes()
        key = sha256(self._signature + place).hexdigest()
        if (piece := runner.load(key)) is None:
            [piece] = spread(Stretch.run, [stretch], cluster=runner.cluster)
            runner.save(key, piece)
        self.state = State(population.unflatten(piece["groups"][-1]), piece["last"], piece["scores"])
        self.sweeps += count * spacing
        return piece

    def adapt(self, stretch: Result, sweeps: int, surveyed: bool) -> None:
        with progress.bar(f"Sampling {self.label}: fitting the proposals"):
            runner = self.runner if surveyed else None
            random = self._generator("tuning")
            self.tuning = retune(self.population, self.state, self.tuning, stretch, sweeps, runner, random)


def draw(population: Population, starts: np.ndarray, runner: Runner, label: str, most: int) -> Draws:
    """Sample until every group quantity has converged, or `most` sweeps are done.

    `starts` has the probits of parameters under which each person's data are possible.
    """
    chains = _Chains(population, starts, runner, label)
    stretch, spacing = _warm_up(chains, most)
    groups, coefficients = stretch["groups"], stretch["coefficients"]
    while True:
        kept = np.linspace(0, len(groups) - 1, KEPT).round().astype(int)
        found = population.unflatten(groups[kept].swapaxes(0, 1))
        effective, shortfall = _shortfall(population, found)
        room = (most - chains.sweeps) // spacing
        if shortfall < 1 or room < 2:
            return Draws(found, coefficients[kept].swapaxes(0, 1), chains.tuning, chains.sweeps)
        growth = np.clip(shortfall - 1, LEAST_GROWTH, MOST_GROWTH)
        count = min(int(len(groups) * growth), room)
        if len(groups) + count > MOST_STORED:  # Keep every other draw, and from now on draw half as often.
            groups, coefficients = groups[1::2], coefficients[1::2]
            count, spacing = count // 2, 2 * spacing
        more = chains.run(count, spacing, f"{effective:.0f} effective draws so far")
        groups = np.concatenate([groups, more["groups"]])
        coefficients = np.concatenate([coefficients, more["coefficients"]])


def _warm_up(chains: _Chains, most: int) -> tuple[Result, int]:
    """Adapt until a trial run is promising; give that run, whose proposals are final, and its spacing."""
    for sweeps in WINDOWS:
        window = chains.run(sweeps, spacing=1, doing="warming up")
        chains.adapt(window, sweeps, surveyed=sweeps == WINDOWS[-1])
    spacing = TRIAL_SPACING
    while True:
        trial = chains.run(KEPT, spacing, "warming up")
        groups = chains.population.unflatten(trial["groups"].swapaxes(0, 1))
        effective, _ = _shortfall(chains.population, groups)
        if effective >= PROMISING or chains.sweeps > most / 10:
            return trial, spacing
        chains.adapt(trial, KEPT * spacing, surveyed=True)
        spacing *= 2


def _shortfall(population: Population, groups: Group) -> tuple[float, float]:
    """The fewest effective draws, and about how many times as long the run must be: under 1 if it is done."""
    for quantities in (sampled, derived):
        effective, r_hat = diagnose(quantities(population, groups))
        shortfall = max(ENOUGH / effective.min(), (r_hat.max() - 1) / (R_HAT - 1))
        if shortfall >= 1:
            break
    return effective.min(), shortfall


def _first_state(population: Population, starts: np.ndarray, random: np.random.Generator) -> State:
    """Everyone has their starting parameters in every condition. The chains' groups are scattered."""
    coefficients = np.zeros((CHAINS, population.people, population.size))
    weights = np.zeros((CHAINS, len(population.weight_mean)))
    for regression, own, shared in population.regressions.spans:
        coefficients[..., own.start] = starts[:, regression.parameter]
        weights[:, shared.start] = starts[:, regression.parameter].mean()
    weights += population.weight_sd * random.normal(0, 0.3, weights.shape)
    sd = random.uniform(1, 3, (CHAINS, population.size)) / population.sd_rate
    group = Group(weights, Spread(sd[..., None] * population.identity))
    return State(group, coefficients, scored(population.likelihood, coefficients))


def _signature(population: Population) -> bytes:
    """A digest of the model and the data, by which saved pieces are known."""
    problem, regressions = population.problem, population.regressions
    digest = sha256("".join(problem.probe.signatures).encode())
    for array in (
        regressions.condition,
        population.likelihood.to_probits,
        population.loadings,
        population.same_block,
    ):
        digest.update(array.tobytes())
    return digest.digest()
