"""Three small models, each with data that is made on the spot."""

from __future__ import annotations

import torch
from diag_probe import ProbeData
from torch import nn
from torch.nn import functional

SIDE = 12


def shapes(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Pictures of a square and a disc on a noisy ground, and each pixel's class."""
    rows, columns = torch.meshgrid(torch.arange(SIDE), torch.arange(SIDE), indexing="ij")
    x, y, u, v = (torch.randint(2, SIDE - 2, (count, 1, 1)) for _ in range(4))
    labels = (torch.maximum((rows - y).abs(), (columns - x).abs()) <= 2).long()
    labels[(rows - v) ** 2 + (columns - u) ** 2 <= 5] = 2
    colours = torch.tensor([[0.2, 0.3, 0.2], [0.8, 0.3, 0.2], [0.3, 0.4, 0.9]])
    pictures = colours[labels].permute(0, 3, 1, 2) + 0.12 * torch.randn(count, 3, SIDE, SIDE)
    return pictures.clamp(0, 1), labels


class LanguageModel(nn.Module):
    """A transformer on the text of a sparse Markov chain, so that its loss has a floor, as real text's has."""

    WORDS, LENGTH = 32, 16
    rate = 4e-3

    def __init__(self, width: int = 32, depth: int = 2) -> None:
        super().__init__()
        self.embed = nn.Embedding(self.WORDS, width)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 2, 2 * width, 0, batch_first=True, norm_first=True) for _ in range(depth)
        )
        self.head = nn.Linear(width, self.WORDS)
        self.register_buffer("followers", torch.randint(self.WORDS, (self.WORDS, 2)))

    def batch(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        words = [torch.randint(self.WORDS, (count,))]
        for choice in torch.randint(2, (self.LENGTH, count)):
            words.append(self.followers[words[-1], choice])
        text = torch.stack(words, dim=1)
        return text[:, :-1], text[:, 1:]

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        hidden, mask = self.embed(words), nn.Transformer.generate_square_subsequent_mask(words.shape[1])
        for block in self.blocks:
            hidden = block(hidden, mask, is_causal=True)
        return self.head(hidden)

    def loss(self, words: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(self(words).transpose(1, 2), targets)

    def show(self, words: torch.Tensor, targets: torch.Tensor) -> dict:
        return {"text": "".join(chr(65 + word) for word in self(words)[0].argmax(-1).tolist())}


class Generator(nn.Module):
    """A variational autoencoder, which draws pictures from fixed noise."""

    LATENTS = 8
    rate = 5e-3
    divergence_weight = 0.1

    def __init__(self) -> None:
        super().__init__()
        size = 3 * SIDE * SIDE
        self.embed = nn.Sequential(nn.Flatten(), nn.Linear(size, 64), nn.ReLU(), nn.Linear(64, 2 * self.LATENTS))
        self.blocks = nn.Sequential(nn.Linear(self.LATENTS, 64), nn.ReLU())
        self.head = nn.Linear(64, size)
        self.register_buffer("noise", torch.randn(12, self.LATENTS))

    def batch(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        pictures, _ = shapes(count)
        return pictures, pictures

    def draw(self, latents: torch.Tensor) -> torch.Tensor:
        return self.head(self.blocks(latents)).sigmoid().reshape(-1, 3, SIDE, SIDE)

    def loss(self, pictures: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        mean, log_variance = self.embed(pictures).chunk(2, dim=1)
        drawn = self.draw(mean + (log_variance / 2).exp() * torch.randn_like(mean))
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum() / 2
        return ((drawn - targets).square().sum() + self.divergence_weight * divergence) / len(pictures)

    def show(self, pictures: torch.Tensor, targets: torch.Tensor) -> dict:
        return {"samples": ProbeData(self.draw(self.noise), is_image=True)}


class Segmenter(nn.Module):
    rate = 1e-2

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, 8, 3, padding=1)
        self.blocks = nn.Sequential(nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 8, 3, padding=1), nn.ReLU())
        self.head = nn.Conv2d(8, 3, 1)

    def batch(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        return shapes(count)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.head(self.blocks(self.embed(pictures)))

    def loss(self, pictures: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(self(pictures), labels)

    def show(self, pictures: torch.Tensor, labels: torch.Tensor) -> dict:
        classes = self(pictures).argmax(1)
        return {"accuracy": (classes == labels).float().mean(), "classes": ProbeData(classes[:4], is_mask=True)}


TASKS = {"language": LanguageModel, "generator": Generator, "segmenter": Segmenter}
