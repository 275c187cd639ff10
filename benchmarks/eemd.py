"""EEMD and EMD against PyEMD, with equal trials, modes and sifts, on one core each."""

from functools import partial

import numpy as np
from PyEMD import EEMD, EMD

from benchmarks.timing import timed
from cardiokit.signal.decomposition.empirical import eemd, emd
from training.tables import print_table

N_IMFS, N_TRIALS, N_SIFTS = 4, 20, 10


def ecg_like(n_samples, rate_hz=360):
    """P, QRS and T waves at 75 beats a minute, with wander and a little noise."""
    time_s = np.arange(n_samples) / rate_hz
    waves = [(0.15, 0.09, 0.025), (1.2, 0.25, 0.01), (-0.25, 0.28, 0.01), (0.3, 0.52, 0.05)]
    x = sum(size * np.exp(-0.5 * ((time_s % 0.8 - at) / width) ** 2) for size, at, width in waves)
    return x + 0.1 * np.sin(time_s) + np.random.default_rng(0).normal(0, 0.01, n_samples)


def pyemd_eemd(x):
    peer = EEMD(N_TRIALS, noise_width=0.2 * x.std() / np.ptp(x), parallel=False, FIXE=N_SIFTS)
    peer.noise_seed(0)
    return peer.eemd(x, max_imf=N_IMFS)


def pyemd_emd(x):
    return EMD(FIXE=N_SIFTS).emd(x, max_imf=N_IMFS)


def main():
    rows = []
    for name, ours, peer in [
        ("EEMD", partial(eemd, n_imfs=N_IMFS, n_trials=N_TRIALS, n_sifts=N_SIFTS), pyemd_eemd),
        ("EMD", partial(emd, n_imfs=N_IMFS, n_sifts=N_SIFTS), pyemd_emd),
    ]:
        for n_samples in 256, 36_000:
            x = ecg_like(n_samples)
            ours_s = timed(partial(ours, x), repeats=10).cpu_s
            peer_s = timed(partial(peer, x), repeats=3).cpu_s
            rows.append([name, n_samples, 1000 * ours_s, 1000 * peer_s, peer_s / ours_s])
    print_table(["Method", "Samples", "cardiokit (CPU ms)", "PyEMD (CPU ms)", "Times faster"], rows)


if __name__ == "__main__":
    main()
