"""A reference, and a target that differs from it in one way."""

from dataclasses import dataclass, field
from typing import Any

import torch
from runs import forward, training, with_inputs

BF16 = {"dtype": torch.bfloat16}
SDPA = {"attention": "sdpa"}
INPUTS = {"run": with_inputs, "reference": with_inputs}
TRAINED = {"reference": training(), "both": SDPA}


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
    port: Any = None
