"""The form that every synthetic example takes."""

from dataclasses import dataclass, field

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
