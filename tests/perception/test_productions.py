import numpy as np
import pandas as pd
import pytest
from scipy import stats

from inducta import InputError
from inducta.perception import mel, read_productions
from inducta.report import Report
from inducta.studies import feldman2009


@pytest.fixture
def tokens():
    points = np.random.default_rng(0).normal([[300, 2300]] * 12 + [[420, 2100]] * 6, [50, 120])
    labels = {"Vowel": ["i"] * 12 + ["e"] * 6, "Speaker": list("abc") * 6}
    return pd.DataFrame({**labels, "F1 (Hz)": points[:, 0], "F2 (Hz)": points[:, 1]})


def test_categories_have_the_tokens_means_and_covariances(tokens):
    magnet = read_productions(tokens, mels=True).magnet(10, weighted=True)
    points = 1000 * np.log2(1 + tokens.iloc[12:, 2:].to_numpy() / 1000)
    assert magnet.names == ["e", "i"] and magnet.priors == pytest.approx([1 / 3, 2 / 3])
    assert magnet.means[0] == pytest.approx(points.mean(axis=0))
    assert magnet.variances[0] == pytest.approx(np.cov(points.T))
    assert mel(1000) == 1000


def test_identification_leaves_the_tokens_talker_out(tokens):
    others = tokens[tokens["Speaker"] != "a"].groupby("Vowel")["F1 (Hz)"]
    densities = stats.norm.pdf(tokens["F1 (Hz)"][0], others.mean(), np.sqrt(others.var() + 10))
    assert read_productions(tokens, "f1").identify(10).iloc[0].tolist() == pytest.approx(
        densities / densities.sum()
    )


def test_unmeasured_tokens_are_left_out(tokens):
    tokens.loc[[0, 1], "F2 (Hz)"] = [np.nan, 0]
    productions = read_productions(tokens)
    assert len(productions.points) == 16 and "2 of 18 tokens" in productions.notes[-1]


def test_letter_case_tells_only_single_letters_apart(tokens):
    tokens.loc[:3, "Vowel"] = "I"
    assert read_productions(tokens).magnet(1).names == ["I", "e", "i"]
    tokens["Vowel"] += "y"
    assert read_productions(tokens).magnet(1).names == ["ey", "iy"]


def test_too_few_tokens_are_refused(tokens):
    with pytest.raises(InputError, match="'e' has 2 usable tokens"):
        read_productions(tokens[:14]).magnet(10)


@pytest.mark.parametrize("dimensions", [["--dimension", "f1"], []])
def test_the_command_writes_a_report(cli, tokens, tmp_path, dimensions):
    tokens.assign(heard_i=tokens["Vowel"].eq("i") * 9 + 1, heard_e=2).to_csv(tmp_path / "t.csv", index=False)
    options = "--noise", 100, "--votes", "heard_", "--out", tmp_path, *dimensions
    assert cli("magnet", "productions", tmp_path / "t.csv", *options).status == 0
    summary = pd.read_csv(tmp_path / "agreement.csv", index_col="measure")["value"]
    assert summary["listener_accuracy"] == pytest.approx((12 * 10 / 12 + 6 * 2 / 3) / 18)
    assert len(pd.read_csv(tmp_path / "tokens.csv")) == 18


def test_hillenbrands_vowels(shared):
    file = shared / "speech" / "hillenbrand1995.csv"
    summary = read_productions(file, mels=True, votes="heard_").agreement(878).summary
    assert summary["listener_accuracy"] == pytest.approx(pd.read_csv(file)["correct"].mean() / 100, abs=0.002)
    assert summary["model_accuracy"] > 0.6 and summary["correlation_of_errors"] > 0.45
    men = read_productions(file, where={"type": "m"})
    assert men.talker.nunique() == 45


def claims():
    tables = Report("", sections=feldman2009.sections(runs=None, seed=0, jobs=1)).tables
    return pd.concat(table for name, table in tables.items() if name.endswith("claims"))


def test_the_lectures_demonstrations_need_no_data(monkeypatch):
    monkeypatch.delenv("INDUCTA_DATA", raising=False)
    assert claims()["verdict"].tolist() == ["yes"] * 7


def test_the_study_uses_real_data_at_hand(shared):
    found = claims()
    assert found["verdict"].tolist() == ["yes"] * 14
    assert {"r = 0.988", "r = 0.972"} <= set(found["found"].str[:9])


def test_a_missing_measurement_names_the_option(cli, tmp_path):
    (tmp_path / "stops.csv").write_text("category,vot\nb,0\nb,5\n")
    assert "--dimension" in cli("magnet", "productions", tmp_path / "stops.csv", "--noise", 1).err


def test_the_report_says_what_rests_on_the_noise_and_on_few_tokens():
    stops = pd.DataFrame({"category": list("bbbppp"), "vot": [-10, 0, 10, 990, 1000, 1010]})
    report = read_productions(stops, ["vot"]).report(noise=100)
    assert "0.50" in report.findings[0]  # far from a boundary, warping is variance / (variance + noise)
    assert "0.67" in report.cautions[0] and "0.33" in report.cautions[0]
    assert report.cautions[1].endswith("poorly known: b, p.")
