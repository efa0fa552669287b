"""A result prints as its command does: as text in a terminal, and as HTML in a notebook."""

from html import escape

from metricscope.api.wording import with_keywords
from metricscope.cli import output


class Printed:
    def _describe(self) -> None:
        """Prints through `cli.output`."""
        raise NotImplementedError

    def _blocks(self) -> list[output.Block]:
        with output.recorded() as blocks:
            self._describe()
        return [with_keywords(each) if isinstance(each, str) else each for each in blocks]

    def __repr__(self) -> str:
        return "\n".join(map(str, self._blocks())).strip()

    def _repr_html_(self) -> str:
        # The classes stop a notebook from typesetting what lies between two dollar signs.
        body = "".join(map(_html, self._blocks()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _html(block: output.Block) -> str:
    if isinstance(block, str):
        return f'<p style="margin:0.3em 0">{escape(block)}</p>' if block else ""

    def row(cells: list[str], tag: str) -> str:
        sides = ("left" if at < block.text_columns else "right" for at in range(len(cells)))
        tagged = (
            f'<{tag} style="text-align:{side};padding:0.2em 0.6em">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tagged)}</tr>"

    headings, *rows = block.cells
    body = "".join(row(cells, "td") for cells in rows)
    head = f"<thead>{row(headings, 'th')}</thead>"
    return f'<table style="margin-left:0">{head}<tbody>{body}</tbody></table>'
