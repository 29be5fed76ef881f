"""A ResNet whose activations are NHWC, as in JAX, MLX or TensorFlow."""

import torch
import torch.nn.functional as F
from torch import nn


class Conv(nn.Module):
    def __init__(self, source: nn.Conv2d) -> None:
        super().__init__()
        self.kernel, self.stride, self.padding = source.weight, source.stride, 2 * source.padding

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        padded = F.pad(x.permute(0, 3, 1, 2), self.padding)
        return F.conv2d(padded, self.kernel, stride=self.stride).permute(0, 2, 3, 1)


class Norm(nn.Module):
    def __init__(self, source: nn.BatchNorm2d) -> None:
        super().__init__()
        self.gain, self.shift, self.eps = source.weight, source.bias, source.eps
        self.mean, self.variance = source.running_mean, source.running_var

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (x - self.mean) * (self.variance + self.eps).rsqrt() * self.gain + self.shift


def conv_and_norm(source: nn.Module) -> tuple[Conv, Norm]:
    return Conv(source.convolution), Norm(source.normalization)


class Block(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        (self.conv1, self.bn1), (self.conv2, self.bn2) = map(conv_and_norm, source.layer)
        self.skip = nn.Sequential(*(() if isinstance(source.shortcut, nn.Identity) else conv_and_norm(source.shortcut)))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.skip(x) + self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))).relu()


class ChannelsLast(nn.Module):
    def __init__(self, source: nn.Module) -> None:
        super().__init__()
        self.stem, self.stem_bn = conv_and_norm(source.embedder.embedder)
        self.blocks = nn.ModuleList(Block(layer) for stage in source.encoder.stages for layer in stage.layers)

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x = self.stem_bn(self.stem(images.permute(0, 2, 3, 1))).relu()
        x = F.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1).permute(0, 2, 3, 1)
        for block in self.blocks:
            x = block(x)
        return x, x.mean((1, 2))
