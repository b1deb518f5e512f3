import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta.errors import InputError
from inducta.tables import read_table, write_table, writing


def test_formulas_are_guarded_and_numbers_are_not(tmp_path):
    texts = ["=1+1", "@a", "-2+3", "\t=1", "-1.5", "a;=1"]
    write_table(pd.DataFrame({"=id": pd.Categorical(texts), "x": -1.5}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == ("'=id", "'=1+1", "'@a", "'-2+3", "'\t=1", "-1.5", "a;=1")
    assert set(second[1:]) == {"-1.5"}
    assert '"a;=1"' in (tmp_path / "t.csv").read_text()


@given(
    st.lists(
        st.tuples(
            st.text("'=+-@01aé,;\"\n ", min_size=1, max_size=6).map(str.strip),
            st.floats(allow_nan=False, allow_infinity=False),
        ),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(["t.csv", "t.tsv", "t.csv.gz"]),
)
def test_what_is_written_is_read_back(tmp_path, rows, name):
    frame = pd.DataFrame(rows, columns=["id", "x"]).assign(half=0.5)
    write_table(frame, tmp_path / name)
    table = read_table(tmp_path / name, frame.columns)
    assert table.text("id").tolist() == frame["id"].tolist()
    assert table.numbers("x").tolist() == frame["x"].tolist()


@pytest.mark.parametrize(
    ("name", "cell", "text"),
    [
        ("t.tsv", "x, y", "a\tb\nx, y\t1\np\t2\n"),
        ("t.tsv", "x,=1", 'a\tb\n"x,=1"\t1\n"p"\t2\n'),
        ("t.csv", "x y", "a,b\nx y,1\np,2\n"),
        ("t.csv", "x\ty", 'a,b\n"x\ty",1\n"p",2\n'),
    ],
)
def test_text_is_quoted_only_if_some_of_it_needs_to_be(tmp_path, monkeypatch, name, cell, text):
    monkeypatch.setattr(writing, "_ROWS_AT_ONCE", 1)
    write_table(pd.DataFrame({"a": [cell, "p"], "b": [1, 2]}), tmp_path / name)
    assert (tmp_path / name).read_text() == text


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(2, 400), st.booleans()), min_size=2, max_size=5))
def test_long_tables_of_few_values_are_written_as_pandas_writes_them(tmp_path, kinds):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{i}": rng.integers(low, high, 3000) for i, (low, high, _) in enumerate(kinds)})
    for name, (_, _, text) in zip(frame, kinds, strict=True):
        if text:
            frame[name] = ("a" + frame[name].astype(str)).where(frame[name] >= 0)
    write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == frame.to_csv(index=False, lineterminator="\n")


def test_missing_values_and_empty_frames(tmp_path):
    frame = pd.DataFrame({"a": pd.array([1, None], "Int8"), "b": [np.nan, 0.5], "c": [None, "x"], "d": None})
    write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "a,b,c,d\n1,,,\n,0.5,x,\n"
    write_table(frame[:0], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "a,b,c,d\n"


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    write_table(pd.DataFrame({"old": []}), tmp_path / "t.csv")
    monkeypatch.setattr(writing.csv, "write_csv", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.csv")
    assert [path.read_text() for path in tmp_path.glob("[!.]*")] == ["old\n"]


def test_csv_is_never_written_under_another_format_s_name(tmp_path):
    with pytest.raises(InputError, match="written as"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
