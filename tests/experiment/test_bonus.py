from decimal import ROUND_HALF_UP, Decimal

from hypothesis import example, given
from hypothesis import strategies as st

from inducta.learning.presentation import Bonus


@given(st.integers(0, 5000), st.sampled_from(["0.015", "0.125", "0.005", "0.01"]))
@example(61, "0.015")
def test_a_bonus_is_what_decimal_arithmetic_gives(points, per_point):
    exact = (Decimal("0.1") + Decimal(per_point) * points).quantize(Decimal("0.01"), ROUND_HALF_UP)
    assert Bonus(per_point=float(per_point), base=0.1).for_points(points) == float(exact)
