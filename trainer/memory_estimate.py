"""A rough estimate of the memory that one process takes, from the model's shape alone."""

from typing import Any, NamedTuple

import torch

from burnish.trainer.options import TrainOptions

BYTES_PER_TRAINED_WEIGHT = 20  # the weight, its gradient, Adam's two moments and the snapshot
BYTES_PER_LOGIT = 12  # in 32 bits, with their softmax and their gradient


class MemoryEstimate(NamedTuple):
    """Bytes, by what they are used for."""

    weights: float
    training: float
    activations: float

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {size / 1e9:.1f}" for name, size in self._asdict().items())
        return f"about {sum(self) / 1e9:.1f} GB ({parts})"


def estimate_memory(
    model: Any, options: TrainOptions, device: torch.device, tokens: int, reply_tokens: int
) -> MemoryEstimate:
    """Estimate the memory for a sequence of `tokens`, of which `reply_tokens` carry loss."""
    config = model.config.get_text_config()
    rank = options.lora_rank
    bytes_per_value = 2 if device.type == "cuda" else 4
    parameters = model.num_parameters()
    head = model.get_output_embeddings()
    linear = [m for m in model.modules() if isinstance(m, torch.nn.Linear) and m is not head]
    features = sum(layer.in_features + layer.out_features for layer in linear)
    # Each linear layer keeps about its input and its output. Checkpointing keeps one block's.
    per_token = features * bytes_per_value * (2 if rank else 1)
    if options.uses_checkpointing(device.type):
        layers = config.num_hidden_layers
        per_token = per_token / layers + layers * config.hidden_size * bytes_per_value
    if rank:
        weights = parameters * bytes_per_value
        training = rank * features * BYTES_PER_TRAINED_WEIGHT
    else:  # the weights that are trained are the model's own, in 32 bits
        weights = parameters * 4
        training = parameters * (BYTES_PER_TRAINED_WEIGHT - 4)
    activations = tokens * per_token + reply_tokens * config.vocab_size * BYTES_PER_LOGIT
    return MemoryEstimate(weights, training, activations)
