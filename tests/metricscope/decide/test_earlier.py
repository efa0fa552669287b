import pytest
from sklearn.metrics import average_precision_score

from metrics_core.policy import Policy
from metricscope.decide import earlier
from metricscope.decide.change_words import change_text, setting_text
from metricscope.project.ledger import Draft, Ledger
from metricscope.project.project import Project
from metricscope.project.settings import Review, Settings
from tests.support.projects import FIRST, SECOND, dataset


@pytest.fixture
def project():
    project = Project(dataset())
    project.settings.set_threshold("m", "spam", 0.8)
    project = project.with_dataset(dataset(SECOND))
    project.settings.set_threshold("m", "spam", 0.2)
    project.settings.update_label("spam", cost_fp=3, cost_fn=25)
    return project


def test_each_version_has_its_own_threshold_and_the_present_prices(project):
    old, new = earlier.standings(project, project.dataset.read(), "m")
    assert (old.number, old.cost, new.number, new.cost, new.replaced) == (1, 25, 2, 3, None)
    expected = average_precision_score([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    assert (old.average_precision, new.average_precision) == pytest.approx((expected, 1))


def test_a_version_that_cannot_be_read_does_not_hide_the_others():
    project = Project(dataset(b"")).with_dataset(dataset())
    found = earlier.standings(project, project.dataset.read(), "m")
    assert [bool(each.problem) for each in found] == [True, False]


def test_an_earlier_version_comes_back_as_the_newest(project):
    brought = earlier.bring_back(project, "m", 1)
    assert brought.dataset.inputs.predictions["m"][0].read() == FIRST
    found = earlier.standings(brought, brought.dataset.read(), "m")
    assert [each.cost for each in found] == [25, 3, 25]


def test_a_band_is_priced_with_its_reviews():
    settings = Settings(policies={("m", "spam"): Policy(0.8, 0.3)}, review=Review(cost=0.25))
    assert earlier.cost_under(dataset().read(), "m", settings, settings) == 0.5


def test_a_named_decision_is_compared_and_restored(project):
    earlier.save_decision(project, " Spring ", "agreed")
    with pytest.raises(ValueError, match="already"):
        earlier.save_decision(project, "Spring", "")
    project.settings.set_threshold("m", "spam", 0.8)
    project.settings.update_label("spam", cost_fp=1)
    decision, study = project.decisions["Spring"], project.dataset.read()
    sides = (decision.settings, project.settings)
    keys = [edit.key for edit in earlier.changes_since(project, decision)]
    assert [[setting_text(side, key) for side in sides] for key in keys] == [
        ["3", "1"],
        ["0.2", "0.8"],
    ]
    assert [earlier.cost_under(study, "m", side, project.settings) for side in sides] == [1, 25]
    earlier.restore_decision(project, "Spring", study)
    assert project.settings == decision.settings
    project.settings.set_threshold("m", "spam", 0.9)
    assert decision.settings.policy("m", "spam") == Policy(0.2)


def test_a_change_names_what_changed_and_both_values(project):
    draft = Draft(Ledger(project))
    draft.project.settings.update_label("spam", cost_fn=40)
    draft.sync()
    assert change_text(draft.ledger.history(1)[0]).endswith("miss for spam became 40, from 25")
