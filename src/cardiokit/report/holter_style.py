"""The colours, names and shading that the figures of a recording's report share."""

from collections.abc import Sequence

import numpy as np

from cardiokit.analysis.findings import TITLES
from cardiokit.report.svg import COLOURS, QUIET, Axes, tag

WIDE = 1100

_BLUE, _RED, _GREEN, _PINK, _ORANGE, _SKY = COLOURS[:6]
_PURPLE = "#a020c0"  # the palette's own is too near the blue for small dots
BEAT_COLOURS = {"N": _BLUE, "S": _GREEN, "V": _RED, "F": _PINK, "Q": _PURPLE}
EPISODE_COLOURS = {
    **{kind: _GREEN if kind.startswith("supra") else _RED for kind in TITLES},
    **dict.fromkeys(["premature_run", "premature_bigeminy", "paced"], _PURPLE),
    **dict.fromkeys(["vf", "vt", "asystole", "av_block"], "#c00000"),
    **{
        "af": _ORANGE,
        "atrial_flutter": _ORANGE,
        "pause": _PINK,
        "bradycardia": _SKY,
        "tachycardia": _BLUE,
    },
    "unusable": QUIET,
}


def shade(
    axes: Axes,
    spans: Sequence[tuple[float, float]],
    colour: str,
    top: float = 0,
    height: float | None = None,
    opacity: float = 1,
) -> None:
    """Fill ranges of x, each at least two pixels wide. `top` and `height` are in pixels."""
    pixels = np.unique(axes.x(np.clip(np.reshape(spans, (-1, 2)), *axes.x_range)).round(), axis=0)
    down = height or axes.height
    path = "".join(f"M{a:.0f},{top:.0f}v{down}H{max(b, a + 2):.0f}v-{down}z" for a, b in pixels)
    axes.marks.append(tag("path", d=path, fill=colour, opacity=f"{opacity:g}"))
