"""Each table's first rows, and what was made of each column."""

from collections import Counter
from collections.abc import Iterable, Sequence

from metricscope.formatting import listed
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT
from metricscope.readers.tables.outputs import Output
from metricscope.readers.tables.table import Table
from metricscope.readers.tables.truth import Truth
from metricscope.study.account import Preview

_ROWS, _COLUMNS, _MOST_COLUMNS = 5, 30, 100
METADATA, _UNUSED = "Metadata", "Not used"


class Previews:
    """Made from the tables as they were opened, before any row is moved or column taken."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._heads = {table.source: (table.file, _head(table)) for table in tables}
        self._roles: dict[str, dict[str, str]] = {source: {} for source in self._heads}

    def mark(self, table: Table, names: Iterable[str], role: str) -> None:
        """A column that has several roles, as under a `model` column, lists them."""
        roles = self._roles[table.source]
        for name in names:
            roles[name] = f"{roles[name]}; {role}" if roles.get(name, role) != role else role

    def mark_truth(self, table: Table, truth: Truth, reading: Reading) -> None:
        if len(truth.columns) > 1:
            for label, column in zip(truth.marks, truth.columns, strict=True):
                self.mark(table, [column.name], f"Truth for {label}")
        else:
            self.mark(table, truth_names(table, truth, reading), "Truth")

    def mark_model(self, table: Table, model: str, output: Output) -> None:
        labels = {part: label for label, part in output.parts.items()}
        for name, column in {each.name: each for each in output.columns}.items():
            role = f"{'Score' if column.has_fractions else 'Decision'} of {model}"
            is_label = name in labels and (output.kind == "scores" or len(output.scores) == 1)
            self.mark(table, [name], f"{role} for {labels[name]}" if is_label else role)

    def finish(self, tables: Iterable[Table], text: str | None, reading: Reading) -> None:
        """What is still in the `tables` is metadata."""
        left: dict[str, set[str]] = {source: set() for source in self._heads}
        for table in tables:
            left[table.source].update(table.columns)
            roles = self._roles[table.source]
            for option, role in (("id-column", "Row id"), ("label-column", "Label")):
                if guess := reading.guesses.get(f"{option}:{table.source}"):
                    name = str(guess.value)
                    roles[name] = roles.get(name, role)
            if table.model_column:
                roles[table.model_column] = "Model"
            if text in table.columns:
                roles.setdefault(text, "Text")
        for source, (file, head) in self._heads.items():
            rest = {name: METADATA if name in left[source] else _UNUSED for name in head}
            reading.previews.append(preview(file, head, rest | self._roles[source]))


def preview(file: str, head: dict[str, list[str]], roles: dict[str, str]) -> Preview:
    """The columns that have a role, and others while there is room, in the file's order."""
    plain = [name for name in head if roles[name] in (METADATA, _UNUSED)]
    used = [name for name in head if roles[name] not in (METADATA, _UNUSED)]
    if len(used) > _MOST_COLUMNS:
        # Some of each kind: the truth of thousands of labels must not crowd out the scores.
        seen: Counter[str] = Counter()
        places = {}
        for name in used:
            seen[kind := roles[name].partition(" for ")[0]] += 1
            places[name] = seen[kind]
        used = sorted(used, key=places.__getitem__)[:_MOST_COLUMNS]
    shown = {*used, *plain[: max(0, _COLUMNS - len(used))]}
    names = tuple(name for name in head if name in shown)
    rows = tuple(zip(*(head[name][:_ROWS] for name in names), strict=True))
    return Preview(file, names, tuple(roles[name] for name in names), rows)


def _head(table: Table) -> dict[str, list[str]]:
    return {
        column.name: [cell or "" for cell in column.cells[:_ROWS].cast(TEXT).to_pylist()]
        for column in table
    }


def truth_names(table: Table, truth: Truth, reading: Reading) -> list[str]:
    """The truth's columns. A long table's has been spread, and is known only by its name."""
    names = [column.name for column in truth.columns]
    return names or [str(reading.guesses[f"truth-column:{table.source}"].value)]


def origin(names: Sequence[str], file: str) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > 3:
        return f"{len(names):,} columns of {file}"
    return f"the column{'s' if len(names) > 1 else ''} {listed(names)} of {file}"
