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

_ROUGHEST = 0.05  # of a rounded figure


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


def for_a_quantity(claimed: Quantity, known: Sequence[Quantity]) -> bool:
    """A spelled number may have been read only in part, and sources often spell a small one."""
    if claimed.spelled or max(claimed.values) <= MOST_COUNTED:
        return True
    ways = (_has_its_digits, _may_round_to, _is_in_the_century)
    return any(way(claimed, one) for one in known for way in ways)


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
        if any(abs(value - ours) <= reach for value in known.values_in(claimed.unit)):
            return True
    return False


def _is_in_the_century(claimed: Quantity, known: Quantity) -> bool:
    is_a_year = claimed.unit == "century" and known.is_a_year
    return is_a_year and known.values[0] // 100 + 1 in claimed.values


def _exactly(value: float) -> Decimal:
    """Without the zeros at its end."""
    return Decimal(f"{value:.12g}").normalize()
