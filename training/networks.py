"""Fitting the networks of `cardiokit.core.convolution` with PyTorch, over folds of patients."""

import argparse
import zlib
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import torch

from cardiokit.core.convolution import Layers
from training.ecg_variants import records_of
from training.weights import save_weights

N_FOLDS = 3


def fold_of(key):
    """The fold of a key such as `svdb/800`. Records of a small set are dealt out in turn."""
    dataset, _, name = key.partition("/")
    if dataset in ("mitdb", "svdb", "vfdb", "cudb"):
        return _names(dataset).index(name) % N_FOLDS
    return zlib.crc32(key.encode()) % N_FOLDS if name else -1


@cache
def _names(dataset):
    return [path.name for path in records_of(dataset)]


def widening(name, width, *dilations):
    """The shapes of `Layers.widen`."""
    return {f"{name}{dilation}": (3 * width, width) for dilation in dilations}


def pooling(name, width, outputs):
    """The shapes of `Layers.pool`."""
    return {f"{name}_trust": (width, 1), name: (2 * width, outputs)}


def fit_layers(shapes, loss, n_steps, seed, decay=0.05):
    """Minimise `loss(layers, rng)` by Muon and, for biases and thin matrices, by Adam."""
    torch.manual_seed(seed)
    arrays, rng = {}, np.random.default_rng(seed)
    for name, (n_in, n_out) in shapes.items():
        residual = n_in == 3 * n_out or n_out < 16
        arrays[f"{name}.w"] = torch.randn(n_in, n_out) * (0.3 if residual else 1.2) / n_in**0.5
        arrays[f"{name}.b"] = torch.zeros(n_out)
    wide = {name for name, a in arrays.items() if a.ndim == 2 and min(a.shape) >= 16}
    groups = ([a.requires_grad_() for k, a in arrays.items() if (k in wide) == w] for w in (1, 0))
    optimisers = (
        torch.optim.Muon(next(groups), 4e-3, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(next(groups), 3e-3, weight_decay=0, fused=True),
    )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda k: min((k + 1) / 40, 1.3 - 1.3 * k / n_steps, 1)
        )
        for each in optimisers
    ]
    for _ in range(n_steps):
        with torch.autocast("cpu", torch.bfloat16):
            cost = loss(Layers(arrays, torch), rng)
        cost.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return {name: array.detach().numpy() for name, array in arrays.items()}


def log_chance(logits, bits):
    """The log of the summed chances of the classes in each label, which is a set of bits."""
    logits = logits.float()
    allowed = (
        torch.from_numpy(bits.astype(np.int64))[..., None] >> torch.arange(logits.shape[-1])
    ) & 1
    return (logits - 1e4 * (1 - allowed)).logsumexp(-1) - logits.logsumexp(-1)


def rebuild(weights, gather, fit, n_members):
    """The command line of a network's training."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--folds", type=Path, help="write a network without each fold here")
    folder, examples = parser.parse_args().folds, gather()
    if folder is None:
        members = {f"member{k}": fit(examples, None, k) for k in range(n_members)}
        save_weights(weights, **members)
        return
    folder.mkdir(parents=True, exist_ok=True)
    for fold, k in product(range(N_FOLDS), range(n_members)):
        np.savez(folder / f"{weights.name}.{fold}.{k}.npz", **fit(examples, fold, k))
