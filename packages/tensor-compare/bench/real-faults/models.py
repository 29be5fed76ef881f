"""Small `transformers` models with random weights, and a rewrite of the Llama as a serving engine would have it."""

import torch
import torch.nn.functional as F
import transformers as T
from torch import nn

WIDTH, HEADS, KV_HEADS, VOCABULARY = 64, 4, 2, 96
SIZES = {"hidden_size": WIDTH, "intermediate_size": 96, "num_attention_heads": HEADS, "num_hidden_layers": 3}
DECODER = {**SIZES, "num_key_value_heads": KV_HEADS, "head_dim": WIDTH // HEADS, "vocab_size": VOCABULARY}
FAMILIES = {
    "llama": ("LlamaForCausalLM", DECODER),
    "qwen2": ("Qwen2ForCausalLM", DECODER),
    "mistral": ("MistralForCausalLM", {**DECODER, "sliding_window": 8}),
    "gemma2": ("Gemma2ForCausalLM", {**DECODER, "query_pre_attn_scalar": 16, "final_logit_softcapping": 3.0}),
    "mixtral": ("MixtralForCausalLM", {**DECODER, "num_local_experts": 8}),
    "qwen3_moe": (
        "Qwen3MoeForCausalLM",
        {**DECODER, "num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 32, "norm_topk_prob": True},
    ),
    "bert": (
        "BertModel",
        {**SIZES, "vocab_size": VOCABULARY, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0},
    ),
    "vit": ("ViTModel", {**SIZES, "image_size": 32, "patch_size": 8}),
    "resnet": ("ResNetModel", {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1], "layer_type": "basic"}),
}


def build(
    family: str, seed: int, attention: str = "eager", dtype: torch.dtype = torch.float32, **config: object
) -> nn.Module:
    """Norms and biases are moved off 1 and 0, and matrices keep the size of their input, as trained ones do."""
    name, sizes = FAMILIES[family]
    kind = getattr(T, name)
    torch.manual_seed(seed)
    model = kind(kind.config_class(**{**sizes, **config}, attn_implementation=attention)).eval()
    for path, weight in model.named_parameters():
        if weight.dim() == 1:
            weight.data += 0.1 * torch.randn_like(weight)
        elif "embed" not in path:
            weight.data = (
                torch.randn_like(weight) / (weight[0].numel() if weight.dim() == 4 else weight.shape[-1]) ** 0.5
            )
        weight.data = weight.data.to(dtype)
    return model


def inputs_for(family: str, seed: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(seed)
    if family in ("vit", "resnet"):
        return torch.randn(2, 3, 32, 32, generator=generator)
    return torch.randint(3, VOCABULARY, (2, 20), generator=generator)


def fused(*layers: nn.Linear) -> nn.Linear:
    weight = torch.cat([layer.weight.detach() for layer in layers])
    result = nn.Linear(*reversed(weight.shape), bias=False)
    result.weight.data = weight
    return result


def norm_like(source: nn.Module) -> nn.RMSNorm:
    result = nn.RMSNorm(WIDTH, source.variance_epsilon)
    result.weight.data = source.weight.detach().clone()
    return result


class PortLayer(nn.Module):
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


class Port(nn.Module):
    """Other names, flat tokens, and fused projections."""

    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(source.model.embed_tokens.weight.detach())
        self.stack = nn.ModuleList(PortLayer(layer) for layer in source.model.layers)
        self.last, self.readout = norm_like(source.model.norm), fused(source.lm_head)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x = self.table(ids.flatten())
        for layer in self.stack:
            x = layer(x, len(ids))
        return self.readout(self.last(x))
