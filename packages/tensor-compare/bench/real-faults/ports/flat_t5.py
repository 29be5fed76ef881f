"""A T5 encoder with one level of modules in a layer, and the position bias worked out once before them."""

import torch
import torch.nn.functional as F
from models import HEADS
from torch import nn


class Layer(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        first, second = source.layer
        attention, dense = first.SelfAttention, second.DenseReluDense
        self.ln1, self.ln2, self.grow, self.shrink = first.layer_norm, second.layer_norm, dense.wi, dense.wo
        self.query, self.key, self.value, self.out_proj = attention.q, attention.k, attention.v, attention.o
        self.scale = 1.0

    def forward(self, x: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        normed = self.ln1(x)
        q, k, v = (
            part(normed).unflatten(2, (HEADS, -1)).transpose(1, 2) for part in (self.query, self.key, self.value)
        )
        x = x + self.out_proj(
            F.scaled_dot_product_attention(q, k, v, bias, scale=self.scale).transpose(1, 2).flatten(2)
        )
        return x + self.shrink(self.grow(self.ln2(x)).relu())


class FlatT5(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        attention = source.encoder.block[0].layer[0].SelfAttention
        self.words, self.distances = source.encoder.embed_tokens, attention.relative_attention_bias
        self.layers, self.last = nn.ModuleList(map(Layer, source.encoder.block)), source.encoder.final_layer_norm
        self.bucket = attention._relative_position_bucket

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        places = torch.arange(ids.shape[1])
        x, bias = self.words(ids), self.distances(self.bucket(places - places[:, None])).permute(2, 0, 1)
        for layer in self.layers:
            x = layer(x, bias)
        return self.last(x)
