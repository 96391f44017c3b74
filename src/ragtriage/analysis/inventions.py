"""An answer that is mostly made up earns no credit for being relevant, complete or clear.

Otherwise a system could mend its means by inventing where it used to decline.
"""

from __future__ import annotations

import numpy as np

from ragtriage.analysis.intervals import Floats
from ragtriage.metrics.strict_faithfulness import strict_faithfulness
from ragtriage.scoring.records import Record

FAITHFULNESS = strict_faithfulness.name
_MOST_SUPPORTED = 0.5


def invented(faithfulness: Floats) -> np.ndarray:
    """Half of the answer's claims or more are unsupported. NaN stands for no score."""
    return np.asarray(faithfulness <= _MOST_SUPPORTED)


def loses_credit(name: str, record: Record) -> bool:
    return "answer" in record.needs and name != FAITHFULNESS
