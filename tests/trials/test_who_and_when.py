"""Who is who, in which order, and in which block."""

import json
import pickle

import pandas as pd
import pytest

import inducta
from inducta.errors import InputError
from inducta.learning.trials import as_trials, attached_task, read_trials, record_of
from inducta.tables import write_table

HEAD = "stimulus,response,correct"


def series(before, count=6, first=1):
    """Trials numbered from `first`, whose stimuli count along with them."""
    return " / ".join(
        f"{before}{trial},s{trial * trial % 7},f,{trial % 2}" for trial in range(first, first + count)
    )


def column(trials, name):
    return trials[name].tolist()


def test_ids_that_differ_only_in_spelling(write):
    both = write(f"participant,trial,{HEAD} / {series('1,')} / {series('1.0,')}")
    assert read_trials(both)["participant"].unique().tolist() == ["1", "1.0"]
    days = write(f"participant,session,trial,{HEAD} / {series('p1,1,')} / {series('P1,2,')}")
    assert set(read_trials(days)["participant"]) == {"p1"}


def test_an_id_that_numbers_rows_is_no_person(write):
    assert set(read_trials(write(f"id,{HEAD} / {series('')}"))["participant"]) == {"trials"}


@pytest.mark.parametrize("trait", ["group", "age", "PROLIFIC_PID"])
def test_one_id_with_two_descriptions(write, trait):
    path = write(f"participant,{trait},trial,{HEAD} / {series('1,20,')} / {series('1,61,')}")
    with pytest.raises(InputError, match=f"another {trait}"):
        read_trials(path)
    assert set(read_trials(path, columns={"participant": f"{trait}+participant"})["participant"]) == {
        "20/1",
        "61/1",
    }
    assert column(read_trials(path, columns={"session": trait}), "block") == [1] * 6 + [2] * 6


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["a.csv", "b.csv"], ["0"]),
        (["patients/1.csv", "controls/1.csv"], ["1"]),
        (["a.csv", "b.csv"], ["1", "2"]),
    ],
)
def test_files_that_share_ids_by_accident(write, names, ids):
    lines = " / ".join(series(f"{person},") for person in ids)
    files = [write(f"subject_nr,trial,{HEAD} / {lines}", name) for name in names]
    with pytest.raises(InputError, match="nothing says that they are one person"):
        read_trials(files)
    apart = read_trials(files, columns={"participant": "source_file+subject_nr"})
    assert apart["participant"].nunique() == 2 * len(ids)
    joined = read_trials(files, columns={"session": "source_file"})
    assert (joined["participant"].nunique(), joined["block"].nunique()) == (len(ids), 2)


@pytest.mark.parametrize("pattern", ["p{}_day{}.csv", "p{}/session{}.csv", "sub-{}_ses-{}_task-a_events.tsv"])
def test_names_of_files_give_people_and_sessions(write, tmp_path, pattern):
    for person in (1, 2):
        for day in (10, 2):
            write(f"{HEAD} / {day},f,1", pattern.format(person, day))
    trials = read_trials(tmp_path)
    assert trials["participant"].nunique() == 2
    assert (column(trials, "stimulus"), column(trials, "block")) == ([2, 10] * 2, [1, 2] * 2)


def test_runs_of_osweb_without_ids(write):
    run = {"data": [{"subject_nr": 0, "stimulus": "a", "response": "f", "correct": 1}] * 2}
    assert read_trials(write("\n".join([json.dumps(run)] * 3), "results.txt"))["participant"].nunique() == 3


def test_joined_files_without_ids(write):
    path = write(f"trial,{HEAD} / {series('')} / trial,{HEAD} / {series('')}")
    with pytest.raises(InputError, match="'participant': 'restarts'"):
        read_trials(path)
    assert read_trials(path, columns={"participant": "restarts"})["participant"].nunique() == 2


def test_results_in_the_folder_are_not_read_as_data(write, tmp_path):
    write_table(read_trials(write(f"trial,{HEAD} / {series('')}")), tmp_path / "predicted.csv")
    trials = read_trials(tmp_path)
    assert len(trials) == 6
    assert any("predicted.csv" in note for note in trials.attrs["notes"])


def test_a_copied_file_is_no_new_person(write, tmp_path):
    lines = " / ".join(f"a,f,1,{400 + 37 * n}" for n in range(12))
    for name in ("ann.csv", "ann - Copy.csv"):
        write(f"{HEAD},rt / {lines}", name)
    with pytest.raises(InputError, match="hold the same trials"):
        read_trials(tmp_path)


def test_bids_tasks_are_kept_apart_and_sidecars_are_no_trials(write, tmp_path):
    for task in "ab":
        write(f"{HEAD} / {task},f,1".replace(",", "\t"), f"sub-01/beh/sub-01_task-{task}_events.tsv")
        write(
            json.dumps({name: {"Description": "x"} for name in HEAD.split(",")}), f"task-{task}_events.json"
        )
    with pytest.raises(InputError, match="'task': 'a'"):
        read_trials(tmp_path)
    assert column(read_trials(tmp_path, where={"task": "b"}), "stimulus") == ["b"]
    assert column(read_trials(tmp_path, columns={"block": "task"}), "block") == ["a", "b"]


def test_a_counter_within_each_stimulus_does_not_give_the_order(write):
    lines = ["1,0,1,1", "1,0,2,0", "1,1,1,1", "1,0,3,1", "1,1,2,0", "1,1,3,0"]
    for name in ("split_by", "cond"):
        for step in (1, -1):
            path = write(
                " / ".join([f"subj_idx,{name},trial,feedback,response", *(f"{x},1" for x in lines[::step])])
            )
            assert column(read_trials(path), "stimulus") == [0, 0, 1, 0, 1, 1]


def test_a_counter_that_starts_again(write):
    path = write(f"participant,deck,trial,{HEAD} / {series('1,7,')} / {series('1,8,')}")
    with pytest.raises(InputError, match=r"row 8: The trial number starts again, where 'deck' changes"):
        read_trials(path)
    for options, blocks in [
        ({"columns": {"block": "restarts"}}, 2),
        ({"columns": {"block": "deck"}}, 2),
        ({"order": "file"}, 1),
    ]:
        trials = read_trials(path, **options)
        assert (trials["block"].nunique(), column(trials, "source_row")) == (blocks, list(range(2, 14)))
        assert as_trials(trials) is trials


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("onset", ["0.5", "4.25", "11"]),
        ("timestamp", ["1700000000100", "1700000002000", "1700000004000"]),
        ("datetime", ["30/03/2023 10:12:05", "30/03/2023 10:12:09", "02/04/2023 09:15:00"]),
        ("time", ["09:59:58", "10:00:01", "10:00:04"]),
        ("timestamp", ["11-Mar-2024 23:59:58", "12-Mar-2024 00:00:01", "05-Apr-2024 09:00:00"]),
        ("timestamp", ["04/05/2024 11:59:58 AM", "04/05/2024 12:00:01 PM", "04/05/2024 01:00:00 PM"]),
        ("session", ["12/28/2023", "01/04/2024", "01/11/2024"]),
        ("session", ["pre", "post", "follow-up"]),
        ("session", ["day2", "day9", "day10"]),
    ],
)
def test_times_and_labels_that_state_the_order(write, name, values):
    lines = " / ".join(f"{values[n]},{n},f,1" for n in (2, 0, 1))
    assert column(read_trials(write(f"{name},{HEAD} / {lines}")), "stimulus") == [0, 1, 2]


def test_psychopy_s_dates_order_a_person_s_files(write, tmp_path):
    for date in ("2023_Mar_30_1012", "2023_Apr_02_0915"):
        write(f"participant,date,{HEAD} / 7,{date},{date[5:8]},f,1", f"7_task_{date}.csv")
    assert column(read_trials(tmp_path), "stimulus") == ["Mar", "Apr"]


@pytest.mark.parametrize("block", ["", "block,"])
def test_two_sessions_never_share_a_block(write, block):
    one = "1," * bool(block)
    path = write(f"session,{block}trial,{HEAD} / {series(f'1,{one}')} / {series(f'2,{one}', first=7)}")
    assert column(read_trials(path), "block") == [1] * 6 + [2] * 6


@pytest.fixture(scope="module")
def simulated():
    return inducta.simulate("q-learning", 3, jobs=1)


def test_simulated_frames_are_put_back_in_order(simulated):
    assert as_trials(simulated) is simulated
    for disordered in (
        simulated.sample(frac=1, random_state=1),
        simulated.sort_values("mapping", kind="stable"),
    ):
        assert as_trials(disordered).sort_values("participant", kind="stable").index.equals(simulated.index)
    errors = simulated[simulated["correct"] == 0]
    assert as_trials(errors) is errors


def test_joined_simulations_need_ids_or_sessions(simulated):
    with pytest.raises(InputError, match=r"twice|same trials"):
        as_trials(pd.concat([simulated, inducta.simulate("q-learning", 3, seed=1, jobs=1)]))
    visits = as_trials(pd.concat([simulated.assign(session=2), simulated.assign(session=1)]))
    assert visits.groupby(["participant", "session"])["block"].min().tolist() == [1, 7] * 3


def test_the_task_and_the_record_stay_with_the_rows(write, tmp_path):
    task = inducta.Task(stimuli=["a", "b"], responses=["f", "j"])
    ann, bob = (
        read_trials(write(f"{HEAD} / a,f,1 / b,,0", f"{name}.csv"), task=task) for name in ("ann", "bob")
    )
    ann.to_parquet(tmp_path / "ann.parquet")
    merged = ann.merge(pd.DataFrame({"participant": ["ann"], "age": [30]}))
    for frame in (merged, pickle.loads(pickle.dumps(ann)), pd.read_parquet(tmp_path / "ann.parquet")):
        assert (attached_task(as_trials(frame)), record_of(frame)) == (task, record_of(ann))
    assert inducta.Record.from_dict(json.loads(json.dumps(record_of(ann).to_dict()))) == record_of(ann)
    both = pd.concat([ann, bob])
    assert (attached_task(both), len(record_of(both).files)) == (task, 2)
    with pytest.raises(InputError, match="different tasks"):
        attached_task(pd.concat([ann, read_trials(tmp_path / "bob.csv", task=inducta.Task(grid=(1, 2)))]))
    with pytest.raises(InputError, match="saved without the task"):
        attached_task(merged.assign(inducta_key="unknown:unknown"))


def test_check_shows_roles_people_and_what_was_left_out(write, cli):
    path = write(f"subject,phase,{HEAD} / 7,practice,a,f,1 / 7,main,a,f,1 / 7,main,b,,0 / 7,main,b,j,1")
    shown = cli("check", path, "--where", "phase=main")
    words = " ".join(shown.out.split())
    assert shown.status == 0
    assert all(
        part in words for part in ("participant subject", "7 1 3 f, j 1 0", "which left out 1", "Task")
    )
    assert json.loads(cli("check", path, "--json").out)["people"]["trials"] == [4]
    refused = cli("check", path, "--task", "braun2010")
    assert (refused.status, "People" in refused.out, "row 2" in refused.err) == (1, True, True)


def test_blocks_that_take_turns_and_count_on(write):
    stretches = [series(f"1,{block},", first=first) for first in (1, 7) for block in "AB"]
    trials = read_trials(write(" / ".join([f"participant,block,trial,{HEAD}", *stretches])))
    assert trials.drop_duplicates("block")[["block_label", "trial"]].to_numpy().tolist() == [
        ["A", 1],
        ["B", 1],
        ["A", 7],
        ["B", 7],
    ]


def test_a_table_that_is_read_again_keeps_its_people_and_blocks(write, tmp_path):
    for run in (1, 2):
        write(f"trial,{HEAD} / {series('')}", f"sub-01_run-{run}_events.tsv")
    trials = read_trials(tmp_path)
    again = as_trials(trials[::-1], where={"trial!": 1})
    assert (set(again["block"]), list(again.index)) == ({1}, list(trials.index[trials["trial"] > 1]))
    assert record_of(again).roles == record_of(trials).roles


def timed(before, first=1, count=16, digits=3):
    """Trials whose times would not come again by chance."""
    trials = range(first, first + count)
    return " / ".join(
        f"{before}s{n % 3},f,{n % 2},{round(0.3011 + n * n * 37 % 900 / 1000, digits)}" for n in trials
    )


@pytest.mark.parametrize("sort", [False, True])
def test_two_people_under_one_id_in_one_file(write, sort):
    blocks = [series(f"2,{block},") for block in (1, 2)]
    lines = [*" / ".join(blocks).split(" / "), *" / ".join(blocks).replace(",s", ",t").split(" / ")]
    path = write(" / ".join([f"participant,block,trial,{HEAD}", *(sorted(lines) if sort else lines)]))
    with pytest.raises(
        InputError, match="same number" if sort else "row 14: Block 1 of participant 2 begins"
    ):
        read_trials(path)
    if not sort:
        assert read_trials(path, columns={"participant": "restarts"})["participant"].nunique() == 2
        assert read_trials(path, columns={"session": "restarts"})["block"].nunique() == 4


@pytest.mark.parametrize("again", ["p9,1,", "P1,1,", "p1,2,"])
def test_a_rounded_copy_under_another_id_or_session(write, again):
    people = [timed(f"p{n},1,", first=20 * n) for n in (1, 2, 3)]
    path = write(
        " / ".join([f"participant,session,{HEAD},rt", *people, timed(again, first=21, count=15, digits=2)])
    )
    with pytest.raises(InputError, match=r"row 3 and .*row 50: These hold the same trials"):
        read_trials(path)
    assert len(read_trials(path, columns={"participant": "participant", "session": "session"})) == 63


def test_each_row_twice_running(write):
    lines = [line for line in timed("").split(" / ") for _ in range(2)]
    with pytest.raises(InputError, match="hold the same trials"):
        read_trials(write(" / ".join([f"{HEAD},rt", *lines])))


def test_dates_whose_day_and_month_could_be_swapped(write):
    lines = f"session,date,{HEAD} / drug,05.04.2024,a,f,1 / placebo,11.03.2024,b,f,1"
    with pytest.raises(InputError, match="if the day comes first"):
        read_trials(write(lines))
    assert column(read_trials(write(lines.replace("11.03", "13.03"))), "stimulus") == ["b", "a"]
    assert column(read_trials(write(lines.replace("drug", "2").replace("placebo", "1"))), "stimulus") == [
        "b",
        "a",
    ]


@pytest.mark.parametrize("pattern", ["p1_{}.csv", "p1/{}.csv", "{}/p1.csv"])
def test_pre_comes_before_post(write, tmp_path, pattern):
    for when in ("pre", "post"):
        write(f"participant,{HEAD} / 1,{when},f,1", pattern.format(when))
    assert column(read_trials(tmp_path), "stimulus") == ["pre", "post"]


def test_a_block_column_that_counts_trials(write):
    path = write(f"Block,{HEAD} / {series('', 12)}")
    with pytest.raises(InputError, match="'trial': 'Block'"):
        read_trials(path)
    assert set(read_trials(path, columns={"trial": "Block"})["block"]) == {1}


def test_people_in_the_keys_of_a_concat():
    own = pd.DataFrame({"stimulus": list("ababab"), "response": "f", "correct": 1})
    with pytest.raises(InputError, match="'participant': 'outer_index'"):
        read_trials(pd.concat({"ann": own, "bob": own}))
