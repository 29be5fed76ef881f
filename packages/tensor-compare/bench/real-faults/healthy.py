"""Pairs that differ, but by no fault."""

import torch
from pair import BF16, INPUTS, SDPA, TRAINED, Pair
from ports.channels_last import ChannelsLast
from ports.engine import Engine, RenamedEngine
from ports.flat_t5 import FlatT5
from ports.fused import Fused
from ports.small_gpt import SmallGpt
from runs import (
    autocast,
    compiled,
    data_parallel,
    decoding,
    padded,
    padded_decoding,
    tensor_parallel,
    training,
    without_choices,
)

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
    "port": Pair("llama", port=Fused),
    "port: bfloat16": Pair("llama", config=BF16, port=Fused),
    "micro-batches": Pair("llama", run=training(2), **TRAINED),
    "training in bfloat16": Pair("qwen2", config=BF16, run=training(), **TRAINED),
    "activation checkpointing": Pair(
        "llama", change=lambda m: m.gradient_checkpointing_enable(), run=training(), **TRAINED
    ),
    "tensor parallel": Pair("llama", run=tensor_parallel(), **TRAINED),
    "DDP": Pair("llama", run=data_parallel(False), **TRAINED),
    "FSDP2": Pair("llama", run=data_parallel(True), **TRAINED),
    "decode steps with padding": Pair("llama", run=padded_decoding(), reference=padded("right"), both=SDPA),
    "router's scores alone: bfloat16": Pair("mixtral", config=BF16, run=without_choices, reference=without_choices),
    "engine": Pair("qwen3", port=Engine, **INPUTS),
    "engine: other names, bfloat16": Pair("qwen3", config=BF16, port=RenamedEngine, **INPUTS),
    "GPT-2 port": Pair("gpt2", port=SmallGpt, **INPUTS),
    "T5 port": Pair("t5", port=FlatT5, **INPUTS),
    "NHWC port": Pair("resnet", port=ChannelsLast),
}
