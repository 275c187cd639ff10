"""Rebuild the rhythm network: python -m training.rhythm_network

With `--folds DIR` it writes a network without each fold there instead, for `training.figures`.
"""

import numpy as np
import torch

from cardiokit.analysis import rhythm_network as net
from training.networks import fit_layers, fold_of, log_chance, pooling, rebuild, widening
from training.rhythm_examples import ANY, SOMEWHERE, VF, VT, excerpts, gather_tracks

WIDTH = 48
SHAPES = {
    "wave1": (15, 24), "wave2": (144, 32), "wave3": (192, WIDTH), "wave4": (6 * WIDTH, WIDTH),
    **widening("lead", WIDTH, 1, 2), **pooling("join", WIDTH, WIDTH),
    **widening("context", WIDTH, 1, 2, 4), "out": (WIDTH, net.N_RHYTHMS),
}  # fmt: skip
N_EXCERPTS, N_STEPS, BATCH = 220_000, 2_200, 96
_SHORTEST_RUN = 5  # steps that five fast beats take


def gather():
    rng = np.random.default_rng(0)
    keys, *arrays = excerpts(gather_tracks(rng), N_EXCERPTS, rng)
    return np.array([fold_of(key) for key in keys]), *arrays


def fit(examples, without, seed=0):
    folds, inputs, present, labels = examples
    usable = np.flatnonzero(folds != without)

    def loss(layers, rng):
        batch = rng.choice(usable, BATCH)
        x = torch.from_numpy(inputs[batch]).transpose(0, 1).bfloat16().contiguous()
        shown = torch.from_numpy(present[batch].T[..., None, None]).bfloat16()
        logits, bits = net.forward(layers, x, shown), labels[batch]
        each = log_chance(logits, bits & ANY)
        # The worst step counts extra, since one is enough for a false alarm.
        cost = -each.mean() - 0.15 * each.amin(1).mean()
        bags = torch.from_numpy((bits & SOMEWHERE) > 0)
        ventricular = torch.where(bags, log_chance(logits, np.full_like(bits, VT | VF)), -20)
        best = ventricular.unfold(1, _SHORTEST_RUN, 1).mean(2).amax(1)
        return cost - 0.5 * (best * (bags.sum(1) > _SHORTEST_RUN)).mean()

    return fit_layers(SHAPES, loss, N_STEPS, seed, decay=0.15)


if __name__ == "__main__":
    rebuild(net.WEIGHTS, gather, fit, n_members=1)
