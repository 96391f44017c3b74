"""Loading a profile's models, and batched inference on them."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ragtriage.base.console import note
from ragtriage.base.errors import UserError, require_extra
from ragtriage.judges.local.outputs import READERS
from ragtriage.judges.local.profile import SHIPPED, Model

MAX_TOKENS = 512
_BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 16384}
_ONE_THREAD = threading.Lock()  # a process has one copy of each model, and tokenizers hold state


class TooLong(Exception):
    """An input that does not fit the model. Callers window their text; nothing is truncated."""


@dataclass(frozen=True, slots=True)
class Output:
    value: Any
    seconds: float
    tokens: int


def infer(
    task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]
) -> Iterator[tuple[int, Output | TooLong]]:
    """Yield (position, output), shortest inputs first so that batches hold little padding.

    Padding is masked, so a batch moves an output by rounding error only.
    """
    with _ONE_THREAD:
        tokenizer, model = load(pinned)
        lengths = [len(tokenizer(*texts)["input_ids"]) for texts in inputs]
    import torch

    yield from ((i, TooLong()) for i, length in enumerate(lengths) if length > MAX_TOKENS)
    for batch in _batches(lengths, _BATCH_TOKENS[model.device.type]):
        columns = [list(column) for column in zip(*(inputs[i] for i in batch), strict=True)]
        with _ONE_THREAD, torch.inference_mode():
            started = time.perf_counter()
            encoded = tokenizer(*columns, padding=True, return_tensors="pt").to(model.device)
            values = READERS[task](model, encoded)
        per_token = (time.perf_counter() - started) / sum(lengths[i] for i in batch)
        for i, value in zip(batch, values, strict=True):
            yield i, Output(value, per_token * lengths[i], lengths[i])


@lru_cache(maxsize=12)  # the models of both profiles
def load(pinned: Model) -> tuple[Any, Any]:
    """The tokenizer, and the model with its adapter merged in."""
    tokenizer, model = pretrained(pinned)
    import torch

    if pinned.adapter:
        _adapt(model, SHIPPED / pinned.adapter)
    is_halved = pinned.allows_bfloat16 and device() == "cpu" and has_bfloat16()
    return tokenizer, model.to(device(), torch.bfloat16 if is_halved else torch.float32).eval()


def pretrained(pinned: Model) -> tuple[Any, Any]:
    for module in ("torch", "transformers"):
        require_extra(module, "local", "The local judge")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import torch
    import transformers
    from huggingface_hub import try_to_load_from_cache

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, revision = pinned.repository, pinned.revision
    if not try_to_load_from_cache(name, "config.json", revision=revision):
        note(f"Downloading {name}. This happens once, and takes under 600 MB.")
    labels = dict(enumerate(pinned.labels))
    new_head = {"id2label": labels, "ignore_mismatched_sizes": True} if labels else {}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, split_special_tokens=True
        )
        # Some checkpoints would load as float16, which crawls on a CPU.
        model = getattr(transformers, pinned.loader).from_pretrained(
            name, revision=revision, dtype=torch.float32, **new_head
        )
    except OSError as error:
        raise UserError(
            f"Cannot load the model {name}: {str(error).splitlines()[0]} The first run needs "
            "to reach huggingface.co; offline, point HF_HOME at a copy of the models."
        ) from error
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer, model


def device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Without these instructions a CPU emulates it, more slowly than it runs float32."""
    import torch

    return bool(torch.cpu._is_avx512_bf16_supported())


def _adapt(model: Any, file: Path) -> None:
    """A weight is either replaced, or changed by the product of its two low-rank factors."""
    from safetensors.torch import load_file

    ours, weights = load_file(file), model.state_dict()
    for key, tensor in ours.items():
        name, _, factor = key.partition(":")
        if factor == "down":
            weights[name] += ours[f"{name}:up"].float() @ tensor.float()
        elif not factor:
            weights[name].copy_(tensor)


def _batches(lengths: list[int], budget: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if lengths[i] > MAX_TOKENS:
            break
        if batch and (len(batch) + 1) * lengths[i] > budget:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
