"""The visual Turing test and its scoring."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage, stats

from inducta import InputError, characters
from inducta.characters import pen

KEY = pd.DataFrame({"sheet": range(1, 11), "machine": list("ABBABAABAB")})


def answers(right):
    """A judge who gets the first few sheets right, and the rest wrong."""
    flipped = KEY["machine"].map({"A": "B", "B": "A"})
    return KEY.assign(machine=KEY["machine"].where(KEY.index < right, flipped))


def test_the_key_names_the_grid_that_the_machine_drew(cli, tmp_path):
    corner = [np.array([(30.0, 20), (30, 80), (75, 80)])]
    (tmp_path / "mine" / "L").mkdir(parents=True)
    for drawer in range(10):  # these people all draw exactly alike, so their grid is known
        (tmp_path / "mine" / "L" / f"{drawer}.txt").write_text(pen.format_strokes(corner))
    command = (
        "characters",
        "turing",
        "make",
        "--source",
        tmp_path / "mine",
        "--sheets",
        4,
        "--out",
        tmp_path / "t",
    )
    assert cli(*command).status == 0
    key = pd.read_csv(tmp_path / "t" / "key.csv")
    assert sorted(key["machine"]) == list("AABB")
    for number, machine in zip(key["sheet"], key["machine"], strict=True):
        sheet = np.asarray(Image.open(tmp_path / "t" / "judges" / f"sheet-{number:03}.png")) == 0
        for side, left in (("A", 21), ("B", 380)):
            human = (sheet[156:261, left : left + 105] == characters.render(corner)).all()
            assert human == (side != machine)
    assert pd.read_csv(tmp_path / "t" / "judges" / "answers.csv")["machine"].isna().all()
    assert "key would be lost" in cli(*command).err
    assert "needs 19 characters" in cli(*command, "--task", "alphabet", "--out", tmp_path / "u").err


def test_a_sheet_of_new_characters_shows_ten_of_omniglots_above_the_grids(shared):
    test = characters.turing_test(1, task="alphabet", alphabets=["Tifinagh"])
    assert test.key["source"].tolist() == ["Tifinagh"]
    assert ndimage.label(ndimage.binary_fill_holes(np.asarray(test.sheets[0]) == 232))[1] >= 10


def test_the_level_is_the_judges_mean_with_students_interval():
    result = characters.score_turing_test([answers(9), answers(5), answers(4)], KEY)
    interval = stats.ttest_1samp([90, 50, 40], 50).confidence_interval()
    assert result.to_dict() == {
        "identification_level": 60,
        "low": pytest.approx(max(interval.low, 0)),
        "high": pytest.approx(min(interval.high, 100)),
        "judges": 3,
        "judges_above_chance": 1,
    }
    assert result.judges["p"][0] == pytest.approx(11 / 1024)


def test_one_judge_gets_an_exact_interval():
    result = characters.score_turing_test(answers(7), KEY).to_dict()
    assert (result["low"] / 100, result["high"] / 100) == pytest.approx(
        stats.binomtest(7, 10).proportion_ci()
    )


def test_a_judge_is_one_however_the_accents_are_encoded():
    composed, decomposed = "Zo\u00eb", "zoe\u0308"
    first = answers(10)[:6].assign(judge=[composed, decomposed] * 3)
    second = answers(10)[6:].assign(judge=[decomposed, "Zoe", "राम", "रमा"])
    judges = characters.score_turing_test([first, second], KEY).judges
    assert dict(judges[["judge", "answers"]].to_numpy()) == {composed: 7, "Zoe": 1, "राम": 1, "रमा": 1}


def test_answers_are_read_as_people_type_them(cli, tmp_path):
    KEY.to_csv(tmp_path / "key.csv", index=False)
    typed = "Our class\n\nJudge;Sheet;Answer\nAnn;sheet-001.png; left\n;2;a\n;3;\nBo;01;A\nBO.;2;Right\n"
    (tmp_path / "class.csv").write_text(typed, "utf-16")
    run = cli(
        "characters", "turing", "score", tmp_path / "class.csv", "--key", tmp_path / "key.csv", "--json"
    )
    assert json.loads(run.out)["identification_level"] == 75


@pytest.mark.parametrize(
    ("sheets", "sides", "message"),
    [
        ([1, 11], "AB", "row 2.*no sheet 11"),
        ([1, 2], "AC", "row 2.*'C' is not A, B"),
        ([1, 1], "AB", "row 2.*comes twice"),
        ([1, 2], ["", ""], "no answers"),
    ],
)
def test_bad_answers_are_named(sheets, sides, message):
    with pytest.raises(InputError, match=message):
        characters.score_turing_test(pd.DataFrame({"sheet": sheets, "machine": list(sides)}), KEY)
