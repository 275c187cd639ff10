"""Rebuild the beat network: python -m training.beat_network

With `--folds DIR` it writes a network without each fold there instead, for `training.figures`.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from cardiokit.analysis import beat_network as net
from training.beat_examples import gather_examples
from training.labelled_ecg import ANY, PACED, F, N, S, V
from training.networks import fit_layers, fold_of, log_chance, pooling, rebuild, widening

WIDTH, N_COLUMNS = 48, 306
SHAPES = {
    "lead1": (N_COLUMNS, 96), "lead2": (96, WIDTH), **pooling("join", WIDTH, WIDTH),
    **widening("context", WIDTH, 1, 2, 4), "out": (WIDTH, net.N_CLASSES + 2),
}  # fmt: skip
N_STEPS, WINDOWS, WINDOW, DROPOUT = 4_500, 40, 40, 0.12
# The weights of a source's beat labels, and of its rhythm labels.
SOURCE_WEIGHTS = {
    "recorded": (1, 0.4), "altered": (1, 0.4), "strip": (1.5, 0.4), "spliced": (0.7, 0.2),
    "vfdb": (0.4, 0.2), "ptbxl": (1.5, 1.5), "cinc2017": (1.2, 1.5), "looped": (0.7, 0.7),
}  # fmt: skip
ECTOPIC_WEIGHT = 1.5
FULL_WEIGHT_BEATS = 150  # of one class in one patient; more count by their square root


class Stream(NamedTuple):
    """Examples with the same number of leads, end to end, with absent beats between them."""

    rows: torch.Tensor
    present: np.ndarray
    labels: np.ndarray
    af: np.ndarray
    weights: np.ndarray  # (2, beats)
    folds: np.ndarray
    owner: np.ndarray  # the example


def gather(examples=None):
    """The streams, and the mean and spread by which their columns were scaled."""
    examples = examples or gather_examples()
    counts, by_leads = defaultdict(Counter), defaultdict(list)
    for example in examples:
        by_leads[len(example.rows)].append(example)
        if example.source in ("recorded", "vfdb") and example.key not in counts:
            counts[example.key].update(example.labels.tolist())
    sample = np.concatenate([e.rows[0, e.present[0]][::8] for e in examples], dtype=np.float32)
    centre, scale = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float) + 0.05
    return [_stream(each, counts, centre, scale) for each in by_leads.values()], centre, scale


def _stream(examples, counts, centre, scale):
    starts = np.cumsum([net.REACH, *(len(e.labels) + net.REACH // 2 for e in examples)])
    n, n_leads = starts[-1] + WINDOW, len(examples[0].rows)
    rows = torch.zeros((n_leads, n, N_COLUMNS), dtype=torch.bfloat16)
    stream = Stream(
        rows,
        np.zeros((n_leads, n), bool),
        np.full(n, ANY),
        *np.zeros((1, n)),
        np.zeros((2, n)),
        *np.full((2, n), -1),
    )
    centre, scale = torch.tensor(centre).float(), torch.tensor(scale).float()
    for e, start in zip(examples, starts, strict=False):
        at = slice(start, start + len(e.labels))
        rows[:, at] = (torch.from_numpy(e.rows) - centre) / scale
        stream.present[:, at], stream.labels[at], stream.af[at] = (
            e.present,
            e.labels,
            np.nan_to_num(e.af),
        )
        by_label = np.ones(ANY + 1)
        for label in (S, V, F, PACED):  # so that no one patient defines a class
            own = 0 if e.source == "spliced" else counts[e.key][label]
            by_label[label] = (
                ECTOPIC_WEIGHT * (FULL_WEIGHT_BEATS / max(own, FULL_WEIGHT_BEATS)) ** 0.5
            )
        stream.weights[:, at] = (
            np.array([by_label[e.labels], ~np.isnan(e.af)]) * np.c_[[*SOURCE_WEIGHTS[e.source]]]
        )
        stream.folds[at], stream.owner[at] = fold_of(e.key), start
    return stream


def fit(examples, without, seed=0):
    streams, centre, scale = examples
    # A window of plainly normal beats is drawn a third as often, and weighs three times as much.
    plain = [
        np.convolve(s.present.any(axis=0) & (s.labels == N) & (s.af == 0), np.ones(WINDOW), "valid")
        == WINDOW
        for s in streams
    ]
    starts = [
        np.flatnonzero((s.folds[: len(p)] != without) & (~p | (np.arange(len(p)) % 3 == 0)))
        for s, p in zip(streams, plain, strict=True)
    ]
    shares = np.divide([len(each) for each in starts], sum(map(len, starts)))
    kept = (torch.rand(4096, N_COLUMNS) > DROPOUT).bfloat16() / (1 - DROPOUT)

    def part(layers, rng, k):
        stream, first = streams[k], rng.choice(starts[k], max(round(WINDOWS * shares[k]), 1))
        at = first[:, None] + np.arange(WINDOW)
        seen = stream.folds[at] != without
        x = stream.rows[:, torch.from_numpy(at)]
        x *= kept[torch.from_numpy(rng.integers(len(kept), size=x.shape[:2]))][:, :, None]
        present = torch.from_numpy(stream.present[:, at] & seen)[..., None].bfloat16()
        logits = net.forward(layers, x, present).float()
        weights = stream.weights[:, at] * seen * np.where(plain[k][first], 3, 1)[:, None]
        weights, af = torch.tensor(weights).float(), torch.tensor(stream.af[at])
        classes = -log_chance(logits[..., : net.N_CLASSES], stream.labels[at])
        rhythm = binary_cross_entropy_with_logits(
            logits[..., net.AF], (af > 0).float(), reduction="none"
        )
        flutter = binary_cross_entropy_with_logits(
            logits[..., net.FLUTTER], (af == 2).float(), reduction="none"
        )
        # The rhythm is also judged by the mean over a window's beats of one recording, as in use.
        together = torch.from_numpy(
            stream.owner[at][:, :, None] == stream.owner[at][:, None]
        ).float()
        mean = (together * logits[:, None, :, net.AF]).sum(-1) / together.sum(-1)
        whole = binary_cross_entropy_with_logits(mean, (af > 0).float(), reduction="none")
        return (
            weights[0] * classes
            + weights[1] * (0.25 * rhythm + 0.6 * whole + 0.2 * flutter * (af > 0))
        ).sum()

    def loss(layers, rng):
        return sum(part(layers, rng, k) for k in range(len(streams))) / (WINDOWS * WINDOW)

    arrays = fit_layers(SHAPES, loss, N_STEPS, seed, decay=0.1)
    arrays["lead1.w"] = np.float32(arrays["lead1.w"] / scale[:, None])
    arrays["lead1.b"] = np.float32(arrays["lead1.b"] - centre @ arrays["lead1.w"])
    return arrays


if __name__ == "__main__":
    rebuild(net.WEIGHTS, gather, fit, n_members=2)
