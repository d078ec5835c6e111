"""Train the network that finds a pen's strokes, and replace its weights in `data`."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from helpers.data.photos.network import SIDE, WEIGHTS, WIDTHS, u_net
from helpers.project.folder import data_path
from training.chance import Chance
from training.scenes import EITHER, example

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = 80 if DEVICE == "cuda" else 10
REUSE = 5  # an example takes so long to make that it is used this many times
RATE = 3e-3


class Scenes(IterableDataset):
    def __iter__(self) -> Iterator[np.ndarray]:
        cv2.setNumThreads(0)
        rng = Chance(torch.initial_seed())  # each worker has its own
        while True:
            yield example(rng)


def batches() -> Iterator[Tensor]:
    """Examples drawn from a stock, in which new ones keep replacing the oldest."""
    fresh, workers = BATCH // REUSE, max(0, (os.cpu_count() or 1) - 2)
    stock = torch.zeros((300 * BATCH, SIDE, SIDE, 8), dtype=torch.int8, device=DEVICE)
    for step, new in enumerate(DataLoader(Scenes(), fresh, num_workers=workers)):
        start = step * fresh % len(stock)
        stock[start : start + fresh] = new
        drawn = torch.randint(min(len(stock), (step + 1) * fresh), (BATCH,), device=DEVICE)
        yield (stock[drawn] if step % 5 else tiled(stock[drawn])).permute(0, 3, 1, 2)


def tiled(batch: Tensor) -> Tensor:
    """The examples as one picture, since most of a sheet is far from any edge."""
    picture = torch.cat([torch.cat(list(row), dim=1) for row in batch.chunk(2)])
    picture[..., -1] = EITHER  # it has no main digit
    return picture[None]


class Convolution(nn.Module):
    """With batch normalisation and ReLU. Its kernel is held as a matrix, which Muon needs."""

    def __init__(self, inputs: int, width: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.shape, self.stride = (width, size, size, inputs), stride
        self.matrix = nn.Parameter(0.05 * torch.randn(width, size * size * inputs))
        self.norm = nn.BatchNorm2d(width, momentum=0.01)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.matrix.view(self.shape).permute(0, 3, 1, 2)
        x = functional.conv2d(x, kernel, None, self.stride, (self.shape[1] - 1) // 2)
        return self.norm(x).relu_()

    def folded(self) -> list[Tensor]:
        """The kernel and the bias that do the same without normalisation."""
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        kernel = self.matrix.view(self.shape).permute(1, 2, 3, 0)
        return [kernel * gain, self.norm.bias - self.norm.running_mean * gain]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList()

        def add(inputs: np.ndarray, width: int, size: int = 3, stride: int = 1) -> np.ndarray:
            self.layers.append(Convolution(len(inputs), width, size, stride))
            return np.zeros(width)

        u_net(np.zeros(6), add, lambda x: x)
        self.last = nn.ConvTranspose2d(WIDTHS[0], 2, 2, stride=2)
        nn.init.constant_(self.last.bias, -3)  # ink is rare

    def forward(self, x: Tensor) -> Tensor:
        layers, doubled = iter(self.layers), partial(functional.interpolate, scale_factor=2)
        return self.last(u_net(x, lambda x, *_, **__: next(layers)(x), doubled))

    def save(self, path: Path) -> None:
        arrays = [array for layer in self.layers for array in layer.folded()]
        arrays += [self.last.weight.permute(2, 3, 1, 0), self.last.bias]
        np.savez_compressed(path, *(array.detach().cpu().half().numpy() for array in arrays))


def loss(odds: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, plus Dice's overlap, by which a small thin digit counts as much as any."""
    counted, wanted = (targets != EITHER).float(), (targets == 1).float()
    entropy = functional.binary_cross_entropy_with_logits(odds, wanted, counted)
    found = counted * odds.sigmoid()
    shared, both = (functional.avg_pool2d(x, SIDE) for x in (found * wanted, found + wanted))
    overlap = (2 * shared + 4e-4) / (both + 4e-4)  # which is 1 for a blank page left blank
    return 5 * entropy + 1 - overlap.mean()


def train(network: Network, minutes: float) -> Iterator[float]:
    """Gives the mean loss of every 500 steps. The rate falls to nothing as the time runs out."""
    matrices = [p for p in network.parameters() if p.ndim == 2]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([p for p in network.parameters() if p.ndim != 2], fused=True),
    ]
    start, total = time.monotonic(), torch.zeros((), device=DEVICE)
    for step, batch in enumerate(batches(), 1):
        if (left := 1 - (time.monotonic() - start) / 60 / minutes) <= 0:
            return
        with torch.autocast(DEVICE, torch.bfloat16):
            odds = network(batch[:, :6].bfloat16() / 64)
        error = loss(odds.float().contiguous(), batch[:, 6:].contiguous())
        error.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(step / 50, left)
            optimiser.step()
            optimiser.zero_grad()
        total += error.detach()
        if step % 500 == 0:
            yield float(total) / 500
            total.zero_()


@click.command(help=__doc__)
@click.option("--minutes", default=90.0, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(minutes: float, seed: int) -> None:
    torch.manual_seed(seed)
    network = Network().to(DEVICE)
    for error in train(network, minutes):
        click.echo(f"loss {error:.4f}")
    network.save(data_path(WEIGHTS))


if __name__ == "__main__":
    main()
