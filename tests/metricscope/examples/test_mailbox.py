import numpy as np
import pytest

from metrics_core import Costs
from metricscope.audit.run import audit
from metricscope.documents.evaluation import evaluation
from metricscope.examples import EXAMPLES
from metricscope.examples.loaded import loaded_example
from metricscope.readers.digests import source_digests


@pytest.fixture(scope="module")
def mailbox():
    return loaded_example("mailbox")


def test_it_is_read_as_meant_with_nothing_to_remark_on(mailbox):
    study = mailbox.study
    assert (len(study.ids), len(study.labels), study.notes) == (5000, 6, ())
    assert study.models == ("Trained model", "Never urgent")
    assert (study.text_column, study.meta["received"].dtype.kind) == ("subject", "M")
    assert study.meta["subject"].nunique() > 1000
    assert np.any(list(study.truth.values()), axis=0).mean() > 0.9
    assert source_digests(EXAMPLES["mailbox"].build().inputs) == study.digests


def test_never_saying_urgent_is_96_percent_accurate_and_dear(mailbox):
    models = evaluation(mailbox.study, mailbox.example.settings)["models"]
    never, trained = (
        models[name]["labels"]["Urgent"] for name in ("Never urgent", "Trained model")
    )
    assert (never["accuracy"], never["recall"], never["precision"]) == (0.96, 0, None)
    assert never["cost"] == 40 * 5
    assert trained["cost"] < never["cost"] / 3


@pytest.mark.parametrize(
    ("label", "costs", "low", "high"),
    [("Urgent", Costs(0.2, 5, 1000), 0, 0.2), ("Auto Generated", Costs(10, 0.2, 1000), 0.8, 1)],
)
def test_the_costs_pull_the_two_thresholds_apart(mailbox, label, costs, low, high):
    assert mailbox.example.settings.costs(label) == costs
    sweep = mailbox.study.sweep("Trained model", label)
    curve = costs.of(sweep, 5000)
    assert low < sweep.thresholds[curve.argmin()] < high
    assert curve.min() < 0.7 * costs.of(sweep.at(0.5), 5000)


def test_the_audit_passes_the_trained_model_and_not_the_other(mailbox):
    study, settings = mailbox.study, mailbox.example.settings
    trained, never = (audit(study, model, settings) for model in study.models)
    assert (trained.rating.band, never.rating.band) == ("Good", "Poor")
    assert [each.message for each in trained.findings if each.status == "flagged"] == []
