"""The synthetic examples. Each is generated from a seed when it is asked for."""

import importlib
from dataclasses import dataclass, field
from typing import cast

from metricscope.project.settings import Settings
from metricscope.readers.files import Files
from metricscope.readers.inputs import Inputs


@dataclass(frozen=True)
class Example:
    """Generated files, which go through the same readers as uploads. `live` is by model.

    It opens on `label` and `image`, or else on the first label and the worst image.
    """

    inputs: Inputs
    settings: Settings = field(default_factory=Settings)
    live: dict[str, Files] = field(default_factory=dict)
    label: str = ""
    image: int | None = None


@dataclass(frozen=True)
class Listing:
    """`name` is also the module that generates the example."""

    name: str
    title: str
    blurb: str

    def build(self) -> Example:
        return cast(Example, importlib.import_module(f"{__name__}.{self.name}").build())


FIRST_EXAMPLE = "mailbox"
EXAMPLES = {
    listing.name: listing
    for listing in (
        Listing(
            "lemons",
            "Lemons",
            "One model outlines the lemons and one puts a dot on each. Which counts them better?",
        ),
        Listing(
            "mailbox",
            "Bank mailbox",
            "5,000 emails to sort, where a missed urgent one costs 25 times a false alarm.",
        ),
        Listing(
            "fog",
            "The foggy mile",
            "100 miles of road, the last in fog. The better average belongs to the riskier model.",
        ),
        Listing(
            "weekday",
            "Monday and Friday",
            "A model that looks perfect because each label was collected on one day of the week.",
        ),
    )
}
