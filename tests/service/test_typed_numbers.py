import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_service.tables.typed_numbers import read_number, read_vector
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import language


@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from([" ,", ".,", ",.", " .", "'.", "’,", "\u202f,"]),
)
def test_digits_may_be_grouped(hundredths, marks):
    typed = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(typed) == hundredths / 100


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.539 816", 0.539816),
        ("0,000 17", 0.00017),
        ("2.5 E -3", 0.0025),
        ("2,5 x 10^(-3)", 0.0025),
        ("2.5*10**-3", 0.0025),
        ("-10⁻³", -0.001),
        ("1 / 1 000", 0.001),
        ("1.000.000", 1e6),
    ],
)
def test_a_number_as_a_book_or_a_calculator_writes_it(typed, value):
    assert read_number(typed) == pytest.approx(value)


@pytest.mark.parametrize("typed", ["1 2", "12 34,5", "1.234.5", "1,2,3", "2x3", "1/0", "1e999", ""])
def test_what_is_no_single_number_is_asked_about(typed):
    with pytest.raises(Invalid):
        read_number(typed)


def test_of_two_readings_the_one_of_the_right_size_counts():
    assert [read_number("1.234", near=near) for near in (1000, 1)] == [1234, 1.234]
    assert read_number("0,234", near=1000) == 0.234


def test_one_german_number_is_not_taken_for_two():
    assert read_vector("0,5", 2) == [0, 5]
    token = language.set("de")
    try:
        with pytest.raises(Invalid):
            read_vector("0,5", 2)
        assert read_vector("0,1,0", 3) == [0, 1, 0]
    finally:
        language.reset(token)
