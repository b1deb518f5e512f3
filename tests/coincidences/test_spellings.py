import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inducta import InputError
from inducta.coincidences.spellings import read_dates
from inducta.tables import read_table


def listed(text):
    return text.replace("\n", "|").split("|")


def read(*cells, order=None):
    table = read_table(pd.DataFrame({"date": cells}))
    meanings = read_dates(table, table.text("date"), order)
    return [meanings[cell][:2] for cell in table.text("date")]


MARCH_12 = """Mar 12|Mar12|12mar|MARCH 12TH|12th of March
the twelfth of March|Mar. 12, 1990|12-Mar-90|12MAR1990|1990.1918
March 12 '90|1990 Mar 12|Monday, March 12, 1990|12. März 1990|12 de marzo de 1990|12 mars|1990-03-12|1990/3/12
1990.03.12|19900312|19900312T101500Z|1990-03-12T23:59:59.999-08:00|1990-03-12 00:00:00|1990-03-12 1:05 PM
Mon Mar 12 10:15:00 UTC 1990|Mon, 12 Mar 1990 10:15:00 +0100|March 12, 1990 at 3pm|'1990-03-12|32944|32944.75
Mon Mar 12 1990 10:15:00 GMT+0100 (Central European Time)|1990,193
1990年3月12日|１９９０－０３－１２"""


@pytest.mark.parametrize("text", listed(MARCH_12))
def test_one_day_in_many_spellings(text):
    assert read(text) == [(3, 12)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["03/04/1990", "25/12/1990"], [(4, 3), (12, 25)]),
        (["03/04/90", "12/25/01"], [(3, 4), (12, 25)]),
        (["3.4.", "25.12."], [(4, 3), (12, 25)]),
        (["03/04/12", "25/12/11"], [(4, 3), (12, 25)]),
        (["03-04-05", "90-12-25"], [(4, 5), (12, 25)]),
        (["03041990", "25121990"], [(4, 3), (12, 25)]),
        (["3/4 10:30", "12/25 9:00 am", "1990-05-06", "7 Aug"], [(3, 4), (12, 25), (5, 6), (8, 7)]),
        (["05/05/1990", "6/6"], [(5, 5), (6, 6)]),
        (["1851.202601", "1852"], [(3, 15), (1, 1)]),
        (["Sept 21st", "twenty-first of June", "29/2/96"], [(9, 21), (6, 21), (2, 29)]),
        ([datetime.date(1990, 3, 4), pd.Timestamp("2001-05-06 07:08")], [(3, 4), (5, 6)]),
    ],
)
def test_the_column_settles_the_order(cells, expected):
    assert read(*cells) == expected


@pytest.mark.parametrize("cells", [["03/04"], ["03.04.1990", "1990-12-25"], ["24-03-12"], ["03041990"]])
def test_ambiguity_names_the_option(cells):
    with pytest.raises(InputError, match=r"row 1: .* cannot be told apart.*order="):
        read(*cells)


@pytest.mark.parametrize("cells", [["25/12/1990", "12/25/1990"], ["03/04/12", "31/04/12"]])
def test_a_slip_does_not_turn_the_column_round(cells):
    with pytest.raises(InputError, match=r"No one order .* row 2"):
        read(*cells)


def test_a_given_order_is_obeyed():
    assert [read("01/02/03", order=order) for order in ("dmy", "mdy", "ymd")] == [
        [(2, 1)],
        [(1, 2)],
        [(2, 3)],
    ]
    with pytest.raises(InputError, match="order mdy"):
        read("25/12", order="mdy")


NOT_DAYS = """Feb 30|29 Feb 2023|March|March 1990|Mar-95|03/1990|1990|1990.5|1990-03|12|0 May|13/13
Mar 12; Apr 3|Marx 3|12 May?|10:30"""


@pytest.mark.parametrize("text", listed(NOT_DAYS))
def test_what_names_no_day_is_refused(text):
    with pytest.raises(InputError, match=r"row 2: .* not a day"):
        read("1 May", text)


FORMATS = """%Y-%m-%d|%d %B %Y|%b %d|%a %d-%b-%y|%Y%m%d|%d/%m/%Y|%m/%d/%y|%d.%m.%y|%m-%d-%Y %I:%M %p
%d/%m|%m/%d|%d%m%Y|%d-%m-%y"""


@settings(max_examples=200)
@given(
    st.lists(
        st.datetimes(datetime.datetime(1800, 1, 1), datetime.datetime(2099, 1, 1)), min_size=1, max_size=4
    ),
    st.sampled_from(listed(FORMATS)),
)
def test_a_column_is_read_rightly_or_called_ambiguous(moments, style):
    try:
        assert read(*(moment.strftime(style) for moment in moments)) == [(m.month, m.day) for m in moments]
    except InputError as error:
        assert "cannot be told apart" in str(error)
        assert style == "%d-%m-%y" or all(moment.day <= 12 for moment in moments)


@given(
    st.dates(datetime.date(1500, 1, 1), datetime.date(2500, 1, 1)),
    st.sampled_from([0, 0.5]),
    st.integers(3, 12),
)
def test_decimal_years_at_midnight_or_noon(date, part, decimals):
    length = datetime.date(date.year, 12, 31).timetuple().tm_yday
    year = date.year + (date.timetuple().tm_yday - 1 + part) / length
    assert read(f"{year:.{decimals}f}") == [(date.month, date.day)]


PIECES = [*"0123456789/-.,: 'T²٣月", "00", "29", "31", "1990", "0000", "Feb", "may", "th", "pm", "first"]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), min_size=1, max_size=2))
def test_any_text_gives_a_real_day_or_a_message(cells):
    try:
        found = read(*cells)
    except InputError as error:
        assert "row" in str(error)
    else:
        assert all(datetime.date(2000, month, day) for month, day in found)
