"""Training one low-rank adapter on a pinned model."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save
from transformers import get_linear_schedule_with_warmup

from ragtriage.base.files import digest
from ragtriage.judges.local import models
from ragtriage.judges.local.profile import Model
from training.inputs import Example
from training.rows import MEETS, SUPPORTED

_RANK, _SCALE = 8, 2
_BATCH = 32
_LONG = 600  # characters
_MOST_OF_A_KIND = 1000  # examples of one set and label
_HEAVIEST = 4.0  # weight of an example whose label is rare in its set
_LAYERS = r".*encoder\.layer\.\d+\..*(?:query|key|value|query_proj|key_proj|value_proj|dense)"


class Recipe(NamedTuple):
    epochs: int
    rate: float


def adapter_of(pinned: Model, examples: Sequence[Example], recipe: Recipe) -> bytes:
    """The file's content."""
    _, model = trained(pinned, examples, recipe)
    ours = {}
    for name, module in model.base_model.model.named_modules():
        if hasattr(module, "lora_A"):
            ours[f"{name}.weight:down"] = module.lora_A["default"].weight
            ours[f"{name}.weight:up"] = module.lora_B["default"].weight * _SCALE
    ours |= _head(model.base_model.model)
    return bytes(save({name: one.detach().cpu().half().contiguous() for name, one in ours.items()}))


def trained(pinned: Model, examples: Sequence[Example], recipe: Recipe) -> tuple[Any, Any]:
    torch.manual_seed(0)
    tokenizer, base = models.pretrained(pinned)
    config = LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=_LAYERS)
    model = get_peft_model(base, config).to(device := models.device()).train()
    for weight in _head(base).values():
        weight.requires_grad = True
    batches = list(_batches(_balanced(examples), recipe.epochs))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.rate)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 12, len(batches))
    is_halved = device == "cuda" or (device == "cpu" and models.has_bfloat16())
    for batch in batches:
        is_long = max(sum(map(len, one.texts)) for one, _ in batch) > _LONG and len(batch) > 1
        for part in (batch[::2], batch[1::2]) if is_long else (batch,):  # to save memory
            columns = [list(texts) for texts in zip(*(one.texts for one, _ in part), strict=True)]
            encoded = tokenizer(*columns, padding=True, return_tensors="pt").to(device)
            with torch.autocast(device, torch.bfloat16, enabled=is_halved):
                logits = model(**encoded).logits
            loss = _loss(logits.float(), part, encoded, base.config.id2label)
            (loss * len(part) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    torch.cuda.empty_cache()
    return tokenizer, model.eval()


def stored(content: bytes, task: str, folder: Path) -> Path:
    file = folder / f"{task}-{digest(content.hex())[:12]}.safetensors"
    file.write_bytes(content)
    return file


def _head(model: Any) -> dict[str, Any]:
    return {name: one for name, one in model.named_parameters() if name.startswith("classifier.")}


def _balanced(examples: Sequence[Example]) -> list[tuple[Example, float]]:
    """No set outweighs the others, and within a set good and bad cases weigh the same."""
    kinds = defaultdict(list)
    for example in examples:
        kinds[example.set, example.labels in (SUPPORTED, MEETS)].append(example)
    rng = Random(0)
    for (name, _), own in kinds.items():
        rng.shuffle(own)
        if own[0].labels and not name.startswith("written"):
            del own[_MOST_OF_A_KIND:]
    sizes = Counter({kind: len(own) for kind, own in kinds.items()})
    weighted = []
    for (name, is_good), own in kinds.items():
        ratio = min(max(sizes[name, not is_good] / len(own), 1 / _HEAVIEST), _HEAVIEST)
        weighted += [(one, math.sqrt(ratio) if one.labels else 1.0) for one in own]
    return weighted


def _batches(
    weighted: list[tuple[Example, float]], epochs: int
) -> Iterator[list[tuple[Example, float]]]:
    """Each holds examples of about one length, and so little padding."""
    rng = Random(0)
    for _ in range(epochs):
        ordered = sorted(
            weighted, key=lambda one: sum(map(len, one[0].texts)) * rng.uniform(1, 1.4)
        )
        batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
        yield from rng.sample(batches, len(batches))


def _loss(
    logits: Any, batch: list[tuple[Example, float]], encoded: Any, names: dict[int, str]
) -> Any:
    """The surprise at an example's labels taken together, or at each token's role."""
    labels = [names[column].lower() for column in range(len(names))]
    if batch[0][0].stretches:
        pairs = zip(batch, encoded.encodings, strict=True)
        roles = [_roles(example, encoding, labels) for (example, _), encoding in pairs]
        targets = torch.tensor(roles, device=logits.device)
        losses = torch.nn.functional.cross_entropy(
            logits.transpose(1, 2), targets, reduction="none"
        )
        return (losses.sum(1) / (targets >= 0).sum(1).clamp(min=1)).mean()
    barred = [[label not in example.labels for label in labels] for example, _ in batch]
    allowed = logits.log_softmax(-1).masked_fill(torch.tensor(barred, device=logits.device), -1e4)
    weights = torch.tensor([weight for _, weight in batch], device=logits.device)
    return -(allowed.logsumexp(-1) * weights).mean()


def _roles(example: Example, encoding: Any, labels: list[str]) -> list[int]:
    """A token takes the role of its last character, since its first may be the space before it."""
    starts = [start for start, _ in example.stretches]
    return [
        -100
        if part is None
        else labels.index(example.stretches[max(bisect_left(starts, end) - 1, 0)][1])
        for part, (_, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True)
    ]
