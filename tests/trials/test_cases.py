"""Inputs that were once misread, and what is right for each."""

import pandas as pd
import pytest

import inducta
from inducta.errors import InputError
from inducta.learning.trials import as_trials, read_trials, record_of

TRIAL = ["participant", "block", "trial", "stimulus", "response", "correct"]
POSITIONS = {"participant": 1, "block": 2, "stimulus": 3, "response": 4, "correct": 5, "rt": 6}


@pytest.fixture(scope="module")
def cases(shared):
    return shared.parent / "cases" / "trials"


def by_person(trials):
    return trials.sort_values("participant", kind="stable")[TRIAL].reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "like"),
    [(f"cf3-{kind}", "cf3") for kind in ("ID", "newest-first", "sorted", "miss0", "mixed-rt")]
    + [("hb20-by-mapping", "hb20")],
)
def test_the_same_trials_in_another_form(cases, name, like):
    trials, expected = read_trials(cases / f"{name}.csv.gz"), read_trials(cases / f"{like}.csv.gz")
    pd.testing.assert_frame_equal(by_person(trials), by_person(expected))


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("subj-idx.csv", {}, {"people": 3, "stimuli": 2}),
        ("osweb-jatos.txt", {}, {"people": 4}),
        ("jspsych-jatos.txt", {}, {"people": 3}),
        ("same-id-two-groups.csv.gz", {"columns": {"participant": "group+participant"}}, {"people": 2}),
        ("cf3-stray.csv.gz", {}, {"keys": 3, "strays": 1}),
        ("hb20-stray.csv.gz", {}, {"keys": 9, "strays": 1}),
        ("nogo-none.csv", {}, {"trials": 12, "misses": 0, "keys": 2}),
        ("jspsych-space.csv", {}, {"trials": 8, "right": 6, "misses": 0}),
        ("gorilla-screens.csv", {"columns": {"stimulus": "picture"}}, {"trials": 4, "right": 3}),
        (
            "inquisit",
            {"columns": {"stimulus": "stimulusitem1"}},
            {"people": 2, "trials": 16, "misses": 4, "blocks": 2},
        ),
        ("no-feedback-scored.csv", {}, {"scored": 8, "outcomes": 4}),
        ("bandit-no-stimulus.tsv", {}, {"people": 2, "outcomes": 12, "misses": 0}),
        ("outcome-points.tsv", {}, {"outcomes": 6}),
        ("mixed-folder", {}, {"people": 4}),
        ("sheets-uneven.xlsx", {}, {"people": 2, "trials": 24}),
        ("cf3-mixed-rt.csv.gz", {"min_rt": 0.15}, {"people": 3, "trials": 1910}),
        ("osweb-dropout", {}, {"people": 3, "trials": 15}),
        ("eprime-no-bom.txt", {"columns": {"stimulus": "Shape"}}, {"trials": 4, "right": 3}),
        ("no-header.txt", {"columns": POSITIONS}, {"trials": 12, "right": 8}),
        ("columns-move.csv", {}, {"trials": 4}),
        ("trials-struct.mat", {}, {"trials": 6, "right": 5}),
    ],
)
def test_counts(cases, name, options, counts):
    trials = read_trials(cases / name, **options)
    people = record_of(trials).people
    table = trials.reindex(columns=[*TRIAL, "outcome"])
    found = dict(people[["trials", "misses", "strays"]].sum())
    found |= dict(zip(["people", "blocks", "_", "stimuli", "keys"], table.nunique(), strict=False))
    found |= {
        "right": table["correct"].sum(),
        "scored": table["correct"].count(),
        "outcomes": table["outcome"].count(),
    }
    assert {name: found[name] for name in counts} == counts


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("same-id-two-groups.csv.gz", {}, r"another group.*'participant': 'group\+"),
        ("cf3-pasted-twice.csv.gz", {}, "hold the same trials of participant 1"),
        ("wide-brackets.csv", {}, "one row for each trial"),
        ("no-header.txt", {}, "no header"),
        ("hb20.csv.gz", {"where": {"mapping": "identity,rigth-shift"}}, "never occurs"),
        ("hb20.csv.gz", {"where": {"mapping!": "Rndom"}}, "never occurs"),
    ],
)
def test_refusals(cases, name, options, message):
    with pytest.raises(InputError, match=message):
        read_trials(cases / name, **options)


def test_participant_1_s_fit_is_their_own(cases):
    forms = [read_trials(cases / f"cf3{kind}.csv.gz") for kind in ("", "-stray", "-miss0", "-two-hands")]
    for trials in [*forms, forms[0].sample(frac=1, random_state=0)]:
        fit = inducta.fit("q-learning", trials, jobs=1).table.set_index("participant").loc["1"]
        assert (fit["log_likelihood"], fit["alpha"]) == (
            pytest.approx(-446.6, abs=0.05),
            pytest.approx(0.205, abs=0.001),
        )


def test_sessions_come_in_their_own_order(cases):
    trials = read_trials(cases / "sessions")
    assert trials["session"].is_monotonic_increasing
    assert trials["mapping"].iloc[0] == "identity"


def test_withholding_counts_towards_accuracy(cases):
    accuracy = read_trials(cases / "gonogo.csv").groupby("participant")["correct"].mean()
    assert accuracy.tolist() == pytest.approx([94 / 120, 101 / 120, 107 / 120])


def test_the_outcome_is_what_was_shown(cases):
    trials = read_trials(cases / "seen-reward.csv")
    assert trials["outcome"].tolist() == pd.read_csv(cases / "seen-reward.csv")["rew"].tolist()
    assert (trials["outcome"] != trials["correct"]).sum() == 3


def test_a_stray_press_does_not_hide_braun_s_task(cases):
    assert inducta.check(cases / "hb20-stray.csv.gz").task.name == "braun2010"


@pytest.mark.parametrize(("encoding", "name"), [("windows-1250", "Łukasz"), ("windows-1251", "Анна")])
def test_encodings(cases, encoding, name):
    assert read_trials(cases / f"{encoding}.csv", encoding=encoding)["participant"][0] == name
    assert any("was read as" in note for note in read_trials(cases / f"{encoding}.csv").attrs["notes"])


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("rewards/gershman2018", {}, (44, 8800, 0)),
        ("rewards/reversal", {}, (386, 34740, 0)),
        ("rewards/gonogo", {}, (110, 49680, 0)),
        ("rewards/twostep", {}, (151, 30200, 380)),
        ("rewards/rlwmp", {}, (35, 30540, 456)),
        ("rewards/fontanesi2019", {}, (27, 6464, 0)),
        ("rewards/volatility", {}, (147, 26460, 36)),
        ("structure/rules", {}, (522, 187920, 3496)),
        ("structure/shifts", {}, (75, 30750, 537)),
        ("structure/contexts", {"columns": {"stimulus": "cue+context"}}, (20, 4320, 22)),
        ("structure/arms", {}, (119, 35700, 0)),
    ],
)
def test_real_studies_of_reward(shared, name, options, counts):
    trials, written = (
        read_trials(shared / f"{name}.csv.gz", **options),
        pd.read_csv(shared / f"{name}.csv.gz"),
    )
    assert (trials["participant"].nunique(), len(trials), trials["response"].isna().sum()) == counts
    assert trials["outcome"].equals(written["outcome"].where(written["response"].notna()).astype(float))
    assert as_trials(trials) is trials


def test_a_go_no_go_fit(cases):
    fit = inducta.fit("q-learning", cases / "nogo-none.csv", jobs=1)
    assert fit.table["log_likelihood"].tolist() == pytest.approx([-3.369], abs=0.001)
