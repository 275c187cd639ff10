from .decomposition.empirical import eemd as eemd
from .decomposition.empirical import emd as emd
from .delineation.delineate import delineate as delineate
from .detection import find_beats as find_beats
from .mlpt import mlpt_denoise as mlpt_denoise
from .ppg.detector import detect_pulses as detect_pulses
from .qrs.detector import detect_beats as detect_beats
