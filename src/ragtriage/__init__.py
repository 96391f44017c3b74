"""ragtriage: why a RAG answer failed, and how far to trust that verdict.

The names in `__all__` are the public library. Each loads on first use, so importing is quick.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

_HOMES = {
    "errors": "UserError",
    "evaluation": "aevaluate evaluate",
    "auditing": "audit calibrate",
    "changes": "compare gate",
    "run": "Run load_run",
    "metrics.registry": "load_metrics",
    "metrics.base": "Score metric",
    "samples.sample": "Sample",
    "text": "Span",
    "judges.protocol": "Judge CannotJudge Failed Claim AspectsQuestion AspectsVerdict ChunksQuestion "
    "ChunksVerdict AnswerQuestion AnswerVerdict ClarityQuestion ClarityVerdict ClaimsQuestion "
    "ClaimsVerdict UsefulQuestion UsefulVerdict RoundTripQuestion RoundTripVerdict",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ragtriage' has no attribute {name!r}")
    return getattr(import_module(f"ragtriage.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
