"""fit."""

from __future__ import annotations

import shlex
from argparse import Namespace

from ragtriage.api import fitting
from ragtriage.report.fit_summary import fit_summary, is_used
from ragtriage.report.score_sections import spending
from ragtriage.report.terminal import show


def fit(arguments: Namespace) -> None:
    earlier = fitting.earlier_profile(arguments.out)
    found = fitting.fit(arguments.paths, only=arguments.only)
    found.save(arguments.out)
    blocks = fit_summary(found._profile)
    if found._spent:
        blocks.append(f"Spent: {spending(found._spent)}.")
    if is_used(found._profile):
        blocks.append(
            f"Wrote {arguments.out}. Use it with judge.profile={shlex.quote(str(arguments.out))}"
        )
    elif arguments.only:
        blocks.append(
            f"Wrote {arguments.out}, which changes nothing for the {arguments.only} judge."
        )
    else:
        blocks.append(f"Wrote {arguments.out}, which changes nothing.")
    if earlier.local or earlier.examples:
        blocks.append(
            "It replaces the earlier fit. Each fit starts from the judge as it is shipped."
        )
    show(blocks)
