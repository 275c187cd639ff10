"""Turning a noisy series of log odds into episodes."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.jit import kernel
from cardiokit.core.spans import spans_of


def find_episodes(log_odds: Floats, switch_cost: float, benefit_of_doubt: Floats | float) -> Bools:
    """Clear episodes, each extended over the doubtful steps that adjoin it. NaN is no evidence.

    A step is doubtful if it would be in an episode were all log odds higher by `benefit_of_doubt`
    and changes twice as costly.
    """
    states = likeliest_states(np.nan_to_num(log_odds), switch_cost)
    lenient = likeliest_states(np.nan_to_num(log_odds + benefit_of_doubt), 2 * switch_cost)
    for start, stop in spans_of(lenient):
        states[start:stop] = states[start:stop].any()
    return states


def likeliest_states(log_odds: Floats, switch_cost: float) -> Bools:
    """The on/off path with the most log odds while on, less `switch_cost` for each change.

    This is Viterbi's (1967) algorithm for two states. Either state may start or end the path.
    """
    states = np.empty(len(log_odds), dtype=np.bool_)
    _viterbi(np.array(log_odds, dtype=np.float64), float(switch_cost), states)
    return states


@kernel
def _viterbi(lead: Floats, cost: float, states: Bools) -> None:
    """`lead` becomes, at each step, the best path that is on less the best that is off."""
    for i in range(1, len(lead)):
        lead[i] += min(max(lead[i - 1], -cost), cost)
    bar = 0.0
    for i in range(len(lead) - 1, -1, -1):
        states[i] = lead[i] > bar
        bar = -cost if states[i] else cost
