"""The public functions. Each is its command, and takes that command's flags as keywords."""

from collections.abc import Mapping
from typing import Any

from metricscope.api import keywords, loading
from metricscope.api.loading import Data, opened
from metricscope.api.results import Advice, Audit, Evaluation, Report
from metricscope.api.stress import stress_set, stressed_sources
from metricscope.api.wording import in_python, warn
from metricscope.cli import audit as audit_command
from metricscope.cli import evaluate as evaluate_command
from metricscope.cli import inputs
from metricscope.cli import recommend as recommend_command
from metricscope.cli import report as report_command
from metricscope.cli.inputs import UNNAMED_MODEL
from metricscope.cli.output import terminal_progress
from metricscope.documents.recommendation import recommendations


def load(truth: Any = None, pred: Any = None, **options: Any) -> Data:
    """Read and check the data once. Every function takes the result in place of `truth, pred`.

    Parameters
    ----------
    truth : list, array, pandas or Polars object, COCO dict or path
        For n rows: (n,) of yes and no, of classes or of lists of labels, or (n, k) of yes and no.
        For masks: (n, height, width), a list of (height, width), or a dict of them by name.
        Given alone, it is one table that holds the scores too.
    pred : the same, or a dict of them by model
        For rows: (n,), (n, 2) from `predict_proba`, or (n, k). For masks: as the truth, with an
        axis more for classes. For detections: a list of COCO results.
    **options
        The command line's flags, with `_` for `-`, such as `meta`, `names`, `kind` and
        `positive_label`. One that is set by label takes a number or a dict.

    pandas objects are joined on their index, and all else in order. The data is copied, and is
    never changed or written to disk. Bad input raises `InputError`.

    >>> import metricscope as ms
    >>> data = ms.load([0, 1, 1], {"old": [0.2, 0.7, 0.4], "new": [0.1, 0.9, 0.6]})
    >>> data.models, data.labels
    (('old', 'new'), ('positive',))
    """
    with in_python():
        _, project, study = opened(loading, truth, pred, options)
        project.dataset.share(study)
        return Data(project, study)


def evaluate(truth: Any = None, pred: Any = None, **options: Any) -> Evaluation:
    """The counts, rates and cost where `score >= threshold`.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. Keywords include `threshold`, `cost_fp`, `cost_fn`,
    `volume`, `decision` and `require`.

    >>> import metricscope as ms
    >>> result = ms.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], cost_fn=5)
    >>> result.to_frame()[["label", "tp", "fp", "fn", "tn", "cost"]]
          label  tp  fp  fn  tn  cost
    0  positive   1   1   1   1   6.0
    """
    with in_python(), terminal_progress():
        args, project, study = opened(evaluate_command, truth, pred, options)
        return Evaluation(evaluate_command.work(args, project, study), project, study)


def recommend(truth: Any = None, pred: Any = None, **options: Any) -> Advice:
    """A threshold for each label, and what it should cost on new data.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. Keywords include `cost_fp`, `cost_fn`, `volume`,
    `min_precision`, `min_recall`, `max_flagged`, `review_cost` and `out`.

    >>> import metricscope as ms
    >>> truth, scores = [0] * 60 + [1] * 40, [0.1] * 50 + [0.4] * 20 + [0.8] * 30
    >>> advice = ms.recommend(truth, scores, cost_fn=5, cost_fp=0.2)
    >>> advice.decision.apply([0.1, 0.4, 0.8]).tolist()
    [False, True, True]
    """
    with in_python(), terminal_progress():
        args, project, study = opened(recommend_command, truth, pred, options)
        return Advice(recommend_command.work(args, project, study), project, study)


def audit(truth: Any = None, pred: Any = None, **options: Any) -> Audit:
    """Rate each model, and find the weak slices, shortcuts and drift that its averages hide.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. `meta` is a table with a row for each item, and `live` a
    table of unlabelled scores, or a dict of them by model.

    >>> import metricscope as ms
    >>> truth, site = [0, 1] * 200, ["north"] * 300 + ["south"] * 100
    >>> scores = [0.1, 0.9] * 150 + [0.1, 0.2] * 50
    >>> found = ms.audit(truth, scores, meta={"site": site}).to_frame()
    >>> found.query("check == 'slice'")[["status", "column", "level"]].values.tolist()
    [['flagged', 'site', 'south']]
    """
    with in_python(), terminal_progress():
        args, project, study = opened(audit_command, truth, pred, options)
        return Audit(audit_command.work(args, project, study), project, study)


def report(truth: Any = None, pred: Any = None, **options: Any) -> Report:
    """One HTML page in which the slider works. `out` writes it, and a notebook shows it.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. Keywords include `decision`, `title` and `include_examples`.

    >>> import metricscope as ms
    >>> page = ms.report([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], title="Spam filter")
    >>> "Spam filter" in page.html
    True
    """
    with in_python(), terminal_progress():
        args, project, study = opened(report_command, truth, pred, options)
        page = report_command.work(args, project, study).decode()
        return Report(recommendations(study, project.settings), project, study, page)


def perturb(truth: Any, model: Any, *, images: Any, seed: int = 0, **options: Any) -> Data:
    """Run a model on copies of the photos under blur, noise, fog, low contrast and occlusion.

    `model`, or each in a dict of them, takes one (height, width) or (height, width, 3) array. It
    returns a mask or score map, a score or a dict of scores by label, or a list of COCO results.
    `truth`, `images` and the result are as for `load`; `audit` then has a curve for each kind.

    >>> import metricscope as ms, numpy as np
    >>> masks = np.pad(np.ones((2, 8, 8), bool), ((0, 0), (4, 4), (4, 4)))
    >>> data = ms.perturb(masks, lambda photo: photo / 255, images=masks * np.uint8(255))
    >>> ms.evaluate(data).to_dict()["items"]
    50
    """
    models = model if isinstance(model, Mapping) else {UNNAMED_MODEL: model}
    with in_python(), terminal_progress():
        args = keywords.arguments(audit_command, options)
        stressed = stress_set(truth, images, seed)
        vars(args).update(stressed_sources(stressed, models))
        project, study = inputs.read(args)
        warn([*stressed.notes, *study.warnings])
        project.dataset.share(study)
        return Data(project, study)
