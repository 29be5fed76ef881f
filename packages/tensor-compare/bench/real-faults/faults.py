"""Every fault lies in a model's code, config or weights. `reports.py` says where people have met them.

`first` matches the first tensor that it spoils, and `kinds` are the diagnoses that would be true of that tensor: none,
where no kind describes it.
"""

import torch
from changes import (
    attribute,
    first_chunk_detached,
    fresh,
    interleaved,
    merged_lora,
    rank_one_holds_zeros,
    repeating_heads,
    swap,
    unreduced,
    untied_head,
    weight,
)
from pair import BF16, INPUTS, SDPA, TRAINED, Pair
from ports.channels_last import ChannelsLast
from ports.engine import Engine, RenamedEngine
from ports.flat_t5 import FlatT5
from ports.fused import Fused
from ports.small_gpt import SmallGpt
from runs import data_parallel, decoding, padded, padded_decoding, tensor_parallel, training, without_choices

L1, ROPE = "model.layers.1.", {"rope_parameters": {"rope_type": "default", "rope_theta": 5e5}}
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
    "key heads tiled, not repeated": Pair(
        "llama", "1.self_attn.o_proj", change=repeating_heads(lambda states: states.repeat(1, 2, 1, 1))
    ),
    "GELU for SiLU": Pair("llama", "0.mlp.act_fn", config={"hidden_act": "gelu"}),
    "adapter not merged": Pair(
        "llama", "1.self_attn.v_proj", change=weight(L1 + "self_attn.v_proj.weight", merged_lora)
    ),
    "decode position off by one": Pair(
        "llama", "rotary_emb", "bad_tokens token_shift", run=decoding(lambda place: place + 1), both=SDPA
    ),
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
        "llama", "1.self_attn.o_proj", change=attribute("stack.1", "rotates_neighbours", True), port=Fused
    ),
    "port: not causal": Pair(
        "llama", "0.self_attn.o_proj", change=attribute("stack.0", "is_causal", False), port=Fused
    ),
    "port: k and v fused in the wrong order": Pair(
        "llama",
        "2.self_attn.k_proj",
        "other_tensor",
        weight("stack.2.in_proj.weight", lambda w: torch.cat([w[:64], w[96:], w[64:96]])),
        port=Fused,
    ),
    "port: first layer not loaded": Pair(
        "llama", "0.mlp.down_proj", "uncorrelated", weight("stack.0.shrink.weight", fresh), BF16, port=Fused
    ),
    "loss not divided over micro-batches": Pair("llama", "grad__", "scale", run=training(2, 1), **TRAINED),
    "gradients summed over ranks": Pair(
        "llama", "grad__param__", "scale", run=data_parallel(False, sums=True), **TRAINED
    ),
    "one rank's shard not loaded": Pair(
        "llama", "1.mlp.up_proj", "bad_shard", run=tensor_parallel(rank_one_holds_zeros), **TRAINED
    ),
    "norm's gradient not reduced": Pair(
        "llama",
        "grad__param__.*model.norm",
        "replica_differs",
        unreduced("model.norm.weight"),
        run=data_parallel(False),
        **TRAINED,
    ),
    "attention's gradient misses a chunk": Pair(
        "llama",
        "grad__.*1.self_attn.[kv]_proj.output",
        "zeroed bad_tokens",
        repeating_heads(first_chunk_detached),
        run=training(),
        reference=training(),
    ),
    "head not tied": Pair("gpt2", "lm_head", "uncorrelated", untied_head),
    "head left as zeros": Pair("qwen2", "lm_head", "zeroed", weight("lm_head.weight", torch.zeros_like), BF16),
    "bias given to the wrong projection": Pair(
        "llama",
        "1.mlp.up_proj",
        "channel_offset",
        weight(L1 + "mlp.up_proj.bias", torch.zeros_like),
        both={"mlp_bias": True},
    ),
    "experts scaled twice": Pair(
        "qwen3_moe", "1.mlp.experts", "scale", weight(L1 + "mlp.experts.down_proj", lambda w: 2.5 * w)
    ),
    "one expert not loaded, with scores alone": Pair(
        "mixtral",
        "1.mlp.output",
        "bad_tokens",
        weight(L1 + "mlp.experts.down_proj", lambda w: torch.cat([fresh(w[:1]), w[1:]])),
        BF16,
        run=without_choices,
        reference=without_choices,
    ),
    "decode position always 0": Pair("llama", "rotary_emb", "bad_tokens", run=decoding(lambda _: 0), both=SDPA),
    "decode positions count the padding": Pair(
        "llama", "rotary_emb", "bad_tokens", run=padded_decoding(True), reference=padded("left"), both=SDPA
    ),
    "engine: window off by one": Pair(
        "qwen3",
        "2.self_attn.o_proj",
        "bad_tokens",
        lambda m: setattr(m.model.layers[2].self_attn, "window", 9),
        port=RenamedEngine,
        **INPUTS,
    ),
    "engine: residual not added": Pair(
        "qwen3",
        "1.post_attention_layernorm.output",
        change=attribute(L1 + "post_attention_layernorm", "adds", False),
        port=Engine,
        **INPUTS,
    ),
    "GPT-2 port: scaled by the width": Pair(
        "gpt2", "1.attn.c_proj", change=attribute("transformer.h.1.attn", "scale", 1 / 8), port=SmallGpt
    ),
    "GPT-2 port: square Conv1D not transposed": Pair(
        "gpt2",
        "0.attn.c_proj.output",
        "uncorrelated",
        weight("transformer.h.0.attn.c_proj.weight", torch.t),
        port=SmallGpt,
        **INPUTS,
    ),
    "T5 port: scores scaled": Pair(
        "t5",
        "0.layer.0.SelfAttention.o\\.",
        change=lambda m: [setattr(layer, "scale", None) for layer in m.layers],
        port=FlatT5,
    ),
    "NHWC port: padded on one side": Pair(
        "resnet",
        "stages.1.layers.0.layer.0.conv",
        "uncorrelated",
        attribute("blocks.1.conv1", "padding", (0, 1, 0, 1)),
        port=ChannelsLast,
    ),
}
