"""`cardiokit.demo`."""

from dataclasses import dataclass
from pathlib import Path

from cardiokit.analysis.result import Analysis
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.api.analyze import analyze
from cardiokit.api.evaluate import evaluate
from cardiokit.api.inputs import output_folder
from cardiokit.evaluation.results import Evaluation
from cardiokit.io.catalogue.tables import demo_table


@dataclass(frozen=True, eq=False)
class Demo:
    """One result of each kind."""

    evaluation: Evaluation
    ecg: Analysis
    ppg: Analysis


def demo(out: str | Path = "cardiokit-demo") -> Demo:
    """Evaluate a clinical table and analyse an ECG and a simulated PPG, all without a network."""
    output_folder(out)
    evaluation = evaluate(
        demo_table(), recipe=("auto", "logistic"), budget="quick", out=Path(out, "heart-disease")
    )
    return Demo(evaluation, analyze(sample_ecg(), out), analyze(simulated_ppg(), out))
