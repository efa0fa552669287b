"""Working out the Decide page's labels, so that the page need not wait for them all."""

from collections.abc import Iterator

from metricscope.decide.plan import review_plan
from metricscope.decide.review_saving import joint
from metricscope.decide.sheet import prepare
from metricscope.project.project import Project
from metricscope.ui.background import Job, job_for
from metricscope.ui.session import Tab


def _job(tab: Tab) -> Job[str]:
    study, model, chosen = tab.study, tab.model, tab.label

    def work(project: Project) -> Iterator[str]:
        def prepared(label: str) -> str:
            prepare(study, model, label, project.settings)
            return label

        review_plan(study, model, project.settings)  # First, where its progress can be seen.
        joint(study, model, project.settings)
        labels = sorted(study.labels, key=lambda label: label != chosen)
        return study.map_labels("Recommending thresholds", prepared, labels)

    return job_for(tab, "decide", work)


def start_work(tab: Tab) -> list[str]:
    """Give the work a moment, so that the page shows at once. Returns the labels that are left."""
    job = _job(tab)
    if job.ends_soon():
        return []
    ready = set(job.parts)
    return [label for label in tab.study.labels if label not in ready]


def finish_work(tab: Tab) -> None:
    _job(tab).follow()
