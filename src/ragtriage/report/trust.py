"""What a report says about its own judge."""

from __future__ import annotations

from ragtriage.report.document import Block, Section
from ragtriage.scoring.results import Results


def trust(results: Results) -> Section:
    blocks: list[Block] = ["No agreement with people was measured for this judge."]
    if results.manifest["judge"]["name"] == "local":
        blocks.append(
            "The local judge reads English only, and cannot follow an inference across facts."
        )
    return Section("How far to trust this judge", blocks)
