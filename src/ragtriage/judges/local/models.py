"""Loading a profile's models, and batched inference on them."""

from __future__ import annotations

import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ragtriage.base.console import note
from ragtriage.base.errors import UserError, require_extra
from ragtriage.judges.local.outputs import READERS
from ragtriage.judges.local.profile import SHIPPED, Model

MAX_TOKENS = 512
_BATCH_TOKENS = {"cpu": 512, "mps": 4096, "cuda": 16384}
_PADDED_TO = 8  # tokens, or a multiple of them
_NARROWEST_IN_INT8 = 768  # numbers in a token's state
_ONE_THREAD = threading.Lock()  # a process has one copy of each model, and tokenizers hold state
# They are large and no adapter changes them, so a model's copies share the first that was loaded.
_EMBEDDINGS: dict[Model, Any] = {}


class TooLong(Exception):
    """An input that does not fit the model. Callers window their text; nothing is truncated."""


@dataclass(frozen=True, slots=True)
class Output:
    value: Any
    seconds: float
    tokens: int


Outputs = Iterator[tuple[int, Output | TooLong]]
Inference = Callable[[str, Model, Sequence[tuple[str, ...]]], Outputs]


def infer(task: str, pinned: Model, inputs: Sequence[tuple[str, ...]]) -> Outputs:
    """Yield (position, output) for each input, in any order."""

    def read(model: Any, encoded: Any) -> list[Any]:
        if not pinned.layers:
            return READERS[task](model, encoded)
        from ragtriage.judges.local.heads import verdicts
        from ragtriage.judges.local.states import states_of

        return verdicts(task, pinned, states_of(task, pinned, model, encoded))

    return in_batches(pinned, inputs, read)


def in_batches(
    pinned: Model, inputs: Sequence[tuple[str, ...]], read: Callable[[Any, Any], list[Any]]
) -> Outputs:
    """An input's padding depends on its own length alone, and so its output is the same in any batch.

    Padding is masked, but it changes how sums are rounded, and short numbers magnify that.
    """
    if not inputs:
        return
    with _ONE_THREAD:
        tokenizer, model = load(pinned.without_head())
        lengths = list(map(len, tokenizer(*_columns(inputs))["input_ids"]))
    import torch

    from ragtriage.judges.local.cores import side_by_side

    fitting = {i: length for i, length in enumerate(lengths) if length <= MAX_TOKENS}
    yield from ((i, TooLong()) for i in range(len(inputs)) if i not in fitting)
    batches = _batches(fitting, _BATCH_TOKENS[model.device.type])

    def values_of(batch: list[int]) -> list[Any]:
        columns = _columns([inputs[i] for i in batch])
        with _ONE_THREAD:
            encoded = tokenizer(
                *columns, padding=True, pad_to_multiple_of=_PADDED_TO, return_tensors="pt"
            )
        with torch.inference_mode():
            return read(model, encoded.to(model.device))

    for batch, (values, seconds) in zip(
        batches, side_by_side(values_of, batches, model.device.type), strict=True
    ):
        per_token = seconds / sum(lengths[i] for i in batch)
        for i, value in zip(batch, values, strict=True):
            yield i, Output(value, per_token * lengths[i], lengths[i])


@lru_cache(maxsize=16)  # the models of both profiles
def load(pinned: Model) -> tuple[Any, Any]:
    """The tokenizer and the model, ready to run."""
    tokenizer, model = pretrained(pinned)
    import torch

    if pinned.adapter:
        adapt(model, SHIPPED / pinned.adapter)
    published = pinned.model_copy(update={"adapter": None})
    model.base_model.embeddings = _EMBEDDINGS.setdefault(published, model.base_model.embeddings)
    may_be_rounded = pinned.may_be_rounded and device() == "cpu"
    if may_be_rounded and _is_faster_in_int8(model.config.hidden_size):
        from ragtriage.judges.local.int8 import in_int8

        model = in_int8(model)
    # Most checkpoints are in float16, which crawls on a CPU. So does bfloat16 where it is emulated.
    in_bfloat16 = may_be_rounded and torch.cpu._is_avx512_bf16_supported()
    return tokenizer, model.to(device(), torch.bfloat16 if in_bfloat16 else torch.float32).eval()


def pretrained(pinned: Model) -> tuple[Any, Any]:
    for module in ("torch", "transformers"):
        require_extra(module, "local", "The local judge")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import transformers
    from huggingface_hub import try_to_load_from_cache

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, revision = pinned.repository, pinned.revision
    if not try_to_load_from_cache(name, "config.json", revision=revision):
        note(f"Downloading {name}. This happens once, and takes under 900 MB.")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, split_special_tokens=True
        )
        model = getattr(transformers, pinned.loader).from_pretrained(name, revision=revision)
    except OSError as error:
        raise UserError(
            f"Cannot load the model {name}: {str(error).splitlines()[0]} The first run needs "
            "to reach huggingface.co; offline, point HF_HOME at a copy of the models."
        ) from error
    return tokenizer, model


def adapt(model: Any, adapter: Path) -> None:
    """Add to each layer's weights the product of the adapter's two thin matrices for that layer."""
    from safetensors.torch import load_file

    matrices = load_file(adapter)
    for name in {name.rpartition(".")[0] for name in matrices}:
        weight = model.get_submodule(name).weight
        change = matrices[f"{name}.up"].float() @ matrices[f"{name}.down"].float()
        weight.data = (weight.data + change).to(weight.dtype)


def device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _is_faster_in_int8(width: int) -> bool:
    """Integers multiply twice as fast as bfloat16, but only in a wide model does that pay for the
    rounding. With Intel's matrix unit, AMX, the products are a small part of the work anyway."""
    import torch

    if torch.cpu._is_avx512_bf16_supported():
        return width >= _NARROWEST_IN_INT8 and not torch.cpu._is_amx_tile_supported()
    return bool(torch.cpu._is_avx2_supported())


def _columns(inputs: Sequence[tuple[str, ...]]) -> list[list[str]]:
    return [list(column) for column in zip(*inputs, strict=True)]


def _batches(lengths: dict[int, int], budget: int) -> list[list[int]]:
    """The largest come first, so that no core is left with a large batch at the end."""
    by_padded_length = defaultdict(list)
    for i, length in lengths.items():
        by_padded_length[math.ceil(length / _PADDED_TO) * _PADDED_TO].append(i)
    batches = []
    for length, places in by_padded_length.items():
        size = budget // length
        batches += [places[start : start + size] for start in range(0, len(places), size)]
    return sorted(batches, key=lambda batch: -sum(lengths[i] for i in batch))
