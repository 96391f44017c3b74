"""Loading a profile's models, and batched inference on them. Only this file imports torch."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ragtriage.base.console import note
from ragtriage.base.errors import UserError, require_extra
from ragtriage.judges.local.profile import Model

MAX_TOKENS = 512
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
_LONGEST_ANSWER_TOKENS = 40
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

    Weights are float32 and padding is masked, so a batch moves an output by rounding error only.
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
            values = _READERS[task](model, encoded)
        per_token = (time.perf_counter() - started) / sum(lengths[i] for i in batch)
        for i, value in zip(batch, values, strict=True):
            yield i, Output(value, per_token * lengths[i], lengths[i])


@cache
def load(pinned: Model) -> tuple[Any, Any]:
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
        note(f"Downloading {name}. This happens once, and takes a few hundred MB at most.")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, split_special_tokens=True
        )
        # Some checkpoints would load as float16, which crawls on a CPU.
        model = getattr(transformers, pinned.loader).from_pretrained(
            name, revision=revision, dtype=torch.float32
        )
    except OSError as error:
        raise UserError(
            f"Cannot load the model {name}: {str(error).splitlines()[0]} The first run needs "
            "to reach huggingface.co; offline, point HF_HOME at a copy of the models."
        ) from error
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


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


def _entailment(model: Any, encoded: Any) -> list[Any]:
    """[P(entailment), P(contradiction)]. Models order their labels differently."""
    column = {label.lower(): index for index, label in model.config.id2label.items()}
    chances = model(**encoded).logits.softmax(-1)
    return _rounded(chances[:, [column["entailment"], column["contradiction"]]], 4)


def _relevance(model: Any, encoded: Any) -> list[Any]:
    return _rounded(model(**encoded).logits[:, 0], 2)


def _extraction(model: Any, encoded: Any) -> list[Any]:
    """[how far the best span's logit is above that of "no answer", its start, its end]."""
    import torch

    result = model(**encoded)
    found = []
    for row, (starts, ends) in enumerate(zip(result.start_logits, result.end_logits, strict=True)):
        inside = torch.tensor([part == 1 for part in encoded.sequence_ids(row)], device=ends.device)
        allowed = (inside[:, None] & inside[None, :]).triu().tril(_LONGEST_ANSWER_TOKENS)
        scores = (starts[:, None] + ends[None, :]).masked_fill(~allowed, -1e4)
        first, last = divmod(int(scores.argmax()), len(ends))
        offsets = encoded.encodings[row].offsets
        margin = float(scores.max() - starts[0] - ends[0])
        found.append([round(margin, 2), offsets[first][0], offsets[last][1]])
    return found


def _embedding(model: Any, encoded: Any) -> list[Any]:
    """The unit vector of the mean token."""
    total = (model(**encoded).last_hidden_state * encoded["attention_mask"][..., None]).sum(1)
    return _rounded(total / total.norm(dim=-1, keepdim=True), 4)


def _fluency(model: Any, encoded: Any) -> list[Any]:
    """The surprise of the whole text after its first token, in nats."""
    logits = model(**encoded, use_cache=False).logits[:, :-1]
    chosen = logits.gather(-1, encoded["input_ids"][:, 1:, None])[..., 0]
    return _rounded(((logits.logsumexp(-1) - chosen) * encoded["attention_mask"][:, 1:]).sum(1), 2)


def _rounded(tensor: Any, digits: int) -> list[Any]:
    return list(tensor.cpu().double().round(decimals=digits).tolist())


_READERS = {
    "entailment": _entailment,
    "quick_entailment": _entailment,
    "relevance": _relevance,
    "extraction": _extraction,
    "embedding": _embedding,
    "fluency": _fluency,
}
