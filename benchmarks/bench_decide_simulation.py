"""How recommendations fare on populations with known truth. Seeded, and independent of load.

`python -m benchmarks.bench_decide_simulation [PART ...]` runs some of the parts.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from benchmarks.decide_populations import Images, Rows, detector, nuclei, row_populations
from benchmarks.harness import DATA, Result
from metrics_core import Costs
from metrics_core.decide.advice import advise
from metrics_core.decide.evidence import Evidence
from metrics_core.decide.rows import RowEvidence

RATES = (0.04, 0.3)
# With a volume of 1, a cost is that of one item.
COSTS = (Costs(1, 1, 1), Costs(1, 10, 1), Costs(5, 1, 1))
TARGETS = (("precision", 0.9), ("recall", 0.95))
Population = Rows | Images


class GivenScores(ClassifierMixin, BaseEstimator):
    """Hands scikit-learn the same scores that the other methods see."""

    def fit(self, scores: Any, truth: Any) -> "GivenScores":
        self.classes_ = np.array([False, True])
        return self

    def decision_function(self, scores: Any) -> Any:
        return scores[:, 0]


def tuned_by_sklearn(truth: Any, scores: Any, costs: Costs) -> float:
    def gain(actual: Any, flagged: Any) -> float:
        alarms, misses = np.count_nonzero(flagged > actual), np.count_nonzero(flagged < actual)
        return -(costs.false_alarm * alarms + costs.miss * misses)

    if truth.sum() < 2:
        return np.inf
    tuner = TunedThresholdClassifierCV(
        GivenScores(), scoring=make_scorer(gain), cv=min(5, truth.sum())
    )
    return tuner.fit(scores[:, None], truth).best_threshold_


def cheapest_on_file(evidence: Evidence, costs: Costs) -> float:
    candidates = np.append(evidence.sweep.thresholds, np.inf)
    return candidates[np.argmin(costs.of(evidence.sweep.lookup(candidates), 1))]


def trial(
    population: Population,
    evidence: Evidence,
    costs: Costs,
    prevalence: float | None = None,
    **rivals: float,
) -> dict[str, float]:
    """Regret is the cost above the population's best threshold, as a share of that best cost."""

    def true_cost(threshold: float) -> float:
        return float(costs.of(population.outcomes([threshold]), 1)[0])

    best = costs.of(population.curve(), 1).min()
    advice = advise(evidence, costs, prevalence=prevalence)
    used = np.inf if advice.applied is None else advice.applied
    chosen = {"ours": used, "cheapest": cheapest_on_file(evidence, costs), **rivals}
    row = {name: true_cost(threshold) / best - 1 for name, threshold in chosen.items()}
    if advice.applied is not None:
        cost = true_cost(used)
        row["covered"] = float(advice.cost_low <= cost <= advice.cost_high)
        row["width"] = (advice.cost_high - advice.cost_low) / cost
        row["bias"] = advice.cost / cost - 1
    if advice.threshold is not None:
        saving = true_cost(np.inf if advice.baseline == "flag_nothing" else -np.inf) - cost
        row["saving"] = float(advice.saving_low <= saving <= advice.saving_high)
    return row


def cost_results(work: str, trials: Iterable[dict], halve: bool = False) -> Iterator[Result]:
    table = pd.DataFrame(trials)
    mean, work = table.mean(numeric_only=True), f"{work}, {len(table):,} runs"
    rivals = [name for name in ("cheapest", "scikit-learn", "unweighted") if name in mean]
    yield Result(
        f"Mean regret: {work}",
        "; ".join(f"{name} {mean[name]:.1%}" for name in ("ours", *rivals)),
        "at most half the cheapest's" if halve else "",
        bool(mean["ours"] <= mean["cheapest"] / 2) if halve else None,
    )
    worst = table.groupby("shape")["covered"].mean().min()
    yield Result(
        f"Cost interval: {work}",
        f"covers {mean['covered']:.1%} (worst shape {worst:.1%}); median width "
        f"{table['width'].median():.2f} x cost; bias {mean['bias']:+.1%}; "
        f"the saving's covers {mean['saving']:.1%}",
        "covers 90%",
        bool(mean["covered"] >= 0.9),
    )


def target_results(
    work: str,
    draws: list[tuple[Population, Evidence]],
    targets: Iterable[tuple[str, float]] = TARGETS,
    promised: bool = True,
    least_issued: float = 0.2,
) -> Iterator[Result]:
    """`attainable` counts the runs in which some threshold truly meets the target.

    Refusing is no way to pass: a threshold must be issued in `least_issued` of those runs.
    """
    for goal, target in targets:
        issued = missed = attainable = 0
        for population, evidence in draws:
            curve = population.curve()
            attainable += bool(((getattr(curve, goal) >= target) & (curve.recall > 0.05)).any())
            threshold = advise(evidence, COSTS[0], goal, target).threshold
            if threshold is not None:
                issued += 1
                missed += bool(getattr(population.outcomes([threshold]), goal)[0] < target)
        runs = len(draws)
        kept = missed <= binom.ppf(0.975, runs, 0.05) and issued > least_issued * attainable
        yield Result(
            f"{goal.title()} of {target:.0%}: {work}, {runs:,} runs",
            f"missed {missed / runs:.1%}; issued {issued / runs:.0%}; "
            f"attainable {attainable / runs:.0%}",
            "missed at most 5%, within sampling error" if promised else "",
            bool(kept) if promised else None,
        )


def costs_on_rows(random: np.random.Generator) -> Iterator[Result]:
    for rows, repeats in ((200, 30), (1000, 15), (10_000, 4)):
        trials = []
        for (shape, population), costs, _ in product(row_populations(RATES), COSTS, range(repeats)):
            truth, scores = population.sample(random, rows)
            rival = {"scikit-learn": tuned_by_sklearn(truth, scores, costs)}
            row = trial(population, RowEvidence(truth, scores), costs, **rival)
            trials.append({**row, "shape": shape})
        yield from cost_results(f"{rows:,} rows", trials, halve=rows <= 1000)


def targets_on_rows(random: np.random.Generator) -> Iterator[Result]:
    for rows, repeats in ((200, 75), (1000, 75), (10_000, 30)):
        cases = product(row_populations(RATES), range(repeats))
        draws = [(population, population.evidence(random, rows)) for (_, population), _ in cases]
        yield from target_results(f"{rows:,} rows", draws)


def reweighted(random: np.random.Generator) -> Iterator[Result]:
    trials = []
    for (shape, population), costs, _ in product(row_populations((0.04,)), COSTS, range(15)):
        evidence = RowEvidence(*population.sample(random, 1000, rate=0.3))
        unweighted = advise(evidence, costs).applied
        row = trial(population, evidence, costs, population.rate, unweighted=unweighted)
        trials.append({**row, "shape": shape})
    yield from cost_results("1,000 rows labelled at 30%, live at 4%", trials)


def grouped(random: np.random.Generator) -> Iterator[Result]:
    cases = list(product(row_populations(RATES), COSTS, range(8)))
    files = [population.threads(random, 3000) for (_, population), _, _ in cases]
    for name, columns in (("grouped", 3), ("group column withheld", 2)):
        work, trials, draws = f"3,000 rows in threads, {name}", [], []
        for ((shape, population), costs, _), file in zip(cases, files, strict=True):
            evidence = RowEvidence(*file[:columns])
            trials.append({**trial(population, evidence, costs), "shape": shape})
            draws.append((population, evidence))
        for result in cost_results(work, trials):
            yield result if columns == 3 else Result(result.work, result.measured)
        yield from target_results(work, draws, promised=columns == 3)


def on_images(random: np.random.Generator) -> Iterator[Result]:
    kinds = {"detections": {"sparse": detector(1), "crowded": detector(20)}}
    if DATA.is_dir():
        kinds |= {f"nuclei {unit}": populations for unit, populations in nuclei().items()}
    for (kind, populations), images in product(kinds.items(), (30, 200)):
        work, trials, draws = f"{images} images of {kind}", [], []
        for (shape, population), costs, _ in product(populations.items(), COSTS, range(50)):
            evidence = population.evidence(random, images)
            trials.append({**trial(population, evidence, costs), "shape": shape})
            draws.append((population, evidence))
        yield from cost_results(work, trials)
        yield from target_results(
            work,
            draws,
            (("precision", 0.8), ("recall", 0.6)),
            least_issued=0.5 if images > 30 else 0,
        )


PARTS: dict[str, Callable[[np.random.Generator], Iterator[Result]]] = {
    "costs": costs_on_rows,
    "targets": targets_on_rows,
    "prevalence": reweighted,
    "groups": grouped,
    "images": on_images,
}


def run(parts: Iterable[str] = PARTS) -> Iterator[Result]:
    for name in parts:
        yield from PARTS[name](np.random.default_rng(0))


if __name__ == "__main__":
    for result in run(sys.argv[1:] or PARTS):
        print(result.work, result.measured, "MISSED" * (result.met is False), sep=" | ", flush=True)
