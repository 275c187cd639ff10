import numpy as np
import pytest

from cardiokit.recipes.pipeline import fit_pipeline
from cardiokit.recipes.problem import Problem
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import make_plan, resolve

IFOA, MKPCA = "ifoa-autoencoder", "mkpca-rbm-rnn"


def planned(name, kind, budget="quick", **given):
    recipe = get_recipe(name)
    plan = make_plan(resolve([recipe], given, budget)[0], kind, budget, 0)
    return recipe.steps(plan), plan


def blobs(seed):
    rng = np.random.default_rng(seed)
    y = (np.arange(600) % 4 == 0).astype(int)
    X = rng.standard_normal((600, 8)) + 3 * y[:, None]
    X[rng.random(X.shape) < 0.02] = np.nan
    rows = np.arange(600)
    return Problem(X, tuple("abcdefgh"), y, rows // 50, rows, np.array(["no", "yes"]), 1)


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        (IFOA, {}, "ConfirmedSelector AutoencoderClassifier"),
        (IFOA, {"selector": "none", "classifier": "knn"}, "NeighborsClassifier"),
        (
            MKPCA,
            {},
            "RelevanceScaler MultipleKernelPCA Standardiser GaussianRBM Standardiser RNNClassifier",
        ),
        (MKPCA, {"reducer": "none", "classifier": "rbm"}, "RelevanceScaler RBMClassifier"),
        (
            MKPCA,
            {"reducer": "pca", "classifier": "rbm", "components": 3},
            "RelevanceScaler PrincipalComponents Standardiser RBMClassifier",
        ),
    ],
)
def test_settings_choose_steps_that_learn(name, given, expected):
    steps, plan = planned(name, "table", **given)
    assert [type(step).__name__ for _, step in steps[2:]] == expected.split()
    pipeline, unseen = fit_pipeline(steps, blobs(0), plan)[0], blobs(1)
    assert (pipeline.calibration.decide(pipeline.probabilities(unseen.X)) == unseen.y).mean() > 0.9


def test_only_classes_over_the_cap_lose_training_beats():
    steps, plan = planned(
        IFOA, "beats", selector="none", classifier="logistic", beats_per_class=200
    )
    assert fit_pipeline(steps, blobs(0), plan)[1].n_removed == 450 - 200
    assert "cap" not in dict(planned(IFOA, "beats", "paper")[0])


def test_sweep_settings_reach_the_kernel_pca():
    reducer = dict(planned(MKPCA, "ecg", components=15, sigmoid_weight=0)[0])["reduce"]
    assert (reducer.n_components, reducer.weights) == (15, (1, 0, 1))


@pytest.mark.parametrize("name", [IFOA, MKPCA])
def test_the_papers_leak_names_a_step(name):
    assert get_recipe(name).paper.leaks[-1].through in dict(planned(name, "beats")[0])
