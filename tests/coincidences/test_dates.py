import datetime
import json
from math import exp, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from inducta import InputError
from inducta.coincidences import dates
from inducta.studies.griffiths2007 import BIRTHDAYS

REFERENCE = """-0.415917 0.489606 0.849546 10.283167 5.049459 1.408262 1.137304
15.106558 2.949400 4.283869 -1.504321 -1.252997 -0.916378 -0.405543"""


def test_the_papers_birthdays():
    found = np.array([dates(listed.split(", ")).log_bayes_factor for listed in BIRTHDAYS["dates"]])
    assert found == pytest.approx(list(map(float, REFERENCE.split())), abs=1e-6)
    assert np.corrcoef(np.sign(found) * np.abs(found) ** 0.6, BIRTHDAYS["people"])[0, 1] >= 0.95


@given(st.integers(0, 12), st.integers(1, 12))
def test_one_set_against_quadrature(inside, outside):
    result = dates(["1 May"] * inside + ["9 July"] * outside, sets={"May": ["1 May", "2 May"]})

    def likelihood(a):
        return (1 - a + a * 365 / 2) ** inside * (1 - a) ** outside

    total = quad(likelihood, 0, 1)[0]
    assert result.log_bayes_factor == pytest.approx(log(total))
    assert result.regularities["share"][0] == pytest.approx(
        quad(lambda a: a * likelihood(a), 0, 1)[0] / total
    )


def test_bayes_factor_averages_one_over_single_dates():
    # Only the day of the month and the month's length matter to a single date.
    lengths = {"January": (7, 31), "April": (4, 30), "February": (1, 28)}
    total = 0
    for month, (months, length) in lengths.items():
        for day, alike in {1: 28, 29: 2, 31: 1}.items():
            if day <= length:
                total += months * alike * exp(dates([f"{day} {month}"]).log_bayes_factor)
    assert total / 365 == pytest.approx(1)


@pytest.mark.parametrize(
    ("listed", "best"),
    [
        (["Dec 31", "Jan 1"], "31 December to 1 January"),
        (["Jan 2", "Jan 13", "Jan 21", "Jan 30"], "January"),
        (["Jan 29", "Feb 29", "May 29"], "day 29 of the month"),
        (["29 Feb 1996", "2000-02-29"], "29 February"),
    ],
)
def test_best_regularity(listed, best):
    result = dates(listed)
    assert result.regularities["set"][0] == best
    assert result.explained.sum() == len(listed)


def test_the_leap_day_is_rare_but_alone_no_coincidence():
    assert dates(["Feb 29"]).log_bayes_factor == pytest.approx(0, abs=0.05)
    assert dates(["Feb 29"] * 2).log_bayes_factor > dates(["Feb 28"] * 2).log_bayes_factor
    assert exp(dates(["Feb 29"], sets={"leap": "Feb 29"}).log_bayes_factor) == pytest.approx((1 + 1461) / 2)


def test_five_people_born_on_a_monday():
    mondays = [datetime.date(1990, 1, 1) + datetime.timedelta(weeks=97 * step) for step in range(5)]
    result = dates(mondays, families=["weekdays"])
    assert exp(result.log_bayes_factor) == pytest.approx((sum(7**j for j in range(6)) / 6 + 6 / 6) / 7)
    assert result.regularity.startswith("Monday")
    with pytest.raises(InputError, match="needs a year"):
        dates(["1 May"], families=["weekdays"])


def test_own_sets_with_ranges_and_priors(cli, tmp_path):
    (tmp_path / "sets.csv").write_text("set,date,to,prior\nwinter,1 Dec,1 Mar,3\n<b>,4 Jul,,1\n")
    (tmp_path / "dates.csv").write_text("name;Birthday\nAda;10 December\nBob;\n")
    ran = cli("coincidence", "dates", tmp_path / "dates.csv", "--sets", tmp_path / "sets.csv", "--json")
    printed = json.loads(ran.out)
    assert exp(printed["log_bayes_factor"]) == pytest.approx(0.75 * (1 + 365 / 91) / 2 + 0.25 / 2)
    assert "row 3" in printed["notes"][0]
    assert "&lt;b&gt;" in dates(["4 Jul"], sets=tmp_path / "sets.csv")._repr_html_()


@pytest.mark.parametrize(
    "text",
    [
        "date\nMarch 12, 1990\nMarch 12, 1985\n",
        "Our birthdays\n\nDate\r\n12 March\r\n\r\n12th March\r\n",
        "date\n1990,193\n1985,193\n",
        "date\n32944\n1985-03-12 10:30 PM\n",
    ],
)
def test_files_of_one_column(tmp_path, text):
    (tmp_path / "dates.csv").write_text(text, newline="")
    result = dates(tmp_path / "dates.csv")
    assert result.regularities["set"][0] == "12 March"
    assert result.n == 2


@pytest.mark.parametrize(
    "lines",
    [
        ["Aug 3"] * 4,
        ["March 12, 1990", "", "13 March", "March 12, 1990"],
        ["25/12/1990", "03/04/1991"],
        ["--05-04"],
    ],
)
def test_a_bare_list_needs_no_heading(tmp_path, lines):
    (tmp_path / "list.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    listed = dates([line.replace("--05-04", "May 4") for line in lines if line])
    assert dates(tmp_path / "list.txt").to_dict() == listed.to_dict()


def test_a_slip_in_a_bare_list_names_its_line(tmp_path):
    (tmp_path / "list.txt").write_text("Aug 3\n\nAug 33\n")
    with pytest.raises(InputError, match=r"list\.txt, row 3: 'Aug 33'"):
        dates(tmp_path / "list.txt")


def test_many_dates_stay_finite():
    assert dates(pd.Series(["3 Aug"] * 50_000)).log_bayes_factor == pytest.approx(
        50_000 * log(365) - log(50_001 * 1138) + log(365 / 364)
    )


def test_coal_disasters(shared):
    result = dates(shared / "patterns" / "coal_disasters.csv")
    assert result.n == 191
    assert result.log_bayes_factor < 0


def test_command_plots_and_asks_for_the_order(cli, tmp_path):
    file = tmp_path / "dates.csv"
    file.write_text("date\n03/04/1990\n03/04/1985\n")
    refused = cli("coincidence", "dates", file)
    assert refused.status == 1
    assert "dates.csv, row 2" in refused.err
    assert "--order dmy" in refused.err
    assert "3 April" in cli("coincidence", "dates", file, "--order", "dmy", "--plot", tmp_path / "a.svg").out
    assert "3 April" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("listed", "options", "cause"),
    [
        ([], {}, "no dates"),
        (["1 May"], {"families": ["month"]}, "Did you mean 'months'"),
        (["1 May"], {"longest_run": 0}, "longest run"),
        (["1 May"], {"sets": {}}, "no sets"),
        (["1 May"], {"sets": pd.DataFrame({"set": "a", "date": ["1 May"], "prior": -1})}, "one prior"),
    ],
)
def test_impossible_input_is_named(listed, options, cause):
    with pytest.raises(InputError, match=cause):
        dates(listed, **options)


def test_typed_dates_are_weighed_as_a_file_of_them_is(cli, tmp_path):
    (tmp_path / "two.txt").write_text("Sep 30\n1 Okt\n")
    from_file = cli("coincidence", "dates", tmp_path / "two.txt")
    assert "2 of 2 dates" in from_file.out
    assert cli("coincidence", "dates", "Sep 30", "1 Okt").out == from_file.out
    assert cli("coincidence", "dates", "30/9", "1/10").out == from_file.out
    assert "quotes" in cli("coincidence", "dates", "Sep", "30", "Oct", "1").err
    assert "--order" in cli("coincidence", "dates", "3/4", "5/4").err
    assert "absent.csv" in cli("coincidence", "dates", "absent.csv").err
