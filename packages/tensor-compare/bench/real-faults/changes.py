"""Ways to put a fault into a model's weights or code."""

from collections.abc import Callable

import torch
import transformers
from models import HEADS


def weight(path: str, change: Callable) -> Callable:
    def apply(model: torch.nn.Module) -> None:
        values = model.get_parameter(path)
        values.copy_(change(values.clone()))

    return apply


def attribute(path: str, name: str, value: object) -> Callable:
    return lambda model: setattr(model.get_submodule(path), name, value)


def swap(first: str, second: str) -> Callable:
    def apply(model: torch.nn.Module) -> None:
        a, b = model.get_submodule(first), model.get_submodule(second)
        a.weight, b.weight = b.weight, a.weight

    return apply


def fresh(values: torch.Tensor) -> torch.Tensor:
    return 0.02 * torch.randn_like(values)


def interleaved(values: torch.Tensor) -> torch.Tensor:
    return values.view(HEADS, 2, -1, values.shape[1]).transpose(1, 2).reshape(values.shape)


def repeating_heads(repeat: Callable) -> Callable:
    """Gives layer 1 another way to repeat its key and value heads."""

    def apply(model: torch.nn.Module) -> None:
        attention = model.model.layers[1].self_attn
        inner = attention.forward

        def call(*args: object, **kwargs: object) -> object:
            code = transformers.models.llama.modeling_llama
            right, code.repeat_kv = code.repeat_kv, lambda states, _: repeat(states)
            try:
                return inner(*args, **kwargs)
            finally:
                code.repeat_kv = right

        attention.forward = call

    return apply


def first_chunk_detached(states: torch.Tensor) -> torch.Tensor:
    first, second = states.repeat_interleave(2, 1).chunk(2, 2)
    return torch.cat([first.detach(), second], 2)


def unreduced(path: str) -> Callable:
    return lambda model: setattr(model, "_ddp_params_and_buffers_to_ignore", [path])


def untied_head(model: torch.nn.Module) -> None:
    model.lm_head.weight = torch.nn.Parameter(fresh(model.lm_head.weight))


def rank_one_holds_zeros(model: torch.nn.Module, rank: int) -> None:
    if rank == 1:
        model.model.layers[1].mlp.up_proj.weight.to_local().zero_()


def merged_lora(values: torch.Tensor) -> torch.Tensor:
    return values + 0.1 * torch.randn(len(values), 4) @ torch.randn(4, values.shape[1]) / 16
