"""A Qwen3 as serving engines write it: the reference's names, other signatures, and the residual beside the state."""

import torch
import torch.nn.functional as F
from models import HEADS, KV_HEADS, WIDTH
from torch import nn

HEAD = WIDTH // HEADS


class Linear(nn.Module):
    def __init__(self, *sources: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.cat([source.weight.detach() for source in sources]))

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, None]:
        return F.linear(x, self.weight), None


class AddNorm(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.weight, self.eps = nn.Parameter(source.weight.detach().clone()), source.variance_epsilon
        self.adds = True

    def forward(self, x: torch.Tensor, residual: torch.Tensor | None = None) -> object:
        total = x + residual if residual is not None and self.adds else x
        normed = F.rms_norm(total, self.weight.shape, self.weight, self.eps)
        return normed if residual is None else (normed, total)


class Rotary(nn.Module):
    def forward(self, positions: torch.Tensor, q: torch.Tensor, k: torch.Tensor) -> tuple[torch.Tensor, ...]:
        angles = torch.outer(positions, 1e4 ** (-torch.arange(0, HEAD, 2) / HEAD)).repeat(1, 2)[:, None]
        signs = torch.tensor([-1, 1]).repeat_interleave(HEAD // 2)
        return tuple((x * angles.cos() + signs * x.roll(HEAD // 2, -1) * angles.sin()).to(x.dtype) for x in (q, k))


class Attention(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.qkv_proj, self.o_proj = Linear(source.q_proj, source.k_proj, source.v_proj), Linear(source.o_proj)
        self.q_norm, self.k_norm, self.rotary_emb = AddNorm(source.q_norm), AddNorm(source.k_norm), Rotary()
        self.window = source.sliding_window or 10**6

    def forward(self, positions: torch.Tensor, hidden_states: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv_proj(hidden_states)[0].unflatten(1, (-1, HEAD)).split([HEADS, KV_HEADS, KV_HEADS], 1)
        q, k = self.rotary_emb(positions, self.q_norm(q), self.k_norm(k))
        sequence, behind = (positions == 0).cumsum(0), positions[:, None] - positions
        sees = (sequence[:, None] == sequence) & (behind >= 0) & (behind < self.window)
        mixed = F.scaled_dot_product_attention(*(x.transpose(0, 1) for x in (q, k, v)), sees, enable_gqa=True)
        return self.o_proj(mixed.transpose(0, 1).flatten(1))[0]


class SiluAndMul(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        gate, up = x.chunk(2, -1)
        return F.silu(gate) * up


class Mlp(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.gate_up_proj, self.down_proj = Linear(source.gate_proj, source.up_proj), Linear(source.down_proj)
        self.act_fn = SiluAndMul()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.down_proj(self.act_fn(self.gate_up_proj(x)[0]))[0]


class Layer(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.input_layernorm, self.self_attn = AddNorm(source.input_layernorm), Attention(source.self_attn)
        self.post_attention_layernorm, self.mlp = AddNorm(source.post_attention_layernorm), Mlp(source.mlp)

    def forward(self, positions: torch.Tensor, x: torch.Tensor, residual: torch.Tensor | None) -> tuple:
        x, residual = (self.input_layernorm(x), x) if residual is None else self.input_layernorm(x, residual)
        x, residual = self.post_attention_layernorm(self.self_attn(positions=positions, hidden_states=x), residual)
        return self.mlp(x), residual


class Stack(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding.from_pretrained(source.embed_tokens.weight.detach())
        self.layers, self.norm = nn.ModuleList(map(Layer, source.layers)), AddNorm(source.norm)

    def forward(self, ids: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        x, residual = self.embed_tokens(ids), None
        for layer in self.layers:
            x, residual = layer(positions, x, residual)
        return self.norm(x, residual)[0]


class Engine(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.model, self.lm_head = Stack(source.model), Linear(source.lm_head)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.lm_head(self.model(ids.flatten(), torch.arange(ids.shape[1]).repeat(len(ids))))[0]


class RenamedEngine(Engine):
    """The same, with no name in common. `named_modules` goes by the keys, and the code by the attributes."""

    def __init__(self, source: nn.Module) -> None:
        super().__init__(source)
        for module in list(self.modules()):
            if not isinstance(module, nn.ModuleList):
                module.__dict__ |= module._modules
                module._modules = {f"part_{letter}": child for letter, child in zip("abcde", module._modules.values())}
