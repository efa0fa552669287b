"""Entries in plain words."""

from datetime import datetime

from metricscope.project.entries import Key

_OF_A_LABEL = {
    "policy": "the threshold",
    "cost_fp": "the cost of a false alarm",
    "cost_fn": "the cost of a miss",
    "goal": "the goal",
    "prevalence": "the live rate",
}
_NAMES: dict[Key, str] = {
    ("dataset",): "the data",
    ("settings", "volume"): "the number a day",
    ("settings", "unit"): "what is priced",
    ("settings", "purpose"): "what the masks are for",
    ("settings", "tolerance"): "the tolerance of boundaries",
    ("settings", "tune"): "whether recommendations search for a recipe",
    ("settings", "today"): "today’s process",
    ("settings", "review", "cost"): "the cost of a review",
    ("settings", "review", "wage"): "a reviewer’s wage",
    ("settings", "review", "pace"): "a reviewer’s pace",
    ("settings", "review", "accuracy"): "the reviewers’ accuracy",
    ("settings", "review", "capacity"): "the most that can be reviewed",
    ("settings", "single_choice"): "whether each row takes one class",
    ("display", "threshold"): "the measures on the Threshold page",
    ("display", "comparison"): "the measures that compare models",
    ("display", "roc"): "whether the ROC curve is shown",
    ("display", "other_models"): "whether other models are shown",
    ("display", "log_odds"): "the scale of thresholds",
}


def name_of(key: Key) -> str:
    """It can stand inside a sentence, and holds the user's own text."""
    match key:
        case ("settings", "labels", label, *field):
            return f"{_field_name(field)} for {label}"
        case ("settings", "default", *field):
            return f"{_field_name(field)} for labels without their own"
        case ("settings", "policies", model, label):
            return f"the threshold of {model} for {label}"
        case ("live_files", model):
            return f"the live data of {model}"
        case ("versions", model, number):
            return f"version {number} of {model}"
        case ("checking", model):
            return f"the check of {model}"
        case ("answers", *_):
            return "the answer for a row of the sample"
        case ("corrections", item, label):
            return f"the truth of {item}" + f" for {label}" * bool(label)
        case ("checks", _):
            return "a finished check"
        case ("decisions", name):
            return f"the decision “{name}”"
    return _NAMES.get(key) or _field_name(list(key[1:] if key[0] == "settings" else key))


def _field_name(path: list[str]) -> str:
    return _OF_A_LABEL.get(path[0]) or f"the {' '.join(path).replace('_', ' ')}"


def time_text(time: datetime) -> str:
    """In this machine's time zone, which is named because a visitor's may differ."""
    local = time.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M %Z}"
