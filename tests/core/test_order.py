import pytest

from furball import IllegalOrder, Order


@pytest.mark.parametrize("aim", ["wings", 3])
def test_a_wrong_aim_is_told_the_choices(aim):
    with pytest.raises(IllegalOrder, match=r"aim.*the choices are engine and crew$"):
        Order.from_data({"legs": [], "aim": aim})
