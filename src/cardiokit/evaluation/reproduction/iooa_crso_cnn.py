"""The experiments of Sasirega and Krishnapriya (2024)."""

from functools import partial

from cardiokit.core.options import DataOptions
from cardiokit.evaluation.reproduction.experiments import Case, Experiment, Paper
from cardiokit.recipes.recipe import Budget

_METHODS = {
    "CNN": {"selector": "none", "tuner": "none"},
    "RSO-CNN": {"selector": "none", "tuner": "rat-swarm"},
    "CRSO-CNN": {"selector": "none"},
}


def _site(name: str, file: str, task: str = "disease") -> Case:
    return Case(name, "uci-heart", f"processed.{file}.data", DataOptions(task=task))


_SITES = (
    _site("Cleveland, five grades", "cleveland", "grades"),
    _site("Cleveland, two classes", "cleveland"),
    _site("Hungary", "hungarian"),
    _site("Switzerland", "switzerland"),
    _site("VA Long Beach", "va"),
)
_MEMORISING = {
    "patience": 0,
    "epochs": 300,
    "vote": False,
    "activation": "relu",
    "learning_rate": 0.005,
}
_experiment = partial(Experiment, "Table 3", by_class=True)


def paper(budget: Budget) -> Paper:
    return Paper(
        headline=[_experiment("IG-IOOA and CRSO-CNN", case) for case in _SITES],
        others=[
            _experiment(label, case, settings)
            for case in _SITES
            for label, settings in _METHODS.items()
        ],
        memorising=_METHODS["CNN"] | _MEMORISING,
        notes=(
            "The paper states no split; 80/20 is used for its protocol. Its error rates equal 3 of "
            "303, 1 of 294, 1 of 123 and 1 of 200, which suggests that whole tables were scored.",
            "The paper gives Cleveland five grades, so the two-class run has no published figure.",
        ),
        quoted={
            "MOPSO-RF": 0.9521,
            "DL-CNN": 0.97,
            "SSAE-PSO": 0.961,
            "TANFIS": 0.9776,
            "XGBoost": 0.918,
            "MLP-PSO": 0.946,
            "GAPSO-RF": 0.956,
            "SCGPB": 0.9247,
            "Bi-LSTM-CNN": 0.9666,
            "MABC-SVM": 0.938,
            "QPSO-SVM": 0.9631,
            "Keras-DNN": 0.9049,
        },
    )
