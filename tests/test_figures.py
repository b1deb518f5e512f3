"""Users' labels in plots."""

import pytest

from inducta.report import new_figure, save_figure

RARE = "\U00030000\U00030001"  # ideographs that hardly any font has


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("label", "name", "messages"),
    [(RARE, "p.png", 1), (RARE, "p.svg", 0), ("\N{SCRIPT SMALL G}", "p.png", 0)],
)
def test_characters_that_no_font_has_give_one_plain_message(tmp_path, capsys, label, name, messages):
    figure, axes = new_figure()
    axes.barh([label, "fair"], [1, 2])
    save_figure(figure, tmp_path / name)
    said = capsys.readouterr().err
    assert said.count("\n") == said.count("No font on this computer") == messages
    assert name != "p.svg" or label in (tmp_path / name).read_text("utf-8")
