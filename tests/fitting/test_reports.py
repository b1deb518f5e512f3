"""What the reports of fits, recovery and power say."""

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fitting.toys import ONE, TWO, tosses
from scipy import stats

import inducta
from inducta.fitting.recoverability import measure_recovery
from inducta.learning.analysis import block_table
from inducta.learning.analysis.opening import holm
from inducta.learning.learners import NAMES, get_learner

AWKWARD = "it's $(rm) <b>&.csv"


def command_in(folder):
    page = Path(folder, "report.html").read_text()
    return html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page, re.DOTALL)[1])


@pytest.fixture
def bandit(tmp_path, monkeypatch):
    """Four people, 30% of whose responses are quicker than 0.3 s; the working folder is empty."""
    monkeypatch.chdir(tmp_path)
    trials = inducta.simulate("q-learning", 4, task="reversal", alpha=0.4, beta=6)
    return trials.assign(rt=np.resize([0.2, 0.2, 0.2, *[0.8] * 7], len(trials)))


def test_a_fit_names_its_losses_and_its_command_repeats_it(bandit, cli):
    bandit.drop(columns="inducta_key").to_csv(AWKWARD, index=False)
    words = ["fit", AWKWARD, "--model", "q-learning", "--min-rt", "0.3", "--out", "fit"]
    assert "That is 30% of the trials" in cli(*words).err
    opening = html.unescape(Path("fit/report.html").read_text().partition("<nav")[0])
    assert all(said in opening for said in (AWKWARD, "of 4 participants", "30% of the trials"))
    assert "<b>&" not in Path("fit/report.html").read_text()
    assert shlex.split(command_in("fit")) == ["inducta", *words]

    # A plan is for the pilot's design: the same trials, less the fast ones.
    plan = inducta.power("q-learning", like="fit", effect={"alpha": 1}, pool=8, participants=20)
    assert f"{round(0.7 * len(bandit)):,} trials of 4 participants" in plan.design
    Path(AWKWARD).unlink()
    with pytest.raises(inducta.InputError, match="Give the pilot's files, or a task"):
        inducta.power("q-learning", like="fit", effect={"alpha": 1})


def test_the_python_call_repeats_a_fit_of_a_table_in_memory(bandit):
    fit = inducta.fit("q-learning", bandit, "map", fixed={"beta": np.float64(5)}, seed=3)
    fit.write("fit")
    assert not [file for file in Path("fit").glob("*.csv") if "response" in pd.read_csv(file)]
    exec(command_in("fit"), {"trials": bandit})
    for name in ("fits.csv", "scores.csv", "predictive.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(f"fit/{name}"), pd.read_csv(f"fit-again/{name}"))
    assert "alpha ~ Uniform over [0, 1]" in fit.methods
    assert "We fixed beta = 5." in Path("fit/methods.txt").read_text()
    with pytest.raises(inducta.InputError, match="a table in memory"):
        inducta.power("q-learning", like="fit", effect={"alpha": 1})


def test_guessing_is_never_passed_off_as_learning(bandit):
    noise = bandit[["participant", "outcome"]].assign(
        response=np.random.default_rng(0).choice(["1", "2"], len(bandit)), correct_response="1"
    )
    fit = inducta.fit("q-learning", noise)
    assert fit.scores["guessing"].tolist() == pytest.approx([-len(noise) / 4 * np.log(2)] * 4)
    plan = inducta.power("q-learning", like=fit, effect={"alpha": 1}, pool=8, participants=20)
    analysis = inducta.analyze(noise).report
    assert "from a table in memory." in analysis.about
    assert all("may be noise" in " ".join(each.cautions) for each in (fit, plan, analysis))
    learned = inducta.fit("q-learning", bandit), inducta.analyze(bandit).report
    assert not any("may be noise" in " ".join(each.cautions) for each in learned)


def test_a_capped_block_stays_capped_when_fast_trials_are_dropped():
    def block(person, number, responses):
        stimuli = np.resize(["a", "b"], len(responses))
        times = np.resize([0.5, 0.1, 0.5], len(responses))
        columns = {"participant": person, "block": number, "stimulus": stimuli, "response": list(responses)}
        return pd.DataFrame(columns).assign(correct_response=stimuli, rt=times)

    learned = [block(person, number, "ba" * person + "ab") for person in range(1, 5) for number in (1, 2)]
    trials = pd.concat([*learned, block(5, 1, "ba" * 10), block(5, 2, "baab")], ignore_index=True)
    assert block_table(trials, min_rt=0.2)["status"].tolist() == ["complete"] * 8 + ["capped", "complete"]


def test_a_model_that_misses_the_peoples_curve_is_named():
    data = tosses(**{str(person): (45, 5, 5, 45) for person in range(12)})
    [caution] = inducta.fit([TWO, ONE], data, starts=2).cautions
    people, model = map(
        float, re.fullmatch(r"one misses .* have (\S+) and the model (\S+)\.", caution).groups()
    )
    assert (abs(people - 0.5), model) == pytest.approx((0.4, 0.5), abs=0.03)


@pytest.mark.parametrize(
    ("people", "bias", "reach", "verdict"),
    [(100, 0, 0.1, "yes"), (100, 0.4, 0.6, "no"), (100, 0, 0.02, "no"), (6, 0, 0.1, "undecided")],
)
def test_a_high_correlation_is_not_enough_for_recovery(people, bias, reach, verdict):
    true = np.linspace(0, 1, people)
    estimate = true + bias + np.random.default_rng(0).normal(0, 0.04, people)
    table = pd.DataFrame(
        {"true": true, "estimate": estimate, "lower": estimate - reach, "upper": estimate + reach}
    )
    row = measure_recovery(table)
    assert (row["r"] > 0.98, row["verdict"], row["recovered"]) == (True, verdict, verdict == "yes")
    expected = stats.pearsonr(true, estimate).confidence_interval()
    assert (row["r_lower"], row["r_upper"]) == pytest.approx(tuple(expected), abs=1e-4)


def test_holms_correction_stops_at_the_first_failure():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])).tolist() == [True, False, False, True]


@pytest.mark.parametrize("name", NAMES)
def test_every_learner_has_equations_that_name_its_free_parameters(name):
    learner = get_learner(name)
    described = learner.described()
    said = " ".join([described.text, *described.equations])
    assert described.equations
    assert [p.name for p in learner.parameters if p.free and p.name.partition("_")[0] not in said] == []


def test_a_learner_of_ones_own_is_described_by_its_docstrings():
    def update(memory, p, block, stimulus, response, outcome):
        """Count the wins."""

    usual = get_learner("q-learning")
    own = inducta.Learner("mine", usual.parameters[:2], usual.start, usual.choose, update, logits=True)
    assert "After feedback: Count the wins." in own.described().text
