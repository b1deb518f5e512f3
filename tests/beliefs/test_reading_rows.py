"""Who is who, and what is left out, in tables of judgements and of listeners' responses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inducta import InputError, perception
from inducta.beliefs import MODELS, bayes, read_judgements

ANN = pd.DataFrame({"k": [51, 55, 60, 70, 87], "n": 100, "response": [0.1, 0.2, 0.4, 0.7, 0.9]})
BOB = ANN.assign(response=[0.05, 0.1, 0.3, 0.5, 0.8])


def people(column="participant", **tables):
    return pd.concat([table.assign(**{column: name}) for name, table in tables.items()], ignore_index=True)


def responses(table):
    return table.groupby("participant")["response"].agg(list).to_dict()


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(st.lists(st.integers(12, 99), min_size=5, max_size=5), st.booleans()),
        min_size=2,
        max_size=3,
    )
)
def test_each_persons_scale_is_their_own(answers):
    tables = {
        f"p{number}": ANN.assign(response=np.array(own) / (1 if per_cent else 100))
        for number, (own, per_cent) in enumerate(answers)
    }
    found = read_judgements(people(**tables))["response"]
    assert found.tolist() == pytest.approx([value / 100 for own, _ in answers for value in own])


def test_only_zeros_and_ones_among_percentages_are_ambiguous():
    with pytest.raises(InputError, match="row 8: response 1 could be certainty or 1%"):
        read_judgements(
            people(a=ANN.assign(response=[5, 20, 40, 70, 90]), b=ANN.assign(response=[0, 0, 1, 1, 1]))
        )


@settings(max_examples=10)
@given(st.lists(st.permutations("fjdk"), min_size=2, max_size=3))
def test_each_listeners_keys_are_their_own(keys):
    heard = [0, 0, 1, 0, 1, 1]
    tables = {
        f"p{number}": pd.DataFrame({"stimulus": range(6), "response": [own[index] for index in heard]})
        for number, own in enumerate(keys)
    }
    assert perception.read_responses(people(**tables))["response"].tolist() == list("112122") * len(keys)


def test_a_listener_who_gives_one_response_has_the_others_keys():
    both = pd.DataFrame({"stimulus": [0, 1], "response": ["p", "b"]})
    found = perception.read_responses(people(a=both, b=both.assign(response="b")))
    assert responses(found) == {"a": ["1", "2"], "b": ["2", "2"]}


@pytest.mark.parametrize("column", ["subj_idx", "PROLIFIC_PID", "Subject Number"])
def test_usual_names_of_participants(column):
    assert list(responses(read_judgements(people(column, a=ANN, b=BOB)))) == ["a", "b"]


def test_people_under_an_unknown_name_are_not_merged():
    table = people("kid", a=ANN, b=BOB)
    for rows in (table, table.sort_values("k")):
        with pytest.raises(InputError, match="'participant': 'kid'"):
            read_judgements(rows)
    assert len(responses(read_judgements(table, {"participant": "file"}))) == 1
    assert len(responses(read_judgements(people("story", a=ANN, b=BOB)))) == 1


def test_one_id_in_two_groups_or_studies():
    table = people("group", patient=ANN, control=BOB).assign(participant=1)
    with pytest.raises(InputError, match="in two groups"):
        read_judgements(table)
    assert len(responses(read_judgements(table, {"participant": "group+participant"}))) == 2
    with pytest.raises(InputError, match="mostly different people"):
        read_judgements([people(a=ANN, b=ANN, c=ANN), people(a=BOB, d=BOB, e=BOB)])


def test_nobody_counts_twice(tmp_path):
    table = people(a=ANN, b=BOB)
    with pytest.raises(InputError, match="row 11: Every row of participant a stands more than once"):
        read_judgements(pd.concat([table, table]))
    for copies in ([table, table.assign(model="optimal")], [ANN, ANN.copy()]):
        with pytest.raises(InputError, match="hold the same rows"):
            read_judgements(copies)
    table.to_csv(tmp_path / "t.csv", index=False)
    assert len(read_judgements([tmp_path / "t.csv", tmp_path])) == len(table)
    consistent = pd.DataFrame({"stimulus": [0, 1, 2, 3] * 2, "response": list("bbpp") * 2})
    assert len(perception.read_responses(consistent)) == 8


def test_every_file_sheet_and_row_is_read_or_counted(tmp_path):
    ANN.assign(phase=["practice", *["main"] * 4]).to_csv(tmp_path / "ann.dat", index=False)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        BOB.assign(phase="main").to_excel(book, sheet_name="bob", index=False)
        BOB.assign(phase="main", response=[None, 1, 1, 1, 1]).to_excel(book, sheet_name="cy", index=False)
    (tmp_path / "ages.csv").write_text("participant,age\nann,30\n")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    record = MODELS["optimal"].bind(read_judgements(tmp_path, where={"phase!": "practice"})).record
    assert record.people.to_numpy().tolist() == [["ann", 4, 0], ["book/bob", 5, 0], ["book/cy", 5, 1]]
    counted = [(finding.topic, finding.count) for finding in record.findings if finding.kind == "left out"]
    assert counted == [("files", 1), ("files", 1), ("where", 1), ("misses", 1)]
    assert len(record.files) == 3
    with pytest.raises(InputError, match="Did you mean 'practice'"):
        read_judgements(tmp_path, where={"phase!": "practise"})


def test_a_named_column_outranks_its_rival():
    table = {"hypothesis": ["a", "b"], "prior": [1, 1], "log_likelihood": [0, 0], "fit": [3, 1]}
    assert bayes(table, columns={"likelihood": "fit"}).posterior.tolist() == pytest.approx([0.75, 0.25])


def test_a_grid_of_rates_is_drawn_as_its_posterior():
    rates = np.linspace(0, 1, 101)
    table = {"hypothesis": rates, "prior": np.ones(101), "heads": rates, "tails": 1 - rates}
    beliefs = bayes(table, ["heads"] * 7 + ["tails"] * 3)
    x, y = beliefs.plot().axes[2].lines[0].get_data()
    assert np.array(y) == pytest.approx(1320 * rates**7 * (1 - rates) ** 3 / 100, abs=1e-6)
    assert np.array(x) == pytest.approx(rates)
    assert beliefs.hypotheses[94] == "0.94"


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("bayes {}", "hypothesis,prior,likelihood\nпёс,1,1\nкот,1,2"),
        ("magnet productions {} --dimension x --noise 1", "category,x\nпёс,1\nпёс,2\nкот,5\nкот,7"),
        ("coincidence dates {} --column пёс", "пёс\n2020-03-01\n2020-03-02"),
        ("coincidence space {} --x пёс --window 0 1 0 1", "пёс,y\n2,2"),
    ],
    ids=range(4),
)
def test_commands_take_an_encoding(cli, tmp_path, command, text):
    (tmp_path / "t.csv").write_bytes(text.encode("cp1251"))
    result = cli(*(word.format(tmp_path / "t.csv") for word in command.split()), "--encoding", "cp1251")
    wanted = {"bayes": "пёс", "productions": "пёс", "dates": "Mar", "space": "outside the window"}
    assert next(wanted[word] for word in command.split() if word in wanted) in result.out + result.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("conservatism predict 60 --set noise=0.1", "has no effect"),
        ("coincidence dates t.csv --family months --longest-run 5", "setting of the family 'runs'"),
        ("magnet --category 0,1 --noise 1 --versus 1 --threshold 1 --plot t.png", "needs a first sound"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, command, message):
    assert message in cli(*command.split()).err
