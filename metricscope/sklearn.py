"""A scikit-learn classifier that picks its own threshold. It needs `metricscope[sklearn]`."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
except ImportError as error:
    raise ImportError("Install scikit-learn with: pip install 'metricscope[sklearn]'.") from error
from sklearn.model_selection import check_cv, cross_val_predict
from sklearn.utils import assert_all_finite, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted

from metrics_core.policy import Policy
from metricscope.api.functions import recommend
from metricscope.api.wording import InputWarning

__all__ = ["ThresholdClassifier"]
_OWN = ("estimator", "pos_label", "response_method", "cv", "n_jobs")
_METHODS = ("predict_proba", "decision_function")
_FAR = 1e6
_NO_REVIEW = " This classifier has no review band; `metricscope.recommend` can give one."


class ThresholdClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A two-class classifier whose threshold is `metricscope.recommend`'s, on held-out scores.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`. It is cloned, and at last fitted on all rows.
    cost_fp, cost_fn, volume, min_precision, min_recall, min_specificity, max_flagged, best,
    prevalence
        As for `recommend`. There is no review, so two goals must be kept by one threshold.
    pos_label : one of the classes, default the later in sorted order
        The class that is flagged where `score >= threshold_`.
    response_method : "auto", "predict_proba" or "decision_function"
    cv, n_jobs
        As for `cross_val_predict`: each row is scored once, by a model that never saw it.

    Attributes
    ----------
    threshold_ : float
        Infinite where flagging nothing, or everything, is best.
    advice_ : what `recommend` returned, with the expected cost and the charts
    estimator_ : the fitted estimator
    classes_ : array of shape (2,)

    It has no `predict_proba`, whose larger column scikit-learn takes to be the predicted class.
    Use `estimator_.predict_proba`.

    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(1000, class_sep=0.5, random_state=0)
    >>> model = ThresholdClassifier(LogisticRegression(), cost_fn=3).fit(X, y)
    >>> model.threshold_ < 0.5, model.predict(X).shape
    (True, (1000,))
    """

    def __init__(
        self,
        estimator: Any,
        *,
        cost_fp: float = 1.0,
        cost_fn: float = 1.0,
        volume: float | None = None,
        min_precision: float | None = None,
        min_recall: float | None = None,
        min_specificity: float | None = None,
        max_flagged: float | None = None,
        best: str | None = None,
        prevalence: float | None = None,
        pos_label: Any = None,
        response_method: str = "auto",
        cv: Any = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.cost_fp, self.cost_fn, self.volume = cost_fp, cost_fn, volume
        self.min_precision, self.min_recall = min_precision, min_recall
        self.min_specificity, self.max_flagged = min_specificity, max_flagged
        self.best, self.prevalence = best, prevalence
        self.pos_label, self.response_method = pos_label, response_method
        self.cv, self.n_jobs = cv, n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """`X` has n rows and `y` the shape (n,). `params` go to the estimator's `fit`.

        Rows that share one of `groups` count as one example; give a `cv` that keeps them together.
        """
        if "sample_weight" in params:
            raise ValueError("sample_weight is not supported: the threshold counts rows equally.")
        y = self._checked_classes(y)
        X, y, groups = indexable(X, y, groups)
        splitter = check_cv(self.cv, y, classifier=True)
        options = {"cv": splitter, "n_jobs": self.n_jobs, "method": self._method()}
        held_out = cross_val_predict(self.estimator, X, y, groups=groups, params=params, **options)
        self.estimator_ = clone(self.estimator).fit(X, y, **params)
        keywords = {k: v for k, v in self.get_params(deep=False).items() if k not in _OWN}
        if groups is not None:
            keywords |= {"meta": {"group": np.asarray(groups)}, "group": "group"}
        if two_goals := self.min_precision is not None and self.min_recall is not None:
            # Nobody reviews what `predict` returns, so a band could not keep the recall.
            keywords["review_capacity"] = 0
        truth = y == self.classes_[self._positive()]
        # The scores are the positive class's by construction, however poorly they rank.
        self.advice_ = recommend(truth, self._scores(held_out), label_map="as-read", **keywords)
        self.threshold_ = float(self.advice_.decision.to_frame()["threshold"].item())
        advised = self.advice_.to_frame().iloc[0]
        if advised["status"] != "ok":
            unmet = two_goals and advised["status"] == "target_not_met"
            warnings.warn(advised["message"] + _NO_REVIEW * unmet, InputWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row, of shape (n,)."""
        is_later = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_later.astype(int)])

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Each score's distance from the threshold, of shape (n,): above 0 for `classes_[1]`."""
        check_is_fitted(self, "threshold_")
        scores = self._scores(getattr(self.estimator_, self._method())(X))
        flagged = Policy(self.threshold_).flags(scores)
        # An infinite threshold is taken as a distant one, so that the rows keep their order.
        edge = np.clip(self.threshold_, -_FAR, _FAR)
        distance = np.maximum(np.abs(scores.astype(np.float64) - edge), np.finfo(float).tiny)
        return np.asarray(np.where(flagged == bool(self._positive()), distance, -distance))

    @property
    def n_features_in_(self) -> int:
        return int(self.estimator_.n_features_in_)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return np.asarray(self.estimator_.feature_names_in_)

    def _checked_classes(self, y: Any) -> NDArray[Any]:
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        if (kind := type_of_target(y)) != "binary":
            raise ValueError(f"Only binary classification is supported, and y is {kind}.")
        self.classes_ = np.unique(y)
        if len(self.classes_) == 1:
            raise ValueError("y holds only one class, and a threshold needs two.")
        if self.pos_label is not None and self.pos_label not in self.classes_.tolist():
            raise ValueError(f"pos_label is {self.pos_label!r}, not one of {self.classes_}.")
        return np.asarray(y)

    def _positive(self) -> int:
        return 1 if self.pos_label is None else int(self.classes_.tolist().index(self.pos_label))

    def _method(self) -> str:
        wanted = [each for each in _METHODS if self.response_method in ("auto", each)]
        if found := [each for each in wanted if hasattr(self.estimator, each)]:
            return found[0]
        raise ValueError(
            f"response_method is {self.response_method!r}, but the estimator must have it, "
            f"and it must be 'auto' or one of {_METHODS}."
        )

    def _scores(self, response: Any) -> NDArray[Any]:
        """Those of the positive class."""
        values = np.asarray(response)
        if values.ndim == 2:
            return values[:, self._positive()]
        return values if self._positive() else -values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
