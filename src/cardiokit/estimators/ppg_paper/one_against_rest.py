"""What the classifiers that fit one voter per class share."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints


def memberships(codes: Ints, n_classes: int) -> Bools:
    """(voter, row): whether the row is of the voter's class. Two classes need only one voter."""
    return codes == np.arange(n_classes)[int(n_classes == 2) :, None]


def balanced_shares(members: Bools) -> Floats:
    """Each row's weight for each voter: its class and the rest get one half each."""
    inside = members.sum(axis=1, keepdims=True)
    return 0.5 / np.where(members, inside, members.shape[1] - inside)


def normalised(votes: Floats) -> Floats:
    """Class probabilities from each voter's (row, voter) probability of its own class."""
    votes = (np.column_stack([1 - votes, votes]) if votes.shape[1] == 1 else votes) + 1e-9
    return votes / votes.sum(axis=1, keepdims=True)
