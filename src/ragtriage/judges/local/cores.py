"""Sharing a CPU's cores among batches.

Much of a model's work comes in steps that are too small to divide. So two cores read about a fifth
more if each has a batch of its own.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")
_MOST_AT_ONCE = 4  # each one takes memory, and they take turns at running Python


def side_by_side(
    read: Callable[[T], R], batches: Sequence[T], device: str
) -> Iterator[tuple[R, float]]:
    """Each batch's result in order, with its share of the seconds that pass."""
    cores = torch.get_num_threads()
    at_once = math.gcd(cores, _MOST_AT_ONCE) if device == "cpu" and len(batches) > 1 else 1

    def timed(batch: T) -> tuple[R, float]:
        started = time.perf_counter()
        return read(batch), (time.perf_counter() - started) / at_once

    try:
        with ThreadPoolExecutor(
            at_once, "model", torch.set_num_threads, (cores // at_once,)
        ) as pool:
            yield from pool.map(timed, batches)
    finally:
        torch.set_num_threads(cores)  # the last number that was set holds for every new thread
