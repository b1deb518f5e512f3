import contextlib
import datetime
import gzip
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inducta.errors import InputError
from inducta.tables import finding, formats, read_table

CLEAN = "name,value\nZoë,1.5\n0506,2000.25\n"
RECORDS = [{"name": "Zoë", "value": 1.5}, {"name": "0506", "value": 2000.25}]


@pytest.fixture
def read(tmp_path):
    def read(content, expect=("name", "value")):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, expect)

    return read


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "semicolons": "name;value\nZoë;1,5\n0506;2.000,25\n",
    "sep line": "sep=;\nname;value\nZoë;1,5\n0506;2 000,25\n",
    "thousands": 'name,value\nZoë,1.5\n0506,"2,000.25"\n',
    "quotes after spaces": 'name, value\nZoë, "1.5"\n0506, "2,000.25"\n',
    "title": "My study, spring\nExported today\n\n" + CLEAN,
    "padded title": "My study,\n,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n"),
    "empty columns": ",name,value,\n,Zoë,1.5,\n,0506,2000.25,\n",
    "trailing commas": "name,value\nZoë,1.5,\n0506,2000.25,,\n",
    "repeated header": "name,value\nZoë,1.5\n\ufeffname,value\n0506,2000.25\n",
    "case and units": CLEAN.replace("name,value", " NAME , Value (ms)"),
    "end mark": CLEAN + "END OF FILE\n",
    "total and source": CLEAN + "Total,2001.75\n\nSource: the lab\n",
    "json": json.dumps(RECORDS, indent=1),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "an array on each line": "\n".join(json.dumps([record]) for record in RECORDS),
    "wrapped json": json.dumps({"study": "s", "trials": RECORDS}),
    "json columns": json.dumps({"name": ["Zoë", "0506"], "value": [1.5, 2000.25]}),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, form):
    table = read(SAVED[form])
    assert table.text("name").tolist() == ["Zoë", "0506"]
    assert table.numbers("value").tolist() == [1.5, 2000.25]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Tuë Bôdö-Laçmînâ", "utf-8"), ("★▲●", "utf-8"), ("µs °C", "cp1252"), ("日本語の刺激、正しい", "cp932")],
)
def test_short_files_keep_their_letters(read, text, encoding):
    assert read(f"name,value\n{text},1\n".encode(encoding)).text("name").tolist() == [text]


def test_a_workbook_with_notes_a_title_dates_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("data")
    day = datetime.datetime(2020, 2, 1)
    for row in (
        ["Title"],
        [],
        ["name", "value", "date"],
        [7.0, 1.234, day],
        [None, 2.0, day.replace(hour=9)],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", ["name"])
    assert table.frame.to_numpy().tolist() == [
        ["7", "1.234", "2020-02-01"],
        ["7", "2", "2020-02-01 09:00:00"],
    ]
    assert table.frame.index.tolist() == [4, 5]
    assert table.numbers("value").tolist() == [1.234, 2]

    book.copy_worksheet(sheet)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="each hold a table"):
        read_table(tmp_path / "book.xlsx", ["name"])

    sheet["XFD1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        read_table(tmp_path / "book.xlsx", ["name"])


@pytest.mark.parametrize("expect", [(), ["value"]])
def test_one_column_keeps_its_commas(read, expect):
    assert read("value\n1,5\n2,25\n", expect).numbers("value").tolist() == [1.5, 2.25]
    assert read("value\nMarch 3, 2020\nMay 1, 2021\n", expect).text("value").tolist()[0] == "March 3, 2020"


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("name,value\na,1.234\nb,2.345", [1.234, 2.345]),
        ("name;value\na;1,234\nb;2,345", [1.234, 2.345]),
        ("name;value\na;1.234\nb;0.345", [1.234, 0.345]),
        ("name;value\n0,5;1.234\n0,7;987", [1234, 987]),
        ('name,value\n0.5,"1,234"\n0.7,987', [1234, 987]),
        ("name,value\na,50%\nb,1/4\nc,−2\nd,1e-3\ne,1'000", [0.5, 0.25, -2, 0.001, 1000]),
    ],
)
def test_numbers_as_people_write_them(read, content, values):
    assert read(content).numbers("value").tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('name,value\na,1\nb,"1,234"', "row 3: value '1,234' could be 1.234 or 1234"),
        ("name;value\na;1.234\nb;987", "row 2: value '1.234' could be"),
        ("title\n\nname,value\n\na,one", "row 5: value 'one' is not a number"),
        ("name,value\na,inf", "row 2: value 'inf' is not a number"),
        ("name,value\na,1\nfair coin,", "row 3: value has no value"),
        ("name,value\na,1\nb,1,5", "Row 3 has 3 cells"),
        ('name,value\na,1\nb,"2\nc,3', "Row 3 opens a quotation mark"),
        ("name,valeu\na,1", "Did you mean 'valeu'"),
        ("name,value,value\na,1,2", "could be any of"),
        ("name,value\n", "no rows"),
        ("", "empty"),
        ('[{"value": 1},\n{"value" 2}]', "Line 2 is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04junk", "not a spreadsheet"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "ended before"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_file_row_and_cause(read, content, message):
    with pytest.raises(InputError, match=message) as error:
        read(content).numbers("value")
    assert "table.csv" in str(error.value)


def test_average_is_a_summary_only_where_it_is_no_name(read):
    assert len(read("name,value\ngood,0.9\npoor,0.1\naverage,0.5\n").frame) == 3
    assert len(read("name,value\np1,0.9\np2,0.1\naverage,0.5\n").frame) == 2


def test_case_tells_two_columns_apart(read):
    table = read("feedback,Feedback\n1,L\n")
    assert (table.text("feedback").item(), table.text("Feedback").item()) == ("1", "L")
    with pytest.raises(InputError, match="could be any of"):
        table.find("FEEDBACK")


def test_a_frame_is_read_as_its_file_would_be():
    table = read_table(pd.DataFrame({"a": [1.0, np.nan, 1.234], "b": [" x", None, ["y"]]}, index=[5, 5, 2]))
    assert table.frame.to_dict("list") == {"a": ["1", "", "1.234"], "b": ["x", "", "['y']"]}
    np.testing.assert_array_equal(table.numbers("a", allow_missing=True), [1, np.nan, 1.234])


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="unpacks to more than"):
        read(gzip.compress(bytes(60_000_000)))
    monkeypatch.setattr(finding, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="too many"):
        read(CLEAN * 10)
    monkeypatch.setattr(formats, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


PIECES = [
    *'ab1,,;\t"\n\n\r {}[]:\0é\x1e',
    "value",
    "sep=",
    "*** Header Start ***\n",
    "*** LogFrame End ***\n",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=30))
def test_any_bytes_give_a_table_or_a_message(read, content):
    with contextlib.suppress(InputError):
        table = read(content)
        assert table.frame.index.is_monotonic_increasing
        assert not table.frame.isna().any(axis=None)
        table.numbers("value")


@pytest.mark.parametrize(
    ("text", "line"),
    [('// pilot\n[{"a": 1}]', 1), ('\n[\n/* pilot */ {"a": 1}]', 3), ('{"a": 1}\n# pilot\n{"a": 2}', 2)],
)
def test_a_comment_in_json_is_named(tmp_path, text, line):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=f"Line {line} has a comment"):
        read_table(tmp_path / "t.json")


def test_a_small_workbook_that_spans_too_many_cells_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD2000"] = "a", 1
    book.save(tmp_path / "t.xlsx")

    def save_ods(rows):
        cell = '<table:table-cell office:value-type="float" office:value="1"/>'
        blank = '<table:table-cell table:number-columns-repeated="1000"/>'
        row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
        header = row.format(1, '<table:table-cell office:value-type="string" office:string-value="a"/>')
        sheet = header + row.format(rows, cell + blank) + row.format(1_000_000, blank)
        with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<table:table table:name="a">{sheet}</table:table>')
        return tmp_path / "t.ods"

    for path in (tmp_path / "t.xlsx", save_ods(40_000_000)):
        with pytest.raises(InputError, match="spans more than"):
            read_table(path)
    # The blank cells that pad a sheet do not count.
    assert read_table(save_ods(3)).frame.to_dict("list") == {"a": ["1", "1", "1"]}
