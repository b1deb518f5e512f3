"""The six rules of reading, each on studies that are made up at random."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import inducta
from inducta.errors import InputError
from inducta.learning.trials import as_trials, read_trials, record_of

SEEDS = st.integers(0, 10_000)
TRIAL = ["participant", "stimulus", "response", "correct", "rt"]


def study(seed, people=3, sessions=1, blocks=2, length=24):
    """People who press j, k or l for three pictures, in the order in which they did."""
    rng = np.random.default_rng(seed)
    levels = [[f"p{n}" for n in range(people)], *(range(1, n + 1) for n in (sessions, blocks, length))]
    trials = pd.MultiIndex.from_product(levels, names=["participant", "session", "block", "trial"]).to_frame(
        False
    )
    stimulus = np.concatenate([rng.permutation(3) for _ in range(len(trials) // 3)])
    error = np.where(trials["trial"] > length - 3, 0, rng.integers(3, size=len(trials)))
    return trials.assign(
        stimulus=np.array(["cat", "dog", "owl"])[stimulus],
        response=np.array(list("jkl"))[(stimulus + error) % 3],
        correct=(error == 0).astype(int),
        rt=rng.integers(200, 1500, len(trials)) / 1000,
    )


def rows(trials, columns=TRIAL):
    trials = trials.sort_values("participant", kind="stable")
    return trials[columns].astype(object).where(trials[columns].notna(), None).to_numpy().tolist()


def read_or_none(source, **options):
    try:
        return read_trials(source, **options)
    except InputError:
        return None


@settings(max_examples=20)
@given(
    SEEDS,
    st.sampled_from(["ID", "sub", "PROLIFIC_PID", "vp", "Teilnehmer"]),
    st.sampled_from([["block", "trial"], ["trial"], ["block"], []]),
)
def test_1_people_are_never_merged(seed, name, counters):
    made = study(seed, blocks=2 if "block" in counters else 1)
    trials = read_or_none(made[[*TRIAL, *counters]].rename(columns={"participant": name}))
    assert (trials is None) == (name in ("vp", "Teilnehmer"))
    assert trials is None or rows(trials) == rows(made)


@settings(max_examples=20)
@given(SEEDS, st.integers(5, 48), st.booleans())
def test_1_nobody_counts_twice(seed, copied, shuffled):
    made = study(seed)
    twice = pd.concat([made, made[:copied]])
    assert read_or_none(twice.sample(frac=1, random_state=seed) if shuffled else twice) is None


@settings(max_examples=20)
@given(
    SEEDS,
    st.sampled_from(["in blocks", "throughout", "clock"]),
    st.sampled_from(["shuffled", "reversed", "stimulus", "rt"]),
    st.booleans(),
)
def test_2_order_comes_from_the_columns(seed, stated, disorder, read_first):
    made = study(seed, sessions=2)
    if stated == "throughout":
        made["trial"] = made.groupby(["participant", "session"]).cumcount()
    if stated == "clock":
        made = made.drop(columns="trial").assign(
            timestamp=pd.date_range("2024-03-30", periods=len(made), freq="3s")
        )
    table = read_trials(made) if read_first else made
    disordered = {"shuffled": table.sample(frac=1, random_state=seed), "reversed": table[::-1]}
    trials = as_trials(
        disordered[disorder] if disorder in disordered else table.sort_values(disorder, kind="stable")
    )
    assert rows(trials) == rows(made)
    assert trials["block"].tolist() == np.tile(np.repeat([1, 2, 3, 4], 24), 3).tolist()
    assert trials.sort_values("participant", kind="stable").index.equals(made.index)


HABITS = {
    "a stray key": lambda own: own.assign(
        response=own["response"].mask(own["trial"] * own["block"] == 1, "space"),
        correct=own["correct"] * (own["trial"] > 1),
    ),
    "the other hand": lambda own: own.replace({"response": {"j": "s", "k": "d", "l": "f"}}),
    "milliseconds": lambda own: own.assign(rt=own["rt"] * 1000),
    "misses as 0": lambda own: own.assign(
        response=own["response"].where(own["correct"] == 1, "0"), rt=own["rt"] * own["correct"]
    ),
    "errors as -1": lambda own: own.replace({"correct": {0: -1}}),
    "withholding": lambda own: own.assign(response=own["response"].where(own["response"] == "j", "None")),
    "-1 as a key": lambda own: own.replace({"response": {"j": "-1"}}),
    "no times": lambda own: own.assign(rt=-1),
    "capitals": lambda own: own.assign(response=own["response"].str.upper()),
}


@pytest.mark.parametrize("habit", HABITS)
@settings(max_examples=2)
@given(SEEDS, st.sampled_from(["None", "-1", ""]), st.booleans())
def test_3_a_person_s_trials_do_not_depend_on_anyone_else_s(habit, seed, miss, first):
    made = study(seed, people=2)
    own, other = made[made["participant"] == "p0"].copy(), HABITS[habit](made[made["participant"] == "p1"])
    own.loc[[3, 30], ["response", "correct"]] = miss, 0
    together = read_trials(pd.concat([own, other] if first else [other, own]))
    together["response"] = together["response"].str.lower()
    for part in (own, other):
        alone = read_trials(part)
        alone["response"] = alone["response"].str.lower()
        assert rows(together.loc[part.index]) == rows(alone)
    assert together["response"][own.index].isna().sum() == 2


@settings(max_examples=8)
@given(
    SEEDS,
    st.lists(st.sampled_from(["csv", "tsv", "dat", "parquet", "json"]), min_size=3, max_size=3),
    st.sampled_from(["None", "", "-1", "-"]),
)
def test_4_nothing_is_dropped_or_invented_uncounted(seed, endings, silence):
    made = study(seed).replace({"response": {"l": silence}})
    made["phase"] = np.where(made["trial"] <= 2, "practice", "main")
    silent = made[(made["response"] == silence) & (made["phase"] == "main")]
    assume(silent.groupby("participant")["correct"].mean().min() > 0.2)  # Rarer, and it is rightly queried.
    made["reward"] = (made["correct"] * 10).where(made["block"] == 1)
    with tempfile.TemporaryDirectory() as folder:
        for (person, own), ending in zip(made.groupby("participant"), endings, strict=True):
            path = Path(folder) / f"{person}.{ending}"
            if ending in ("parquet", "json"):
                own.to_parquet(path) if ending == "parquet" else own.to_json(path, orient="records")
            else:
                own.to_csv(path, index=False, sep="," if ending == "csv" else "\t")
        (Path(folder) / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
        trials = read_trials(folder, where={"phase": "main"}, min_rt=0.25)
    counts = {
        finding.topic: finding.count for finding in record_of(trials).findings if finding.kind == "left out"
    }
    kept = made[
        (made["phase"] == "main")
        & ((made["rt"] > 0.25) | (made["response"] == silence) & (silence in ("None", "")))
    ]
    assert len(trials) == len(kept) == len(made) - counts["where"] - counts["fast"]
    assert counts["files"] == 1
    assert not trials["response"][kept["correct"].to_numpy() == 1].hasnans
    assert trials["outcome"][kept["reward"].isna().to_numpy()].isna().all()


@settings(max_examples=6)
@given(SEEDS, st.sampled_from(["nothing", "stimulus", "response"]))
def test_5_trials_are_checked_against_their_task(seed, fault):
    task = inducta.Task(stimuli=["cat", "dog", "owl"], responses=list("jkl"))
    made = study(seed)
    if fault != "nothing":
        made.loc[made.index % 4 == 0, fault] = "x"
    result = inducta.check(made, task)
    assert (result.problem is None) == (fault == "nothing")


@settings(max_examples=6)
@given(SEEDS, st.permutations([1, 2, 3]))
def test_6_two_readings_stop_and_the_named_option_settles_them(seed, numbers):
    made = study(seed, blocks=3)
    made["block"] = np.array(numbers)[made["block"] - 1]
    if numbers != [1, 2, 3]:
        with pytest.raises(InputError, match=r"comes after block .* order='columns'.* order='file'"):
            read_trials(made)
    else:
        assert rows(read_trials(made)) == rows(made)
    by_file, by_columns = read_trials(made, order="file"), read_trials(made, order="columns")
    assert rows(by_file) == rows(as_trials(by_file.sample(frac=1, random_state=seed))) == rows(made)
    assert rows(by_columns) == rows(made.sort_values(["participant", "block"], kind="stable"))
