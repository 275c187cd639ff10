"""A stretch of one ECG lead, cleaned once for every detector that reads it."""

from cardiokit.core.arrays import Floats
from cardiokit.signal.artefacts import blank_artefacts
from cardiokit.signal.filters import highpass, resample
from cardiokit.signal.quality import bridge

MONITOR_HZ = 100.0
_LOWEST_HZ = 0.8
_STOP_HZ = 48.0  # below mains hum


class Cleaned:
    """`x` is finite: the `dead` spans, and shorter gaps, are bridged."""

    def __init__(self, x: Floats, rate_hz: float) -> None:
        self.x, self.dead = bridge(blank_artefacts(x, rate_hz), rate_hz)
        self.rate_hz = rate_hz
        self._monitor: Floats | None = None  # `cached_property` would lock out other threads

    def band(self, rate_hz: float, low_hz: float, stop_hz: float) -> Floats:
        """The signal at another rate, without what lies below `low_hz` or above `stop_hz`."""
        return highpass(resample(self.x, self.rate_hz, rate_hz, stop_hz), rate_hz, low_hz)

    @property
    def monitor(self) -> Floats:
        """About 1 to 35 Hz at `MONITOR_HZ`: the band in which rhythm is read."""
        if self._monitor is None:
            self._monitor = self.band(MONITOR_HZ, _LOWEST_HZ, _STOP_HZ)
        return self._monitor
