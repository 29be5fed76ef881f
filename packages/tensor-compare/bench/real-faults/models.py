"""Small `transformers` models with random weights."""

import torch
import transformers as T
from torch import nn

WIDTH, HEADS, KV_HEADS, VOCABULARY = 64, 4, 2, 96
SIZES = {"hidden_size": WIDTH, "intermediate_size": 96, "num_attention_heads": HEADS, "num_hidden_layers": 3}
DECODER = {**SIZES, "num_key_value_heads": KV_HEADS, "head_dim": WIDTH // HEADS, "vocab_size": VOCABULARY}
FAMILIES = {
    "llama": ("LlamaForCausalLM", DECODER),
    "qwen2": ("Qwen2ForCausalLM", DECODER),
    "qwen3": (
        "Qwen3ForCausalLM",
        {**DECODER, "use_sliding_window": True, "sliding_window": 8, "max_window_layers": 1},
    ),
    "gpt2": ("GPT2LMHeadModel", {"n_embd": WIDTH, "n_head": HEADS, "n_layer": 3, "vocab_size": VOCABULARY}),
    "t5": (
        "T5EncoderModel",
        {"d_model": WIDTH, "d_kv": 16, "d_ff": 96, "num_heads": HEADS, "num_layers": 3, "vocab_size": VOCABULARY},
    ),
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
