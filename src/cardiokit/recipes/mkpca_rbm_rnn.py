"""Kusuma and Jothi (2022): multiple-kernel PCA, a Boltzmann machine and a recurrent network."""

from cardiokit import estimators
from cardiokit.recipes.learners import LEARNERS, guarded, learner, standardised
from cardiokit.recipes.recipe import ByBudget, Leak, PaperProtocol, Plan, Recipe, Setting, Steps
from cardiokit.recipes.settings import PATIENCE

_KERNELS = ("polynomial", "sigmoid", "rbf")


def _reduction(plan: Plan) -> Steps:
    if plan["reducer"] == "none":
        return []
    weights = tuple(plan[f"{kernel}_weight"] for kernel in _KERNELS)
    reducer = (
        estimators.MultipleKernelPCA(plan["components"], weights, random_state=plan.seed)
        if plan["reducer"] == "mkpca"
        else estimators.PrincipalComponents(plan["components"])
    )
    return [("reduce", reducer), ("rescale", estimators.Standardiser(together=True))]


def _classification(plan: Plan) -> Steps:
    rbm = {"epochs": plan["rbm_epochs"], "random_state": plan.seed}
    if plan["classifier"] == "rbm-rnn":
        schedule = {"learning_rate": 0.003, "batch_size": 64, "epochs": plan["epochs"]}
        return [
            ("rbm", estimators.GaussianRBM(**rbm)),
            ("spread", estimators.Standardiser()),
            ("classify", estimators.RNNClassifier(**schedule, **guarded(plan))),
        ]
    if plan["classifier"] == "rbm":
        return [("classify", estimators.RBMClassifier(**rbm))]
    return [("classify", learner(plan["classifier"], plan))]


def _steps(plan: Plan) -> Steps:
    weigh = ("weigh", estimators.RelevanceScaler())
    return [*standardised(), weigh, *_reduction(plan), *_classification(plan)]


RECIPE = Recipe(
    name="mkpca-rbm-rnn",
    source="Kusuma and Jothi (2022)",
    summary="HRV and wavelet features, multiple-kernel PCA, a Boltzmann machine and an RNN.",
    flow=(
        "61 HRV, wavelet and signal features of each minute",
        "multiple-kernel PCA",
        "Gaussian restricted Boltzmann machine",
        "recurrent network",
    ),
    steps=_steps,
    settings={
        "reducer": Setting("mkpca", "How the features are reduced.", ("mkpca", "pca", "none")),
        "components": Setting(25, "Components that the reducer keeps.", high=2_000),
        **{
            f"{kernel}_weight": Setting(1.0, f"Relative weight of the {kernel} kernel.", low=0)
            for kernel in _KERNELS
        },
        "classifier": Setting(
            "rbm-rnn",
            "The last steps; rbm is one machine per class.",
            ("rbm-rnn", "rbm", *LEARNERS),
        ),
        "rbm_epochs": Setting(ByBudget(20, 50, 200), "Passes of the Boltzmann machine."),
        "epochs": Setting(ByBudget(30, 100, 300), "The most passes of the recurrent network."),
        **PATIENCE,
    },
    front_ends={"ecg": "minutes"},
    tasks=("abnormal-minute",),
    paper=PaperProtocol(
        leaks=(
            Leak("rows", "one patient's minutes fall on both sides of the split"),
            Leak("reduction", "features are scaled and reduced on all minutes", "reduce"),
        ),
        test_share=0.2,
    ),
)
