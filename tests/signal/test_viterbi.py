from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.signal.viterbi import find_episodes, likeliest_states


@given(st.lists(st.floats(-5, 5), max_size=8), st.floats(0, 6))
def test_no_path_scores_higher_than_the_likeliest(log_odds, cost):
    def score(states):
        return np.dot(states, log_odds) - cost * np.count_nonzero(np.diff(states))

    best = max(map(score, product([False, True], repeat=len(log_odds))))
    assert score(likeliest_states(np.array(log_odds), cost)) == pytest.approx(best, abs=1e-9)


def test_doubt_extends_an_episode_but_starts_none():
    log_odds = np.repeat([-9, -1, 5, np.nan, 5, -9, -1, -9], 10)
    expected = np.repeat([0, 1, 1, 1, 1, 0, 0, 0], 10)
    assert np.array_equal(find_episodes(log_odds, switch_cost=2, benefit_of_doubt=2), expected)
