"""How often a check's ranges hold the truth, how often it cries wolf, and what sampling saves."""

from collections.abc import Iterable

from benchmarks.harness import Result
from tests.support.check_populations import (
    Label,
    coverage,
    many_labels,
    precision_errors,
    share_called_broken,
)

LABELLED, RUNS, MANY_LABEL_RUNS = 500, 1000, 300


def run(runs: int = RUNS, many_label_runs: int = MANY_LABEL_RUNS) -> Iterable[Result]:
    for rate in (0.01, 0.04, 0.3):
        for hidden in (0.0, 0.3):
            covered = coverage(Label(rate, hidden), LABELLED, runs)
            work = f"Coverage for a {rate:.0%} label, {hidden:.0%} of its positives hidden"
            measured = ", ".join(f"{key} {share:.1%}" for key, share in covered.items())
            yield Result(work, measured, "at least 94%", min(covered.values()) >= 0.94)
    for goal in ("precision", "recall"):
        share = share_called_broken(many_labels(), goal, LABELLED, many_label_runs, rows=5000)
        work = f"Checks of 48 labels that call one broken, each exactly at its {goal} goal"
        yield Result(work, f"{share:.1%}", "at most 5%", share <= 0.05)
    caught = share_called_broken({"label": Label(0.04)}, "precision", LABELLED, runs // 5, -0.15)
    yield Result("Checks that catch a 4% label 15 points under its precision goal", f"{caught:.1%}")
    drawn = precision_errors(Label(0.04), LABELLED, runs)
    random = precision_errors(Label(0.04), 3 * LABELLED, runs, at_random=True)
    for name, ours, theirs in zip(("Error", "Width of the range"), drawn, random, strict=True):
        work = f"{name} of a 4% label's precision, from {LABELLED} drawn rows"
        target = f"at most {theirs:.1%}, as from {3 * LABELLED:,} random rows"
        yield Result(work, f"{ours:.1%}", target, ours <= theirs)
