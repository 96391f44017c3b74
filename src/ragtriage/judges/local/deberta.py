"""A faster way through the layers of DeBERTa v3, where the local judge spends most of its time.

It gives the states that transformers gives. That code projects all 512 relative positions again for
every text and layer, and then picks from them one by one. Here they are projected once, and a token
is multiplied by little more than the distances that it can have.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from ragtriage.judges.local.models import MAX_TOKENS

_TOKENS_AT_ONCE = 256  # so that their attention stays in a CPU's cache
_ROWS_AT_ONCE = 48


def states_by_layer(deberta: Any, encoded: Any, is_read: Any, depth: int) -> Iterator[Any]:
    """The embeddings, and then the outputs of the first `depth` layers.

    No layer attends to the last of them. So that is finished only for the tokens that the mask
    `is_read` marks, and is zero for the others.
    """
    hidden = deberta.embeddings(encoded["input_ids"])
    yield hidden
    length = hidden.shape[1]
    texts_at_once = max(1, _TOKENS_AT_ONCE // length)
    config = deberta.config
    padding = -1e4 * (1 - encoded["attention_mask"][:, None, None, :].to(hidden.dtype))
    layers = list(deberta.encoder.layer)[:depth]
    for layer, positions in zip(layers, _positions(deberta)[:depth], strict=True):
        own = layer.attention.self
        queries, keys, values = (
            _by_head(projection(hidden), config)
            for projection in (own.query_proj, own.key_proj, own.value_proj)
        )
        groups = (one.split(texts_at_once) for one in (queries, keys, values, padding))
        mixed = torch.cat(
            [_attended(group, positions, config) for group in zip(*groups, strict=True)]
        )
        if layer is layers[-1]:
            finished = _finished(layer, mixed[is_read], hidden[is_read])
            hidden = torch.zeros_like(hidden).index_put((is_read,), finished)
        else:
            hidden = _finished(layer, mixed, hidden)
        yield hidden


def _attended(texts: tuple[Any, ...], positions: tuple[Any, Any], config: Any) -> Any:
    """On a CPU, PyTorch's own attention takes over twice as long as these steps. And to add a
    transposed matrix takes five times as long as to copy it and then add."""
    queries, keys, values, padding = (one.contiguous() for one in texts)
    position_keys, position_queries = positions
    texts_at_once, heads, length, _ = queries.shape
    scores = queries.new_empty(texts_at_once, heads, length, length)
    for columns, products in _by_pair(keys, position_queries):
        scores[..., columns] = products.mT
    for rows, products in _by_pair(queries, position_keys):
        scores[:, :, rows] += products
    scores += padding
    scores.flatten(0, 1).baddbmm_(
        queries.flatten(0, 1), keys.flatten(0, 1).mT, alpha=_scale(config)
    )
    return (scores.softmax(-1) @ values).transpose(1, 2).flatten(2)


def _finished(layer: Any, mixed: Any, hidden: Any) -> Any:
    """What a layer does after attention, which is to each token by itself."""
    hidden = layer.attention.output(mixed, hidden)
    return layer.output(layer.intermediate(hidden), hidden)


@lru_cache(maxsize=6)  # the DeBERTa models of both profiles, with their adapters and without
def _positions(deberta: Any) -> list[tuple[Any, Any]]:
    """Each layer's keys and queries of every distance that a text can hold, already scaled.

    They are [head, width, distance], which is the order that multiplies fastest.
    """
    table, config = deberta.encoder.get_rel_embedding()[None], deberta.config
    distances = torch.arange(1 - MAX_TOKENS, MAX_TOKENS + 1, device=table.device)
    buckets = config.position_buckets
    bucket = make_log_bucket_position(distances, buckets, config.max_position_embeddings).long()
    of_keys, of_queries = ((buckets + one).clamp(0, 2 * buckets - 1) for one in (-bucket, bucket))
    found = []
    for own in (layer.attention.self for layer in deberta.encoder.layer):
        keys, queries = (
            _by_head(projection(table), config)[0].mT * _scale(config)
            for projection in (own.key_proj, own.query_proj)
        )
        found.append((keys.index_select(2, of_keys), queries.index_select(2, of_queries)))
    return found


def _scale(config: Any) -> float:
    return float((3 * config.hidden_size / config.num_attention_heads) ** -0.5)


def _by_head(states: Any, config: Any) -> Any:
    return states.unflatten(-1, (config.num_attention_heads, -1)).transpose(1, 2)


def _by_pair(tokens: Any, by_distance: Any) -> Iterator[tuple[slice, Any]]:
    """[text, head, i, j], for a few i at a time: token i times the vector of the distance j - i.

    Each is a view, not a copy.
    """
    texts, heads, length, _ = tokens.shape
    for start in range(0, length, _ROWS_AT_ONCE):
        end = min(start + _ROWS_AT_ONCE, length)
        reach = by_distance[..., MAX_TOKENS - end : MAX_TOKENS + length - start]
        products = tokens[:, :, start:end].transpose(0, 1).flatten(1, 2) @ reach
        count, width = end - start, reach.shape[2]
        strides = (count * width, texts * count * width, width - 1, 1)
        pairs = products.as_strided((texts, heads, count, length), strides, count - 1)
        yield slice(start, end), pairs
