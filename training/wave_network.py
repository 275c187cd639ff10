"""Rebuild the wave network: python -m training.wave_network

With `--folds DIR` it writes a network without each fold there instead, for `benchmarks.waves`.
"""

import numpy as np
import torch

from cardiokit.signal.delineation import network as net
from training import wave_examples as ex
from training.networks import fit_layers, pooling, rebuild, widening
from training.wave_references import ludb, qtdb

WIDTH = 32
SHAPES = {
    "wave": (3 * (2 * net.FOLD + 2), WIDTH), **widening("lead", WIDTH, 1, 2),
    **pooling("join", WIDTH, WIDTH), **widening("context", WIDTH, 1, 3, 8, 2),
    "out": (WIDTH, net.FOLD * net.N_HEADS),
}  # fmt: skip
N_RHYTHM_RECORDS = 900
# Steps, and beats from each set in a batch: of the network that labels PTB-XL, and of the last.
FIRST = 1_600, {"ludb": 64, "qtdb": 24, "ptbxl": 16}
LAST = 2_800, {"ludb": 52, "qtdb": 24, "ptbxl": 40}
LEADS = (1, 1, 1, 1, 2, 2, 2, 3, 6)  # how many a batch has
_BLUR = np.array([0.7, 0.7, 0.5, 0.6, 1.0], np.float32)  # of each boundary's mark, in samples


def gather():
    rng = np.random.default_rng(0)
    rhythms = (ex.rhythm_examples(row, rng) for row in ex.rhythm_rows(N_RHYTHM_RECORDS, rng))
    sets = {
        "ludb": [ex.marked_examples(record, rng) for record in ludb()],
        "qtdb": [ex.marked_examples(record, rng) for record in qtdb()],
        "ptbxl": list(filter(None, rhythms)),
    }
    return {name: ex.joined(parts) for name, parts in sets.items()}, ex.noise_bank(rng)


def fit(examples, without, seed=0):
    sets, noises = examples
    first = _fit(sets, noises, without, seed + 100, *FIRST)
    sets = sets | {"ptbxl": ex.model_labelled(sets["ptbxl"], first)}
    return _fit(sets, noises, without, seed, *LAST)


def _fit(sets, noises, without, seed, n_steps, sizes):
    shares = {name: (each.weight * (each.fold != without)).cumsum() for name, each in sets.items()}
    at = torch.arange(net.LENGTH)

    def batch(n_leads, rng):
        parts = []
        for name, each in sets.items():
            if n_leads <= each.beats.shape[1]:
                size = sizes[name] // (2 if n_leads > 3 else 1)
                chosen = np.searchsorted(shares[name], rng.random(size) * shares[name][-1])
                parts.append(ex.varied(each, chosen, n_leads, noises, rng))
        return map(np.concatenate, zip(*parts, strict=True))

    def loss(layers, rng):
        beats, boundaries, has_p = batch(rng.choice(LEADS), rng)
        x = torch.from_numpy(net.inputs(beats.swapaxes(0, 1))).bfloat16().contiguous()
        logits = net.forward(layers, x, torch.ones(1, dtype=x.dtype)).float()
        boundaries, has_p = torch.from_numpy(boundaries).float(), torch.from_numpy(has_p).float()
        wanted = boundaries.nan_to_num()
        marks = (
            (-0.5 * ((at - wanted[..., None]) / torch.from_numpy(_BLUR)[:, None]) ** 2)
            .clamp(min=-30)
            .softmax(2)
        )
        log_chances = logits[:, :-1].log_softmax(2)
        missed = ((log_chances.exp() * at).sum(2) - wanted).abs()
        cost = ((0.3 * missed - (marks * log_chances).sum(2)) * boundaries.isfinite()).mean()
        wrong = torch.nn.functional.binary_cross_entropy_with_logits(
            logits[:, -1].mean(1), has_p.nan_to_num(), reduction="none"
        )
        return cost + 0.6 * (wrong * has_p.isfinite()).mean()

    return fit_layers(SHAPES, loss, n_steps, seed, decay=0.1)


if __name__ == "__main__":
    rebuild(net.WEIGHTS, gather, fit, n_members=1)
