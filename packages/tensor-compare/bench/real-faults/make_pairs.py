"""python make_pairs.py OUT SEED [PATTERN]: dumps pairs of runs, and prints what should be found in each.

Every fault lies in a model's code, config or weights. `first` matches the first tensor that it spoils, and `kinds`
are the diagnoses that would be true of that tensor: none, where no kind describes it.

The faults are of sorts that ports have had, such as these:
  https://github.com/Lightning-AI/litgpt/issues/1031           exact GELU for tanh
  https://github.com/linkedin/Liger-Kernel/issues/74           a norm without its 1 +
  https://github.com/InternLM/lmdeploy/pull/2842               the cap on logits
  https://github.com/TransformerLensOrg/TransformerLens/pull/511   the embedding's scale
"""

import json
import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from models import HEADS, Port, build, inputs_for
from runs import autocast, compiled, data_parallel, decoding, forward, padded, tensor_parallel, training

BF16 = {"dtype": torch.bfloat16}
SDPA = {"attention": "sdpa"}


@dataclass
class Pair:
    family: str
    first: str | None = None
    kinds: str = ""
    change: Any = None
    config: dict = field(default_factory=dict)
    both: dict = field(default_factory=dict)
    run: Any = forward
    reference: Any = forward
    is_port: bool = False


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


def tiled_heads(model: torch.nn.Module) -> None:
    attention = model.model.layers[1].self_attn
    inner = attention.forward

    def call(*args: object, **kwargs: object) -> object:
        code = transformers.models.llama.modeling_llama
        right, code.repeat_kv = code.repeat_kv, lambda states, _: states.repeat(1, 2, 1, 1)
        try:
            return inner(*args, **kwargs)
        finally:
            code.repeat_kv = right

    attention.forward = call


def rank_one_holds_zeros(model: torch.nn.Module, rank: int) -> None:
    if rank == 1:
        model.model.layers[1].mlp.up_proj.weight.to_local().zero_()


def merged_lora(values: torch.Tensor) -> torch.Tensor:
    return values + 0.1 * torch.randn(len(values), 4) @ torch.randn(4, values.shape[1]) / 16


L1, ROPE = "model.layers.1.", {"rope_parameters": {"rope_type": "default", "rope_theta": 5e5}}
TRAINED = {"reference": training(), "both": SDPA}
FAULTS = {
    "rotary base": Pair("llama", "rotary_emb", config=ROPE),
    "q in the other rotary layout": Pair(
        "llama", "1.self_attn.q_proj", "channels_permuted", weight(L1 + "self_attn.q_proj.weight", interleaved)
    ),
    "norm epsilon": Pair("llama", "0.input_layernorm", "token_scale", config={"rms_norm_eps": 1e-5}),
    "norm epsilon, bfloat16": Pair(
        "llama", "0.input_layernorm", "token_scale", config={"rms_norm_eps": 1e-5}, both=BF16
    ),
    "norm weight not loaded": Pair(
        "llama",
        "1.post_attention_layernorm",
        "channel_scale",
        weight(L1 + "post_attention_layernorm.weight", torch.ones_like),
        BF16,
    ),
    "projection not loaded": Pair(
        "llama", "1.mlp.down_proj", "uncorrelated", weight(L1 + "mlp.down_proj.weight", fresh), BF16 | SDPA
    ),
    "projection transposed": Pair(
        "llama", "1.self_attn.o_proj", "uncorrelated", weight(L1 + "self_attn.o_proj.weight", torch.t)
    ),
    "gate and up swapped": Pair(
        "llama", "1.mlp.gate_proj", "other_tensor", swap(L1 + "mlp.gate_proj", L1 + "mlp.up_proj"), BF16
    ),
    "head wrongly tied": Pair(
        "llama", "lm_head", "uncorrelated", lambda m: setattr(m.lm_head, "weight", m.model.embed_tokens.weight)
    ),
    "key heads tiled, not repeated": Pair("llama", "1.self_attn.o_proj", change=tiled_heads),
    "GELU for SiLU": Pair("llama", "0.mlp.act_fn", config={"hidden_act": "gelu"}),
    "adapter not merged": Pair(
        "llama", "1.self_attn.v_proj", change=weight(L1 + "self_attn.v_proj.weight", merged_lora)
    ),
    "decode position off by one": Pair("llama", "rotary_emb", "bad_tokens token_shift", run=decoding(1), both=SDPA),
    "mask not passed": Pair(
        "llama", "0.self_attn.o_proj", "bad_tokens", run=padded("left", False), reference=padded("left"), both=SDPA
    ),
    "bias lost": Pair(
        "qwen2", "1.self_attn.k_proj", "channel_offset", weight(L1 + "self_attn.k_proj.bias", torch.zeros_like), BF16
    ),
    "sliding window ignored": Pair("mistral", "0.self_attn.o_proj", "bad_tokens", config={"sliding_window": None}),
    "sliding window off by one": Pair(
        "mistral", "0.self_attn.o_proj", "bad_tokens", config={"sliding_window": 9, **BF16}
    ),
    "norm without its 1 +": Pair(
        "gemma2", "1.input_layernorm", "channel_scale", weight(L1 + "input_layernorm.weight", lambda w: w - 1)
    ),
    "embedding not scaled": Pair(
        "gemma2", "embed_tokens", "scale", lambda m: m.model.embed_tokens.embed_scale.fill_(1)
    ),
    "attention scale": Pair("gemma2", "0.self_attn.o_proj", config={"query_pre_attn_scalar": 12}),
    "logits not capped": Pair("gemma2", "output.logits", config={"final_logit_softcapping": None}),
    "exact GELU for tanh": Pair("gemma2", "0.mlp.act_fn", config={"hidden_activation": "gelu"}),
    "router weights not normalised": Pair("qwen3_moe", "0.mlp.gate", "token_scale", config={"norm_topk_prob": False}),
    "router's rows reversed": Pair(
        "mixtral", "1.mlp.gate", "channels_permuted", weight(L1 + "mlp.gate.weight", lambda w: w.flip(0))
    ),
    "one expert not loaded": Pair(
        "mixtral",
        "1.mlp.experts",
        "bad_tokens",
        weight(L1 + "mlp.experts.down_proj", lambda w: torch.cat([fresh(w[:1]), w[1:]])),
    ),
    "fault behind near ties": Pair(
        "mixtral", "2.self_attn.o_proj", "uncorrelated", weight("model.layers.2.self_attn.o_proj.weight", fresh), BF16
    ),
    "norm weight behind near ties": Pair(
        "mixtral",
        "2.input_layernorm",
        "channel_scale",
        weight("model.layers.2.input_layernorm.weight", torch.ones_like),
        BF16,
    ),
    "encoder positions shifted": Pair(
        "bert", "position_embeddings", "token_shift", lambda m: m.embeddings.position_ids.add_(2)
    ),
    "encoder norm epsilon": Pair("bert", "embeddings.LayerNorm", "token_scale", config={"layer_norm_eps": 1e-5}),
    "encoder bias added twice": Pair(
        "bert", "1.output.dense", "channel_offset", weight("encoder.layer.1.output.dense.bias", lambda b: 2 * b)
    ),
    "dropout left on": Pair(
        "bert", "embeddings.dropout", change=lambda m: setattr(m.embeddings, "dropout", torch.nn.Dropout(0.1))
    ),
    "BGR for RGB": Pair(
        "vit", "projection", change=weight("embeddings.patch_embeddings.projection.weight", lambda w: w.flip(1))
    ),
    "class token not loaded": Pair(
        "vit", "^embeddings.(dropout|output)", "bad_tokens", weight("embeddings.cls_token", torch.zeros_like)
    ),
    "batch norm in training mode": Pair("resnet", "embedder.normalization", "channel_scale", lambda m: m.train()),
    "batch norm epsilon": Pair(
        "resnet",
        "embedder.normalization",
        "channel_scale scale",
        attribute("embedder.embedder.normalization", "eps", 1e-3),
    ),
    "port: rotary pairs": Pair(
        "llama", "1.self_attn.o_proj", change=attribute("stack.1", "rotates_neighbours", True), is_port=True
    ),
    "port: not causal": Pair(
        "llama", "0.self_attn.o_proj", change=attribute("stack.0", "is_causal", False), is_port=True
    ),
    "port: k and v fused in the wrong order": Pair(
        "llama",
        "2.self_attn.k_proj",
        "other_tensor",
        weight("stack.2.in_proj.weight", lambda w: torch.cat([w[:64], w[96:], w[64:96]])),
        is_port=True,
    ),
    "port: first layer not loaded": Pair(
        "llama", "0.mlp.down_proj", "uncorrelated", weight("stack.0.shrink.weight", fresh), BF16, is_port=True
    ),
    "loss not divided over micro-batches": Pair("llama", "grad__", "scale", run=training(2, 1), **TRAINED),
    "gradients summed over ranks": Pair(
        "llama", "grad__param__", "scale", run=data_parallel(False, sums=True), **TRAINED
    ),
    "one rank's shard not loaded": Pair(
        "llama", "1.mlp.up_proj", "bad_shard", run=tensor_parallel(rank_one_holds_zeros), **TRAINED
    ),
}
DEEP = {"num_hidden_layers": 24}
HEALTHY = {
    **{f"{family}: SDPA": Pair(family, config=SDPA) for family in ("llama", "mistral", "mixtral", "bert", "vit")},
    **{
        f"{family}: bfloat16": Pair(family, config=BF16)
        for family in ("qwen2", "gemma2", "mixtral", "qwen3_moe", "bert", "vit")
    },
    "24 layers: bfloat16": Pair("llama", config=BF16, both=DEEP),
    "two kernels in bfloat16": Pair("llama", config=SDPA, both=BF16),
    "float16": Pair("llama", config={"dtype": torch.float16}),
    "autocast": Pair("llama", run=autocast),
    "channels last": Pair("resnet", change=lambda m: m.to(memory_format=torch.channels_last)),
    "compiled": Pair("llama", run=compiled, both={"num_hidden_layers": 1}),
    "decode steps": Pair("llama", run=decoding()),
    "left padding": Pair("llama", config=SDPA, run=padded("left"), reference=padded("right")),
    "port": Pair("llama", is_port=True),
    "port: bfloat16": Pair("llama", config=BF16, is_port=True),
    "micro-batches": Pair("llama", run=training(2), **TRAINED),
    "training in bfloat16": Pair("qwen2", config=BF16, run=training(), **TRAINED),
    "activation checkpointing": Pair(
        "llama", change=lambda m: m.gradient_checkpointing_enable(), run=training(), **TRAINED
    ),
    "tensor parallel": Pair("llama", run=tensor_parallel(), **TRAINED),
    "DDP": Pair("llama", run=data_parallel(False), **TRAINED),
    "FSDP2": Pair("llama", run=data_parallel(True), **TRAINED),
}

warnings.filterwarnings("ignore")
transformers.logging.set_verbosity_error()
torch.set_num_threads(1)
out, seed, pattern = sys.argv[1], int(sys.argv[2]), "".join(sys.argv[3:])
for number, (name, pair) in enumerate((FAULTS | HEALTHY).items()):
    if not re.search(pattern, name):
        continue
    x, folder = inputs_for(pair.family, seed), f"{out}/{number}"
    pair.reference(f"{folder}/baseline", build(pair.family, seed, **pair.both), x)
    target = build(pair.family, seed, **pair.both | pair.config)
    target = Port(target) if pair.is_port else target
    with torch.no_grad():
        if pair.change:
            pair.change(target)
    pair.run(f"{folder}/target", target, x)
    print(json.dumps({"name": name, "folder": folder, "first": pair.first, "kinds": pair.kinds.split()}), flush=True)
