"""A Llama with other names, flat tokens and fused projections."""

import torch
import torch.nn.functional as F
from models import HEADS, KV_HEADS, WIDTH
from torch import nn


def fused(*layers: nn.Linear) -> nn.Linear:
    weight = torch.cat([layer.weight.detach() for layer in layers])
    result = nn.Linear(*reversed(weight.shape), bias=False)
    result.weight.data = weight
    return result


def norm_like(source: nn.Module) -> nn.RMSNorm:
    result = nn.RMSNorm(WIDTH, source.variance_epsilon)
    result.weight.data = source.weight.detach().clone()
    return result


class FusedLayer(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        attention, mlp = source.self_attn, source.mlp
        self.pre_attn, self.pre_ffn = norm_like(source.input_layernorm), norm_like(source.post_attention_layernorm)
        self.in_proj = fused(attention.q_proj, attention.k_proj, attention.v_proj)
        self.mix = fused(attention.o_proj)
        self.expand, self.shrink = fused(mlp.gate_proj, mlp.up_proj), fused(mlp.down_proj)
        self.rotates_neighbours, self.is_causal = False, True

    def rotate(self, x: torch.Tensor) -> torch.Tensor:
        size = x.shape[-1]
        angles = torch.outer(torch.arange(x.shape[2]), 1e4 ** (-torch.arange(0, size, 2) / size))
        first, second = (x[..., 0::2], x[..., 1::2]) if self.rotates_neighbours else x.chunk(2, -1)
        turned = torch.complex(first.float(), second.float()) * torch.polar(torch.ones(()), angles)
        return torch.cat([turned.real, turned.imag], -1).to(x.dtype)

    def forward(self, x: torch.Tensor, batch: int) -> torch.Tensor:
        heads = self.in_proj(self.pre_attn(x)).view(batch, -1, HEADS + 2 * KV_HEADS, WIDTH // HEADS).transpose(1, 2)
        q, k, v = heads.split([HEADS, KV_HEADS, KV_HEADS], 1)
        mixed = F.scaled_dot_product_attention(
            self.rotate(q), self.rotate(k), v, is_causal=self.is_causal, enable_gqa=True
        )
        x = x + self.mix(mixed.transpose(1, 2).reshape(-1, WIDTH))
        gate, up = self.expand(self.pre_ffn(x)).chunk(2, -1)
        return x + self.shrink(F.silu(gate) * up)


class Fused(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(source.model.embed_tokens.weight.detach())
        self.stack = nn.ModuleList(FusedLayer(layer) for layer in source.model.layers)
        self.last, self.readout = norm_like(source.model.norm), fused(source.lm_head)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x = self.table(ids.flatten())
        for layer in self.stack:
            x = layer(x, len(ids))
        return self.readout(self.last(x))
