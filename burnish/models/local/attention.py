"""Attention over a prefix that a whole batch shares, without a copy of it for each row.

transformers lets a model's attention be swapped by name. This one keeps the keys and values
itself: the prefix's once, and each row's own beside them.
"""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from transformers import AttentionInterface, DynamicCache
from transformers.cache_utils import DynamicLayer

NAME = "burnish_shared_prefix"
SPARE = 32  # positions, so that the store does not grow at every step
PROBE_TOKENS = 8
# These change every position's encoding once the text grows long, so no prefix stays valid.
SHIFTING_POSITIONS = ("dynamic", "longrope")

_fitting = WeakKeyDictionary[Any, bool]()  # by model


@dataclass
class KVCache:
    """Each layer's keys and values, as [2, rows, heads, positions, width]."""

    prefix: "KVCache | None" = None
    length: int = 0
    layers: dict[int, Tensor] = field(default_factory=dict)

    def extended(self, layer: int, new: Tensor) -> Tensor:
        end = self.length + new.shape[3]
        store = self.layers.get(layer, new[:, :, :, :0])
        if store.shape[3] < end:
            grown = new.new_empty(*new.shape[:3], end + SPARE, new.shape[4])
            grown[:, :, :, : self.length] = store[:, :, :, : self.length]
            store = self.layers[layer] = grown
        store[:, :, :, self.length : end] = new
        return store[:, :, :, :end]

    def keep_rows(self, rows: Tensor) -> None:
        self.layers = {layer: store[:, rows] for layer, store in self.layers.items()}


def is_plain(model: Any) -> bool:
    """Whether its attention has no windows, sinks or recurrence."""
    config = model.config
    return bool(
        model.is_backend_compatible()
        and model._supports_sdpa
        and not getattr(config, "attn_logit_softcapping", None)
        and all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)
    )


def install(model: Any) -> bool:
    """Use this attention if it gives the same results as the model's own."""
    AttentionInterface.register(NAME, _attend)
    if model not in _fitting:
        positions = (getattr(model.config, "rope_parameters", None) or {}).get("rope_type")
        _fitting[model] = is_plain(model) and positions not in SHIFTING_POSITIONS and _agrees(model)
    if _fitting[model]:
        model.set_attn_implementation(NAME)
    return _fitting[model]


@torch.no_grad()
def _agrees(model: Any) -> bool:
    """Only a trial can tell: some keep our arguments from their layers, or attend twice in one."""
    places = torch.arange(PROBE_TOKENS, device=model.device)[None]
    tokens = places % model.get_input_embeddings().num_embeddings
    wanted = model(input_ids=tokens, use_cache=False).logits[0, -1]
    own, memory = model.config._attn_implementation, KVCache()
    model.set_attn_implementation(NAME)
    try:
        for ids, new in zip(tokens.chunk(2, dim=1), places.chunk(2, dim=1), strict=True):
            end = memory.length + new.shape[1]
            options = {"memory": memory, "hidden": places[:, None, :end] > new[..., None]}
            found = model(input_ids=ids, position_ids=new, use_cache=False, **options).logits[0, -1]
            memory.length = end
    except (TypeError, RuntimeError):
        return False
    finally:
        model.set_attn_implementation(own)
    rounding = max(8 * torch.finfo(wanted.dtype).eps, 1e-3)
    return bool((found - wanted).float().norm() <= rounding * wanted.float().norm())


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: None,
    *,
    scaling: float,
    memory: KVCache,
    hidden: Tensor,
    **_: Any,
) -> tuple[Tensor, None]:
    """`hidden` is [rows, new positions, own positions]: true for padding and for the future."""
    rows, heads, new, width = query.shape
    keys, values = memory.extended(module.layer_idx, torch.stack([key, value]))
    # Heads that share keys become extra queries, so the keys need not be repeated.
    queries = (query * scaling).reshape(rows, keys.shape[1], -1, width)
    scores = (queries @ keys.mT).view(rows, heads, new, -1)
    scores = scores.masked_fill_(hidden[:, None], torch.finfo(scores.dtype).min)
    scores = scores.view(*queries.shape[:3], -1)

    if memory.prefix and (shared := memory.prefix.length):
        shared_keys, shared_values = memory.prefix.layers[module.layer_idx][:, 0, :, :shared]
        scores = torch.cat([scores, torch.einsum("rhqw,hpw->rhqp", queries, shared_keys)], -1)
        weights = scores.softmax(-1)
        mixed = weights[..., :-shared] @ values
        mixed += torch.einsum("rhqp,hpw->rhqw", weights[..., -shared:], shared_values)
    else:
        mixed = scores.softmax(-1) @ values
    return mixed.reshape(rows, heads, new, width).transpose(1, 2).contiguous(), None
