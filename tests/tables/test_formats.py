"""Files with several tables, other formats, encodings, and files without a header."""

import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from inducta.errors import InputError
from inducta.tables import LeftOut, NotATableError, is_table, read_table, read_tables
from inducta.tables.selecting import check_occurred, meeting

EXPECT = ("participant", "stimulus", "response", "correct")
TRIALS = {"stimulus": ["1", "2", "1"], "response": ["f", " ", "j"], "correct": ["0", "1", "1"]}
RECORDS = pd.DataFrame(TRIALS).to_dict("records")


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def cells(table):
    return table.frame.to_dict("list")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_each_sheet_is_read_or_listed(tmp_path):
    path = workbook(
        tmp_path / "book.xlsm",
        About=[["Notes"], ["Run in May"]],
        Ann=[[*EXPECT, "rt"], ["Ann", 1, "f", 1, 0.5]],
        Bob=[EXPECT, ["Bob", 2, "j", "x"]],
        Ages=[["participant", "age"], ["Ann", 30]],
    )
    tables = read_tables(path, EXPECT)
    assert [table.part for table in tables] == ["Ann", "Bob", "Ages"]
    assert tables[0].left_out == (LeftOut("sheet", "About"),)

    joined = read_table(path, EXPECT)
    assert cells(joined)["response"] == ["f", "j"]
    assert cells(joined)["rt"] == ["0.5", ""]
    assert joined.left_out == (LeftOut("sheet", "About"), LeftOut("sheet", "Ages"))
    with pytest.raises(InputError, match="sheet Bob, row 2: correct 'x'"):
        joined.numbers("correct")
    with pytest.raises(InputError, match="only some have rt"):
        read_table(path, [*EXPECT, "rt"])


@settings(max_examples=30)
@given(st.lists(st.tuples(st.permutations([*EXPECT, "rt"]), st.integers(4, 5)), min_size=1, max_size=4))
def test_joined_files_keep_each_cell_under_its_own_name(save, headers):
    lines, written = [], []
    for number, (names, width) in enumerate(headers):
        written.append({name: f"{name[:3]}{number}" for name in names[:width]})
        lines += [",".join(written[-1]), ",".join(written[-1].values())]
    tables = read_tables(save("\n".join(lines)), EXPECT)
    assert [row for table in tables for row in table.frame.to_dict("records")] == written
    assert [row for table in tables for row in table.frame.index] == list(range(2, len(lines) + 1, 2))


def test_what_is_left_out_is_a_value(save):
    table = read_table(save("Pilot\nstimulus,response\n1,f\nstimulus,response\n2,j\nEND OF FILE\n"), EXPECT)
    assert [(item.kind, item.row) for item in table.left_out] == [("title", 1), ("header", 4), ("footer", 6)]
    assert len(table.notes) == 3


def test_a_row_may_not_be_longer_than_its_own_header(save):
    with pytest.raises(InputError, match="Row 4 has 3 cells, but the header has 2"):
        read_tables(save("stimulus,response,rt\n1,f,2\nresponse,stimulus\nf,1,5\n"), EXPECT)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("\n".join([json.dumps(RECORDS)] * 2), [3, 3]),
        (json.dumps([RECORDS] * 2), [3, 3]),
        (json.dumps({"data": RECORDS, "context": {}}) * 2, [3, 3]),
        (json.dumps([{"participant": name, "results": RECORDS} for name in "ab"]), [3, 3]),
        ("\n".join(map(json.dumps, RECORDS)), [3]),
        ("\n".join(json.dumps([record]) for record in RECORDS), [3]),
        (f"[\n{json.dumps(RECORDS[0])},\n{json.dumps(RECORDS[1])},\n{json.dumps(RECORDS)}", [2, 3]),
        (f"{json.dumps(RECORDS)[:-9]}\n{json.dumps(RECORDS)}", [2, 3]),
    ],
    ids=range(8),
)
def test_json_runs(save, text, sizes):
    assert [len(table.frame) for table in read_tables(save(text), EXPECT)] == sizes
    assert cells(read_table(save(text), EXPECT))["response"][-3:] == TRIALS["response"]


def test_a_list_cut_anywhere_keeps_its_whole_records_and_says_so(save):
    record = '{"stimulus": "\\u00e9", "correct": true, "rt": -1.5e2, "keys": [null]}'
    text = f"[\n{record},\n{record}\n]"
    for end in range(len(record) + 2, len(text)):
        table = read_table(save(text[:end]), EXPECT)
        assert len(table.frame) == text[:end].count("}")
        assert [item.kind for item in table.left_out] == ["cut-off"]


@pytest.mark.parametrize("writer", ["to_parquet", "to_feather"])
def test_parquet_and_feather(tmp_path, save, writer):
    frame = pd.DataFrame(
        {"id": pd.array([2**60 + 1, None]), "key": pd.Categorical([" ", "j"]), "x": [1, 0.1]}
    )
    getattr(frame, writer)(tmp_path / "t")
    assert cells(read_table(tmp_path / "t")) == {
        "id": [str(2**60 + 1), ""],
        "key": [" ", "j"],
        "x": ["1", "0.1"],
    }
    with pytest.raises(InputError, match="not a Parquet or Feather file"):
        read_table(save((tmp_path / "t").read_bytes()[:-20]))


def test_matlab_structs(tmp_path):
    path = tmp_path / "t.mat"
    columns = {
        "stimulus": [1.0, 2, 1],
        "response": np.array(["f", "", "j"], object),
        "correct": [0, np.nan, 1],
    }
    wanted = {"stimulus": ["1", "2", "1"], "response": ["f", "", "j"], "correct": ["0", "", "1"]}
    each_trial = pd.DataFrame(columns).to_records(index=False)
    for variables in ({"data": columns}, {"data": each_trial}, columns, {"run": {"trials": each_trial}}):
        savemat(path, {"participant": "p1", "screen": np.eye(2), **variables}, do_compression=True)
        table = read_table(path, EXPECT)
        assert cells(table) == {"participant": ["p1"] * 3, **wanted}
        assert table.left_out == (LeftOut("variable", "screen"),)

    people = np.array([(name, [1, 2], [3, 4]) for name in "ab"], [(name, object) for name in EXPECT[:3]])
    savemat(path, {"people": people})
    assert [table.part for table in read_tables(path, EXPECT)] == ["people(1)", "people(2)"]
    assert cells(read_table(path, EXPECT))["participant"] == list("aabb")

    savemat(path, {"data": {"stimulus": [1, 2, 3], "response": [1, 2]}})
    with pytest.raises(InputError, match="stimulus has 3, response has 2"):
        read_table(path, EXPECT)
    savemat(path, {"matrix": np.eye(3)})
    with pytest.raises(NotATableError):
        read_table(path, EXPECT)
    savemat(path, {"matrix": np.zeros(7_000_000)}, do_compression=True)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(path, EXPECT)


@pytest.mark.parametrize(("mark", "quote"), [(" ", '"'), ("\t", ""), (",", '"')])
def test_row_names_from_r(save, mark, quote):
    text = "'stimulus' 'correct'\n'1' 'a' 0\n'2' 'b' 1\n".replace("'", quote).replace(" ", mark)
    assert cells(read_table(save(text), EXPECT)) == {
        "column 1": ["1", "2"],
        "stimulus": ["a", "b"],
        "correct": ["0", "1"],
    }


def test_decimal_commas_are_not_row_names(save):
    with pytest.raises(InputError, match="Row 2 has 3 cells"):
        read_table(save("stimulus,rt\n1,0,5\n2,0,7\n"), EXPECT)


def test_one_space_is_the_space_bar_unless_it_pads(save):
    def read(text):
        return cells(read_table(save(f"stimulus,response\n{text}"), EXPECT))["response"]

    assert read("a, \nb,j\n , \n") == [" ", "j"]
    assert read('a," "\nb,"1"\n') == [" ", "1"]
    assert read("a, \nb, j\n") == ["", "j"]
    assert read("a, \nb,1\n") == ["", "1"]


@pytest.mark.parametrize("mark", ",;\t| ")
@pytest.mark.parametrize("first", ["p1 s1 correct 0.61", "1 1 2 610", "p1 s1 wrong NA"])
def test_a_file_without_a_header_loses_no_row(save, mark, first):
    rows = [first.split(), [*first.split()[:3], "0.7"], ["2", "3", first.split()[2], "0.8"]]
    table = read_table(save("\n".join(map(mark.join, rows))), EXPECT)
    assert not table.has_header
    assert table.frame.to_numpy().tolist() == rows
    assert table.text("2").tolist() == [row[1] for row in rows]
    with pytest.raises(InputError, match="no header, so give a column by its position"):
        table.text("stimulus")


def test_the_user_can_say_that_there_is_no_header(save):
    assert cells(read_table(save("a,b\nc,d\n"), header=False)) == {"1": ["a", "c"], "2": ["b", "d"]}
    assert read_table(save("0,1,2,3\n5,5,6,1\n")).has_header


@pytest.mark.parametrize("names", ["stimulus (1),stimulus (2)", "stimulus [trial 1],stimulus [trial 2]"])
def test_numbered_columns_are_not_one_column(save, names):
    with pytest.raises(InputError, match="long form"):
        read_table(save(f"{names}\ncat,cat\n"), EXPECT).find("stimulus")


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_the_usual_encodings_need_no_option(save, data, encoding):
    name = data.draw(st.text("abéñüßØ€µ" if encoding == "cp1252" else "abéŁж猫★", min_size=1, max_size=6))
    assert cells(read_table(save(f"stimulus,rt\n{name}x,1\n".encode(encoding))))["stimulus"] == [f"{name}x"]


def test_another_encoding_is_given_or_reported(save):
    path = save("stimulus,rt\nпёс,1\n".encode("cp1251"))
    assert cells(read_table(path, encoding="Windows-1251"))["stimulus"] == ["пёс"]
    assert read_table(path).notes == ["The text was read as cp1252."]
    with pytest.raises(InputError, match="not in the encoding 'utf-8'"):
        read_table(path, encoding="utf8")
    with pytest.raises(InputError, match="no encoding 'base64'"):
        read_table(path, encoding="base64")


def test_an_eprime_log_without_a_byte_order_mark(save):
    log = (
        "*** Header Start ***\r\nSubject: 3\r\n*** LogFrame Start ***\r\nShape: é\r\n*** LogFrame End ***\r\n"
    )
    table = read_table(save(log.encode("utf-16-le")))
    assert (cells(table), table.encoding) == ({"Subject": ["3"], "Shape": ["é"]}, "utf-16-le")


def test_tables_are_told_from_other_files(save):
    text = "subject\tlatency\n1\t702\n1\t655\n"
    tables = [
        text,
        text.encode("utf-16"),
        gzip.compress(text.encode()),
        "1 2 3\n4 5 6\n",
        json.dumps(RECORDS),
    ]
    assert all(is_table(save(content, "a.iqdat")) for content in tables)
    others = [
        b"\x89PNG\r\n",
        bytes(100),
        b"PK\x03\x04word/",
        "Some notes on\nthe study we ran in May.\nBye",
        "",
    ]
    assert not any(is_table(save(content, "a.dat")) for content in others)
    assert not is_table(save(text, "run.log"))


def test_a_value_must_occur_in_one_of_the_tables():
    tables = [read_table(pd.DataFrame({"phase": [name]})) for name in ("practice", "main", "a,b")]

    def check(where):
        seen = {}
        kept = [bool(meeting(table, where, {}, seen)[0]) for table in tables]
        check_occurred(where, seen)
        return kept

    assert check({"phase": ["Practice,main"]}) == [True, True, False]
    assert check({"phase!": ["a,b"]}) == [True, True, False]
    for where in ({"phase": ["main,practise"]}, {"phase!": ["practise"]}):
        with pytest.raises(InputError, match=r"'practise' never occurs in phase\. Did you mean 'practice'"):
            check(where)
