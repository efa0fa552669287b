"""Run each `bench_NAME.run()`, or the named ones, and print a Markdown table."""

import importlib
import pkgutil
import sys

import benchmarks


def main(wanted: list[str]) -> int:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    names = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    if unknown := set(wanted) - set(names):
        print(f"No benchmark {', '.join(unknown)}. There are: {', '.join(names)}", file=sys.stderr)
        return 2
    missed = False
    print("| Benchmark | Work | Measured | Target | Met |\n| --- | --- | --- | --- | --- |")
    for name in wanted or names:
        for row in importlib.import_module(f"benchmarks.bench_{name}").run():
            verdict = "" if row.met is None else "yes" if row.met else "NO"
            missed |= verdict == "NO"
            print(
                f"| {name} | {row.work} | {row.measured} | {row.target} | {verdict} |", flush=True
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
