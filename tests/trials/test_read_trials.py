import contextlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inducta.errors import InputError
from inducta.learning.trials import as_trials, read_trials
from inducta.tables import write_table

HEADER = "participant,stimulus,response,correct"


@pytest.fixture
def save(tmp_path):
    def save(rows, more="", name="trials.csv", header=HEADER):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join([header + more, *rows.split(" / ")]), encoding="utf-8")
        return path

    return save


def cells(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("right", "wrong"), [(1, 0), ("TRUE", "false"), (1, -1), ("1.0", "0.0"), ("yes", "No")]
)
def test_any_coding_of_correct_gives_the_same(save, right, wrong):
    trials = read_trials(save(f"p,1,1,{right} / p,2,1,{wrong} / p,2,2,{wrong} / p,1,,{wrong}"))
    assert cells(trials["correct"]) == [1, 0, 0, None]


def test_a_score_of_minus_one_beside_zeros(save):
    assert cells(read_trials(save("p,1,1,1 / p,2,3,0 / p,2,4,-1"))["response"]) == [1, 3, None]
    unclear = save("p,1,1,1 / p,2,3,0 / p,2,1,-1")
    with pytest.raises(InputError, match="row 4: correct is -1, which is ambiguous"):
        read_trials(unclear)
    assert cells(read_trials(unclear, missing=-1)["correct"]) == [1, 0, None]


def test_files_may_code_correct_differently(save):
    files = [save("p,1,1,1 / p,2,1,0", name="p.csv"), save("q,1,1,1 / q,2,1,-1", name="q.csv")]
    assert read_trials(files)["correct"].tolist() == [1, 0, 1, 0]


def test_a_miss_is_kept_and_counted(save):
    trials = read_trials(save("p,1,1,1 / p,2,NA,NA / p,1,1,1"))
    assert cells(trials["response"]) == cells(trials["correct"]) == [1, None, 1]
    assert "1 of 3 trials were missed (no response)." in trials.attrs["notes"]


def test_misses_by_time_or_by_the_user_s_code(save):
    path = save("p,1,1,1,0.5 / p,2,4,0,-1 / p,2,1,0,99 / p,2,x,0,0.6 / p,2,1,0,7 / p,2,2,0,0.6", ",rt")
    assert cells(read_trials(path, missing=["X", 7])["response"]) == [1, None, None, None, None, 2]


def test_times_that_were_not_recorded_are_no_misses(save):
    trials = read_trials(save("p,1,1,1,-1 / p,2,1,0,-1", ",rt"))
    assert (trials["correct"].tolist(), cells(trials["rt"])) == ([1, 0], [None, None])


def test_a_last_stimulus_is_no_footer(save):
    trials = read_trials(save("tree,f,1 / total,j,0", header="stimulus,response,correct"))
    assert trials["stimulus"].tolist() == ["tree", "total"]


def test_minus_one_can_be_a_choice(save):
    go_no_go = save(
        "1,32,32,1,400 / 2,-1,-1,1,-1 / 1,-1,32,0,-1", header="stimulus,key_press,Correct,Accuracy,rt"
    )
    trials = read_trials(go_no_go)
    assert (trials["response"].tolist(), trials["correct"].tolist()) == ([32, -1, -1], [1, 1, 0])
    assert read_trials(save("p,1,1,1,0.5 / p,1,-1,0,0.5", ",rt"))["response"].tolist() == [1, -1]


@pytest.mark.parametrize("keys", [[0, 1, 2, 3], [1, 2, 3, 4], list("asdf")])
def test_any_labels_are_responses(save, keys):
    assert read_trials(save(" / ".join(f"p,1,{key},0" for key in keys)))["response"].tolist() == keys


def test_one_label_however_it_is_written(save):
    trials = read_trials([save("p,2.0,F,1 / p,02,f,1", name="a.csv"), save("q,2,f,1", name="b.csv")])
    assert (trials["stimulus"].tolist(), trials["response"].tolist()) == ([2] * 3, ["f"] * 3)
    assert read_trials(save("p,1,num_7,0 / p,1,end,0 / p,1,7,0"))["response"].tolist() == [7, 1, 7]


def test_ids_are_text(save):
    trials = read_trials(save("0506,1,1,1 / 506,1,1,1 / s1,1,1,1 / NA,1,1,1"))
    assert trials["participant"].tolist() == ["0506", "506", "s1", "NA"]


def test_mapping_names_tolerate_case_and_spacing(save):
    names = ["Right Shift", "left_shift", "HM", "verticalMirror", "turn+1", "turn-1", "Turn-1"]
    trials = read_trials(save(" / ".join(f"p,1,1,1,{name}" for name in names), ",Mapping"))
    expected = [
        "right-shift",
        "left-shift",
        "horizontal-mirror",
        "vertical-mirror",
        "turn+1",
        "turn-1",
        "turn-1",
    ]
    assert trials["mapping"].tolist() == expected
    assert trials["block"].tolist() == [1, 2, 3, 4, 5, 6, 6]


def test_scores_and_the_answer_key(save):
    trials = read_trials(save("p,1,old ,0,old / p,2,new,1,new", ",correct_response"))
    assert trials["correct"].tolist() == [0, 1]
    assert any("contradict" in note and "row 2" in note for note in trials.attrs["notes"])
    unscored = save("1,a,a / 2,a,b / 2,,b", header="stimulus,response,correct_response")
    assert cells(read_trials(unscored)["correct"]) == [1, 0, None]


@pytest.mark.parametrize(
    ("name", "times"), [("rt", (0.15, 0.151)), ("rt", (150, 151)), ("RT (ms)", (150, 151))]
)
def test_min_rt_drops_trials_at_or_below_it(save, name, times):
    trials = read_trials(save(f"p,1,1,1,{times[0]} / p,2,1,1,{times[1]}", f",{name}"), min_rt=0.15)
    assert trials[["rt", "source_row"]].to_numpy().tolist() == [[0.151, 3]]


def test_where(save):
    path = save("0506,1,1,1,Main / 506,2.0,1,1,main / 7,3,1,1,practice", ",phase")
    for where, stimuli in [
        ({"Phase": "main"}, [1, 2]),
        ({"phase!": "main"}, [3]),
        ({"stimulus": [2, 3], "participant": 506}, [2]),
    ]:
        assert read_trials(path, where=where)["stimulus"].tolist() == stimuli


def test_a_person_s_files_are_joined_in_order(save, tmp_path):
    for run in (10, 2):
        save(f"{run},1,1", name=f"sub-01_task-a_run-{run}_events.tsv", header="stimulus,response,correct")
    save("sub-01,25", name="participants.tsv", header="participant_id,age")
    save("", name="aborted.csv", header="")
    (tmp_path / "README.txt").write_text('About\nthese, data\nwhich, "we, all, took\n')
    trials = read_trials(tmp_path)
    assert trials[["participant", "block", "stimulus"]].to_numpy().tolist() == [
        ["sub-01", 1, 2],
        ["sub-01", 1, 10],
    ]


def test_files_of_one_name_in_two_folders_are_two_people(save, tmp_path):
    for person in "ab":
        save("1,1,1", name=f"{person}/data.csv", header="stimulus,response,correct")
    assert read_trials(tmp_path)["participant"].tolist() == ["a/data", "b/data"]


@pytest.mark.parametrize(("later", "blocks"), [("1,1", [1, 2, 3]), ("2,1", [1, 2, 3]), ("2,2", [1, 2, 2])])
def test_a_second_session_continues_or_starts_blocks(save, later, blocks):
    first = save("p,1,1,1,1,1 / p,1,1,1,2,1", ",block,trial", "a.csv")
    assert read_trials([first, save(f"p,1,1,1,{later}", ",block,trial", "b.csv")])["block"].tolist() == blocks


def test_two_people_with_one_id_are_not_joined(save):
    def study(name, people, group):
        return save(" / ".join(f"{person},1,1,1,{group}" for person in people), ",group", name)

    first = study("a.csv", "12345", "x")
    assert read_trials([first, study("day2.csv", "1234", "x")])["participant"].nunique() == 5
    for other in (study("b.csv", "56789", "x"), study("c.csv", "12345", "y")):
        with pytest.raises(InputError, match=r"row 2: Participant . is also in .*a\.csv"):
            read_trials([first, other])


def test_a_copy_is_not_counted_twice(save):
    rows = " / ".join(["p,1,1,1"] * 10)
    first = save(rows)
    assert len(read_trials([first, first])) == 10
    with pytest.raises(InputError, match="hold the same trials"):
        read_trials([first, save(rows, name="copy.csv")])


@pytest.mark.parametrize(
    ("rows", "more", "options", "message"),
    [
        ("p,1,1,1 / p,1,1,maybe", "", {}, "row 3: correct is 'maybe'"),
        ("p,1,1,1 / q,1,1,", "", {}, "row 3: correct is empty"),
        ("p,1,1,1 / p,,1,1", "", {}, "row 3: The stimulus is missing"),
        ("p,1,1,1 / q,1,1,1 / ,1,1,1", "", {}, "row 4: The participant is missing"),
        ("1.54385E+12,1,1,1", "", {}, "row 2: .* rounded by a spreadsheet"),
        ("1,1,1,1 / 2,1,1,1 / NA,1,1,1", "", {}, "row 4: The id 'NA' says that it is missing"),
        ("p,1,1,1,slow", ",rt", {}, "row 2: rt 'slow' is not a number"),
        (" / ".join(["p,1,1,1,1 / p,1,1,1,2"] * 4), ",block", {}, "row 4: .* mixed up"),
        ("p,1,1,1", "", {"columns": {"response": "key"}}, "no column 'key'"),
        ("p,1,1,1", "", {"where": {"phase": "main"}}, "no column 'phase'"),
        ("p,1,1,1", "", {"where": {"stimulus": 2}}, "'2' never occurs in stimulus"),
        ("p,1,1,1", "", {"min_rt": 0.1}, "needs reaction times"),
        ("p,1,1,1,0.5", ",rt", {"min_rt": 150}, "in seconds"),
    ],
)
def test_bad_input_names_file_row_and_cause(save, rows, more, options, message):
    with pytest.raises(InputError, match=rf"trials\.csv.*{message}"):
        read_trials(save(rows, more), **options)


def test_frames_are_read_as_files_are(save, tmp_path):
    path = save("=p,1,1,1,0.5,007 / =p,2,-1,-1,-1,008", ",rt,item")
    trials = read_trials(path)
    assert as_trials(trials) is trials
    write_table(trials, tmp_path / "again.csv")
    columns = trials.columns.drop(["source_file", "source_row", "inducta_key"])
    for again in (as_trials(pd.read_csv(path, dtype={"item": str})), read_trials(tmp_path / "again.csv")):
        pd.testing.assert_frame_equal(again[columns], trials[columns])


CELL = st.sampled_from(["", "1", "1", "0", "-1", "2.0", "a", "NA", "-", "[]", "99"])
NAMES = ["participant", "block", "trial", "mapping", "group", "rt", "correct_response", "set_size", "sender"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(NAMES), unique=True, max_size=3), st.data())
def test_any_table_gives_clean_trials_or_a_message(names, data):
    names = ["stimulus", "response", "correct", *names]
    rows = data.draw(st.lists(st.tuples(*[CELL] * len(names)), max_size=3))
    with contextlib.suppress(InputError):
        trials = as_trials(pd.DataFrame(rows, columns=names))
        assert as_trials(trials) is trials
