"""The audit's false alarms on clean data, and how often it finds each planted fault.

A finding of either status, flagged or only worth knowing, counts as a false alarm.
"""

from collections.abc import Iterable

from scipy.stats import binom

from benchmarks.harness import Result
from metricscope.audit.run import audit
from metricscope.project.settings import Settings
from tests.support.audit_populations import MODEL, Miles, Rows
from tests.support.pair_population import PAIR, in_pair, weak_columns, weak_columns_of_copies

SAMPLING = ("shortcut", "drift")
FLOOR = 0.5
# Name, population and runs. Frames of one mile are related, so leaving that unsaid is a misuse.
CLEAN = (
    ("300 rows", Rows(300), 400),
    ("1,000 rows", Rows(1000), 300),
    ("1,000 rows, labels tied to age", Rows(1000, tied_to_age=True), 200),
    ("1,000 rows in 200 groups", Rows(1000, group_size=5), 600),
    ("30,000 rows, by the tail bound", Rows(30_000), 60),
    ("100 images", Miles(frames=1, declare_groups=False), 300),
    ("500 images in 100 miles", Miles(), 300),
    ("1,000 rows in 200 groups, not declared", Rows(1000, 5, declare_groups=False), 40),
    ("500 images in 100 miles, not declared", Miles(declare_groups=False), 40),
)
# Name, population, the checks that could name the fault, and its column (None for scores).
PLANTED = (
    (
        "a slightly weak site, 10% of 1,000 rows",
        Rows(weak_site="E", weak_skill=1.2),
        ("slice",),
        "site",
    ),
    ("a weak site, 4% of 1,000 rows", Rows(weak_site="G"), ("slice",), "site"),
    ("a weak site, 10% of 200 groups", Rows(group_size=5, weak_site="E"), ("slice",), "site"),
    (
        "truck lost in 1 mile of 100",
        Miles(foggy=1, kept=0.1),
        ("slice", "incident", "floor"),
        "visibility",
    ),
    ("truck 15% worse in 5 miles of 100", Miles(foggy=5, kept=0.85), ("slice",), "visibility"),
    ("label only on Mondays", Rows(monday_share=1, monday_lift=1), ("shortcut",), "time (weekday)"),
    (
        "70% of a label moved to Mondays",
        Rows(monday_share=0.7, monday_lift=1),
        SAMPLING,
        "time (weekday)",
    ),
    ("live scores up by 0.3 SD", Rows(live_shift=0.3), ("drift",), None),
)
PLANTED_RUNS = 50


def findings(population, seed, floor=None):
    study, live = population.draw(seed)
    found = audit(study, MODEL, Settings(floor=floor), live).findings
    return [each for each in found if each.status != "untested"]


def clean(name, population, runs) -> Iterable[Result]:
    every = [findings(population, seed) for seed in range(runs)]

    def about_sampling(each):
        # A tie that is really there may rightly be mentioned, but not flagged.
        real = population.tied_to_age and (each.check, each.column) == ("shortcut", "age")
        return each.check in SAMPLING and not (real and each.status == "info")

    tests = {"slices": lambda each: each.check == "slice"}
    if isinstance(population, Rows):
        tests["shortcuts and drift"] = about_sampling
    if population.draw(0)[0].group_column or isinstance(population, Miles):
        tests["incidents"] = lambda each: each.check == "incident"
    for family, test in tests.items():
        alarms = sum(any(map(test, found)) for found in every)
        work, measured = f"False alarms, {family}: {name}", f"{alarms / runs:.1%} of {runs} runs"
        if family == "incidents" or "not declared" in name:
            yield Result(work, measured)
        else:
            within = alarms <= binom.ppf(0.99, runs, 0.05)
            yield Result(work, measured, "5%, within sampling error", bool(within))


def planted(name, population, checks, column) -> Iterable[Result]:
    floor = FLOOR if "floor" in checks else None
    every = [findings(population, 10_000 + seed, floor) for seed in range(PLANTED_RUNS)]
    for check in checks:
        named = [[f for f in found if (f.check, f.column) == (check, column)] for found in every]
        found = sum(map(bool, named)) / PLANTED_RUNS
        flagged = sum(any(f.status == "flagged" for f in run) for run in named) / PLANTED_RUNS
        measured = f"named {found:.0%}, flagged {flagged:.0%} of {PLANTED_RUNS} runs"
        yield Result(f"Found by the {check} check: {name}", measured)


def pairs(name, weak, runs) -> Iterable[Result]:
    alarms = sum(bool(weak(seed, lambda *_: False)) for seed in range(runs))
    within = bool(alarms <= binom.ppf(0.99, runs, 0.05))
    measured, target = f"{alarms / runs:.1%} of {runs} runs", "5%, within sampling error"
    yield Result(f"False alarms, slices and pairs: {name}", measured, target, within)
    found = sum(PAIR in weak(seed, in_pair) for seed in range(PLANTED_RUNS))
    measured = f"named {found / PLANTED_RUNS:.0%} of {PLANTED_RUNS} runs"
    yield Result(f"Found by the slice check: one weak pair of 16, in {name}", measured)


def run() -> Iterable[Result]:
    yield from pairs("2,000 rows", weak_columns, 400)
    yield from pairs("16 copies of 200 sources", weak_columns_of_copies, 200)
    for scenario in CLEAN:
        yield from clean(*scenario)
    for fault in PLANTED:
        yield from planted(*fault)
