"""The cleaned pulse wave and the landmarks of every pulse in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.core.jit import kernel
from cardiokit.core.spans import widen_spans
from cardiokit.signal.filters import bandpass, lowpass, moving_mean, moving_quantile, resample
from cardiokit.signal.quality import FLAT_S, bridge

LOWEST_RATE_HZ = 15
WAVE_RATE_HZ = 50
BAND_HZ = (0.5, 8.0)

_STOP_HZ = 20.0
_GAP_MARGIN_S = 0.15
_WINDOW_S = 3  # over which skewness and hiss are measured
_SYMMETRIC, _STRIP_S = 0.15, 10  # a strip this long with less skewness could be either way up
_LIGHT_LEVEL = 50  # times the size of the wave: only a photodiode's raw counts lie so high
_SOME_HISS, _MUCH_HISS = 0.3, 0.5  # slope above the band, over that within it
_LOW_RATES_HZ, _HISS_SEEN = (25, 40), (0.65, 1.0)  # a low rate leaves little room above the band
_NARROW_HZ = 4.0
_REFRACTORY = 11  # this and the next two are in samples of the wave
_DICROTIC_REACH = 23
_LONGEST_RISE = 20
_NEIGHBOURS = 4  # strong pulses on each side that show what usually follows one


class Pulses(NamedTuple):
    """Landmarks, as positions in the wave. Fractions come from interpolation."""

    feet: Ints
    upstrokes: Floats  # the steepest points
    peaks: Floats
    steepness: Floats  # the slope at each upstroke

    def heights(self, wave: Floats) -> Floats:
        """The rise of the wave from each foot to its peak."""
        return wave[np.rint(self.peaks).astype(np.int64)] - wave[self.feet]


class PulseWave(NamedTuple):
    """A PPG made ready for finding pulses."""

    raw: Floats  # upright and finite, at the original rate
    gaps: Ints  # spans of `raw` that were missing or flat
    wave: Floats  # the band of the pulse, at `WAVE_RATE_HZ`
    slope: Floats
    skewness: Floats  # of the slope around each second: a pulse rises faster than it falls
    wide: Floats  # `wave` before its band was cut out


def pulse_wave(x: ArrayLike, rate_hz: float) -> PulseWave | None:
    """Clean a PPG, and turn it over if it shows light and not blood volume. None if under 1 s."""
    x = np.asarray(x, dtype=np.float64)
    if x.ndim != 1:
        raise CardiokitError(f"The PPG has shape {x.shape}; pass one channel as 1-D.")
    if not LOWEST_RATE_HZ <= rate_hz < np.inf:
        raise CardiokitError(
            f"Pulses cannot be found at {rate_hz:g} Hz. Check the sampling rate: "
            f"a PPG needs {LOWEST_RATE_HZ} Hz or more."
        )
    if len(x) < rate_hz:
        return None
    raw, dead = bridge(x, rate_hz)
    gaps = widen_spans(_without_clipping(dead, x, rate_hz), int(_GAP_MARGIN_S * rate_hz), len(x))
    wide = resample(raw, rate_hz, WAVE_RATE_HZ, _STOP_HZ)
    wave = bandpass(wide - wide[0], WAVE_RATE_HZ, *BAND_HZ)
    slope = np.gradient(wave)
    skewness = _skewness(slope)
    if _shows_light(float(wide.mean()), _power(wave), skewness):
        return PulseWave(-raw, gaps, -wave, -slope, -skewness, -wide)
    return PulseWave(raw, gaps, wave, slope, skewness, wide)


def without_hiss(ppg: PulseWave, rate_hz: float) -> PulseWave:
    """The wave in a narrower band wherever sensor noise or coarse steps roughen its upstrokes."""
    above = _power(np.gradient(ppg.wide - lowpass(ppg.wide, WAVE_RATE_HZ, BAND_HZ[1])))
    inside = _power(ppg.slope)
    hiss = np.sqrt(np.divide(above, inside, out=np.zeros_like(above), where=inside > 0))
    hiss /= np.interp(rate_hz, _LOW_RATES_HZ, _HISS_SEEN)
    share = np.interp(moving_quantile(hiss, 11, 0.5), [_SOME_HISS, _MUCH_HISS], [0, 1])
    if not share.any():
        return ppg
    seconds = np.arange(len(ppg.wave)) / WAVE_RATE_HZ - 0.5
    share = np.interp(seconds, np.arange(len(share)), share)
    wave = ppg.wave + share * (lowpass(ppg.wave, WAVE_RATE_HZ, _NARROW_HZ) - ppg.wave)
    slope = np.gradient(wave)
    return ppg._replace(wave=wave, slope=slope, skewness=_skewness(slope))


def _shows_light(level: float, power: Floats, skewness: Floats) -> bool:
    """Whether the wave falls faster than it rises.

    Movement can lean either way, so the quietest quarter counts as much as the whole. A nearly
    symmetric wave stays as it is, unless it rides on a level that only raw light has.
    """
    lean = np.clip(skewness, -1, 1)
    quiet = np.argsort(power)[: max(len(power) // 4, _STRIP_S)]
    overall = (lean.mean() + lean[quiet].mean()) / 2
    if level > _LIGHT_LEVEL * np.sqrt(np.median(power)):
        return bool(overall < _SYMMETRIC)
    return bool(overall < -_SYMMETRIC * np.sqrt(min(_STRIP_S / len(power), 1)))


def _power(x: Floats) -> Floats:
    """The mean square around each second."""
    return np.maximum(moving_mean(_moments_by_second(x)[0], _WINDOW_S), 0)


def _without_clipping(dead: Ints, x: Floats, rate_hz: float) -> Ints:
    """The dead spans, except brief saturation: a clipped pulse keeps its upstroke."""
    start, stop = dead.T
    missing = ~np.isfinite(x[start]) | ~np.isfinite(x[stop - 1])
    return dead[missing | (stop - start >= FLAT_S * rate_hz)]


def _skewness(slope: Floats) -> Floats:
    squares, cubes = (moving_mean(sums, _WINDOW_S) for sums in _moments_by_second(slope))
    audible = squares > 1e-9 * squares.max()
    return np.divide(cubes, np.abs(squares) ** 1.5, out=np.zeros_like(cubes), where=audible)


def find_pulses(wave: Floats, slope: Floats) -> Pulses:
    """Every upstroke of an upright wave that is neither ripple nor a dicrotic wave."""
    candidates = steepest_points(slope)
    steepness = slope[candidates]
    steepest = np.maximum.reduceat(slope, np.arange(0, len(slope), WAVE_RATE_HZ * 3 // 2))
    usual = moving_quantile(steepest, 5, 0.5)[candidates // (WAVE_RATE_HZ * 3 // 2)]
    strong = _strong(candidates, steepness, usual)
    points = candidates[_with_weak(slope, candidates, strong)]
    return pulses_at(wave, slope, points[~_intrudes(points, slope[points])])


def pulses_at(wave: Floats, slope: Floats, points: Ints) -> Pulses:
    """The landmarks of the upstrokes that are steepest at `points`, some of `steepest_points`."""
    feet, upstrokes, peaks = _landmarks(wave, slope, points)
    return Pulses(feet, upstrokes, peaks, slope[points])


def _intrudes(points: Ints, steepness: Floats) -> Bools:
    """Weak upstrokes inside an interval of the usual length; a real beat would upset the rhythm."""
    intrudes = np.zeros(len(points), bool)
    if len(points) > 4:
        usual = moving_quantile(np.diff(points), 9, 0.6)[1:]
        weak = steepness[1:-1] < 0.6 * np.minimum(steepness[:-2], steepness[2:])
        intrudes[1:-1] = weak & (points[2:] - points[:-2] < 1.2 * usual)
    return intrudes


@kernel(fastmath=True)
def _moments_by_second(slope: Floats) -> Floats:
    moments = np.zeros((2, -(-len(slope) // WAVE_RATE_HZ)))
    for second in range(moments.shape[1]):
        squares = cubes = 0.0
        for value in slope[second * WAVE_RATE_HZ : (second + 1) * WAVE_RATE_HZ]:
            squares += value * value
            cubes += value * value * value
        moments[0, second], moments[1, second] = squares / WAVE_RATE_HZ, cubes / WAVE_RATE_HZ
    return moments


@kernel
def steepest_points(slope: Floats) -> Ints:
    """Rising maxima of the slope, keeping the steeper of two that are too close."""
    points, count = np.empty(len(slope) // _REFRACTORY + 1, np.int64), 0
    for i in range(1, len(slope) - 1):
        if slope[i] > 0 and slope[i - 1] < slope[i] >= slope[i + 1]:
            if count == 0 or i - points[count - 1] >= _REFRACTORY:
                points[count] = i
                count += 1
            elif slope[i] > slope[points[count - 1]]:
                points[count - 1] = i
    return points[:count]


@kernel
def _strong(candidates: Ints, steepness: Floats, usual: Floats) -> Bools:
    """The upstrokes that are pulses by their steepness alone."""
    strong = np.zeros(len(candidates), np.bool_)
    for k in range(len(candidates)):
        follows = k > 0 and candidates[k] - candidates[k - 1] <= _DICROTIC_REACH
        may_be_dicrotic = follows and steepness[k] < 0.65 * steepness[k - 1]
        strong[k] = steepness[k] > 0.5 * usual[k] and not may_be_dicrotic
    return strong


@kernel
def _with_weak(slope: Floats, candidates: Ints, strong: Bools) -> Bools:
    """Add the weak upstrokes that stand out from what follows the strong pulses nearby."""
    chosen, anchors = strong.copy(), candidates[strong]
    if len(anchors) == 0:
        return chosen
    before, last = -1, -_DICROTIC_REACH - 1
    for k in range(len(candidates)):
        at = candidates[k]
        if strong[k]:
            before, last = before + 1, at
            continue
        own = anchors[max(before, 0)]
        scale = slope[own]
        if before + 1 < len(anchors):
            scale = min(scale, slope[anchors[before + 1]])
            if anchors[before + 1] - at < 14:
                continue
        share = slope[at] / scale
        if share < 0.1 or before < 0:
            chosen[k] = share > 0.5 and at > _DICROTIC_REACH
            continue
        if at - last > _DICROTIC_REACH and at - own > 27 and share > 0.25:
            chosen[k] = True
        elif last == own or at - last > _DICROTIC_REACH or slope[at] > 0.65 * slope[last]:
            chosen[k] = share - _usual_share(slope, anchors, before, at - own) > 0.22
        if chosen[k]:
            last = at
    return chosen


@kernel
def _usual_share(slope: Floats, anchors: Ints, own: int, lag: int) -> float:
    """Mean relative slope about `lag` after the neighbouring pulses that last so long."""
    total, count = 0.0, 0
    for j in range(max(own - _NEIGHBOURS, 0), min(own + _NEIGHBOURS + 1, len(anchors))):
        end = anchors[j + 1] - 6 if j + 1 < len(anchors) else len(slope)
        at = anchors[j] + lag
        if j != own and at + 2 < end:
            total += max(slope[at - 2], slope[at], slope[at + 2]) / slope[anchors[j]]
            count += 1
    if count:
        return total / count
    return 0.0 if lag > _DICROTIC_REACH else 0.3


@kernel
def _landmarks(wave: Floats, slope: Floats, points: Ints) -> tuple[Ints, Floats, Floats]:
    feet, upstrokes, peaks = points.copy(), np.empty(len(points)), np.empty(len(points))
    for k, at in enumerate(points):
        left, middle, right = slope[at - 1], slope[at], slope[at + 1]
        upstrokes[k] = at + 0.5 * (left - right) / (left - 2 * middle + right)
        foot = top = at
        while foot > max(at - _REFRACTORY + 1, 0) and slope[foot] > 0.05 * middle:
            foot -= 1
        end = min(at + _LONGEST_RISE, points[k + 1] - 4 if k + 1 < len(points) else len(wave) - 1)
        while top < end and slope[top] > 0:
            top += 1
        feet[k], peaks[k] = foot, top
        if slope[top] <= 0:
            peaks[k] += slope[top] / (slope[top - 1] - slope[top])
    return feet, upstrokes, peaks
