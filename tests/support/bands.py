"""What a view with two handles should show, from the workload of the bands in use."""

from dataclasses import replace

from metrics_core.policy import Policy
from metricscope.decide.workload import workload


def workload_at(study, model, label, settings, low, high):
    policies = {**settings.policies, (model, label): Policy(high, low)}
    return workload(study, model, replace(settings, policies=policies))
