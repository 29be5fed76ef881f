"""A GPT-2 as teaching code has it: `nn.Linear` for Conv1D, one row of positions, and a tuple with the loss."""

import torch
import torch.nn.functional as F
from models import HEADS, WIDTH
from torch import nn


def linear(source: nn.Module) -> nn.Linear:
    result = nn.Linear(*source.weight.shape)
    result.weight.data, result.bias.data = source.weight.detach().T.clone(), source.bias.detach()
    return result


class Attention(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.c_attn, self.c_proj, self.scale = linear(source.c_attn), linear(source.c_proj), None

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.c_attn(x).unflatten(2, (3, HEADS, WIDTH // HEADS)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=self.scale)
        return self.c_proj(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.ln_1, self.attn, self.ln_2 = source.ln_1, Attention(source.attn), source.ln_2
        self.mlp = nn.Sequential()
        self.mlp.c_fc, self.mlp.gelu = linear(source.mlp.c_fc), nn.GELU("tanh")
        self.mlp.c_proj = linear(source.mlp.c_proj)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class SmallGpt(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        parts = {name: getattr(source.transformer, name) for name in ("wte", "wpe", "ln_f")}
        self.transformer = nn.ModuleDict({**parts, "h": nn.ModuleList(map(Block, source.transformer.h))})
        self.lm_head = source.lm_head

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, None]:
        x = self.transformer.wte(ids) + self.transformer.wpe(torch.arange(ids.shape[1]))
        for block in self.transformer.h:
            x = block(x)
        return self.lm_head(self.transformer.ln_f(x)), None
