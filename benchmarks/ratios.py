"""Result rows that compare two times."""

from benchmarks.harness import Result


def speed_up(work: str, ours: float, theirs: float, peer: str, target: int) -> Result:
    measured = f"{theirs / ours:.1f}x {peer} ({ours:.3g} s against {theirs:.3g} s)"
    return Result(work, measured, f"{target}x or more", theirs / ours >= target)


def growth(work: str, once: float, tenfold: float) -> Result:
    measured = f"{tenfold / once:.1f}x the time ({once:.3g} s to {tenfold:.3g} s)"
    return Result(work, measured, "12x or less", tenfold / once <= 12)
