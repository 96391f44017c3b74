"""Which values are left to the models outside English, though code found them in no source.

Code reads those languages only in part: it knows no word such as "about", and few inflections. So a
value fails a claim there only if no such gap could explain it.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from ragtriage.text.foreign_values import MOST_COUNTED
from ragtriage.text.moments import Moment
from ragtriage.text.quantities import Quantity

_ROUGHEST, _ROUGHEST_SPELLED = 0.05, 0.17  # of a rounded figure
_FARTHEST_RIVAL = 4  # times as large or as small
_LATEST_CENTURY = 21


def for_a_moment(claimed: Moment, apart: Sequence[Quantity], moments: Sequence[Moment]) -> bool:
    """Its day or its hour may be among the numbers that stand `apart` from any moment, as the 3 does
    in "del 3 al 5 de mayo". Sources that have no moment of its kind in digits may have spelled it."""
    is_a_date = any(len(reading) == 3 for reading in claimed.readings)
    own = {reading[2 if is_a_date else 0] or 0 for reading in claimed.readings}
    if any(value in own for one in apart for value in one.values):
        return True
    has_its_kind = any(
        (len(one) == 3) == is_a_date for moment in moments for one in moment.readings
    )
    return min(own) <= MOST_COUNTED and not has_its_kind


def for_a_quantity(claimed: Quantity, known: Sequence[Quantity], near: Sequence[Quantity]) -> bool:
    """`near` are those of the premise. Sources often spell a small number, or say "half an hour"."""
    if max(claimed.values) <= MOST_COUNTED:
        return True
    if claimed.spelled and _may_be_misread(claimed, near):
        return True
    is_in_quarters = claimed.unit == "minute" and claimed.values[0] % 15 == 0
    if is_in_quarters and not any(one.unit == "minute" and not one.spelled for one in known):
        return True
    ways = (_has_its_digits, _may_round_to, _is_in_the_century)
    return any(way(claimed, one) for one in known for way in ways)


def _may_be_misread(claimed: Quantity, near: Sequence[Quantity]) -> bool:
    """A spelled number may be a mere word, a century, or the only part of a number that was read.

    So it counts only beside a number in digits that it could have been meant for.
    """
    ours = claimed.values[0]
    rivals = [
        value
        for one in near
        if not one.spelled and claimed.unit in (None, one.unit)
        for value in one.values
        if ours / _FARTHEST_RIVAL <= value <= ours * _FARTHEST_RIVAL
    ]
    is_a_tail = any(ours in (value % 100, value % 1000) for one in near for value in one.values)
    is_a_bare_scale = _exactly(ours).as_tuple().digits == (1,)
    may_be_a_century = ours <= _LATEST_CENTURY and not claimed.unit
    return not rivals or is_a_tail or is_a_bare_scale or may_be_a_century


def _has_its_digits(claimed: Quantity, known: Quantity) -> bool:
    """One of the two may have a scale or a unit that was not read."""
    if claimed.is_scaled and known.is_scaled:
        return False
    if claimed.unit and known.unit and claimed.unit != known.unit:
        return False
    ours, theirs = (
        {_exactly(value).as_tuple().digits for value in one.values} for one in (claimed, known)
    )
    return not ours.isdisjoint(theirs)


def _may_round_to(claimed: Quantity, known: Quantity) -> bool:
    """Up or down, since the claim may say "under" or "over"."""
    for ours in claimed.values:
        step = 10.0 ** int(_exactly(ours).as_tuple().exponent)
        reach = min(0.99 * step, _ROUGHEST * abs(ours))
        if claimed.spelled:  # words often give a rough figure, and "and a half" may follow them
            is_round = ours % 5 == 0
            rough = min(0.99 * max(step, 5), _ROUGHEST_SPELLED * abs(ours))
            reach = max(step / 2, rough * is_round)
        if any(abs(value - ours) <= reach for value in known.values_in(claimed.unit)):
            return True
    return False


def _is_in_the_century(claimed: Quantity, known: Quantity) -> bool:
    is_a_year = claimed.unit == "century" and known.is_a_year
    return is_a_year and known.values[0] // 100 + 1 in claimed.values


def _exactly(value: float) -> Decimal:
    """Without the zeros at its end."""
    return Decimal(f"{value:.12g}").normalize()
