"""The `pulses` columns, followed by the measures of each single pulse, for a network to read."""

from cardiokit.features.ppg.windows import SUMMARY_COLUMNS, TRAIN_COLUMNS, pulse_features
from cardiokit.recipes.front_ends import pulses
from cardiokit.recipes.front_ends.front_end import FrontEnd

_COLUMNS = SUMMARY_COLUMNS + TRAIN_COLUMNS

VERSIONS = {1: FrontEnd(lambda excerpts: pulses.rows_of_each(excerpts, pulse_features, _COLUMNS))}
