import numpy as np
import pytest
from fitting.toys import ONE, tosses


def test_each_row_is_scored_and_drawn_under_its_own_conditions_parameters():
    scorer = ONE.bind(tosses(a=(3, 7, 20, 1), b=(2, 4, 0, 0)))
    split, values = scorer.by_condition(scorer.coin), np.array([[0.2, 0.9], [0.6, 0.1]])
    exact = [np.log([0.2, 0.8, 0.9, 0.1]) @ [3, 7, 20, 1], np.log([0.6, 0.4]) @ [2, 4]]
    assert split.log_likelihood(np.arange(2), values) == pytest.approx(exact)
    assert np.add.reduceat(split.pointwise(values), scorer.offsets[:-1]) == pytest.approx(exact)
    assert split.log_likelihood(np.array([0]), values[:1], scorer.heads == 0) == pytest.approx(
        7 * np.log(0.8) + np.log(0.1)
    )
    # b never met the second condition, and keeps its columns all the same.
    assert split.select(np.array([1])).log_likelihood(np.array([0]), values[1:]) == pytest.approx(exact[1])
    twins = split.resample(np.array([[0.0, 1.0], [1.0, 0.0]]), seed=0)
    assert twins["heads"].tolist() == [0] * 10 + [1] * 21 + [1] * 6
