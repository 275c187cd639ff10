"""Rebuild the P-wave network, after the wave network: python -m training.p_network"""

import numpy as np
import torch

from cardiokit.signal.delineation import p_network as net
from cardiokit.signal.delineation.network import FOLD, compressed
from training import p_examples as ex
from training.networks import fit_layers, pooling, widening
from training.wave_examples import noise_bank, with_noise
from training.weights import save_weights

WIDTH = 32
SHAPES = {
    "wave": (6 * FOLD, WIDTH), **widening("lead", WIDTH, 1, 3), **pooling("join", WIDTH, WIDTH),
    **widening("context", WIDTH, 2, 5, 12, 1), "out": (WIDTH, net.N_HEADS),
}  # fmt: skip
N_EACH, N_BUILT, N_STEPS, BATCH = 300, 10_000, 2_500, (10, 14)  # a batch's real and built strips


def gather():
    rng = np.random.default_rng(0)
    real = [ex.read_real(path, sinus, rng) for path, sinus in ex.real_paths(rng, N_EACH)]
    strips, hearts = (list(filter(None, each)) for each in zip(*real, strict=True))
    built, noises = ex.stacked(ex.built(hearts, rng) for _ in range(N_BUILT)), noise_bank(rng)
    # Mean waves are smooth, and that must not be what tells block.
    return (ex.stacked(strips), built._replace(x=with_noise(built.x, noises, rng))), noises


def fit(examples, seed=0):
    sets, noises = examples

    def loss(layers, rng):
        chosen = [rng.integers(len(each.x), size=n) for each, n in zip(sets, BATCH, strict=True)]
        parts = [(each.x[k], each.labels[k]) for each, k in zip(sets, chosen, strict=True)]
        x, labels = map(np.concatenate, zip(*parts, strict=True))
        x = x[:, rng.permutation(ex.N_LEADS)[: rng.choice([1, 1, 2, 2, 3])]]
        x = with_noise(x, noises, rng) * np.exp(rng.normal(0, 0.2, (*x.shape[:2], 1)), dtype="f4")
        x = torch.from_numpy(compressed(x.swapaxes(0, 1))).bfloat16().contiguous()
        logits = net.forward(layers, x, torch.ones(1, dtype=x.dtype)).float()
        labels = torch.from_numpy(labels)
        wrong = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, labels.nan_to_num(), reduction="none"
        )
        return (wrong * labels.isfinite()).mean()

    return fit_layers(SHAPES, loss, N_STEPS, seed)


if __name__ == "__main__":
    save_weights(net.WEIGHTS, member0=fit(gather()))
