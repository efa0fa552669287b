"""The objects that a decision makes of new masks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from metrics_core.policy import Policy
from metrics_core.regions import Ids
from metricscope.decide.record import Decision
from metricscope.decide.seeding import sort_given
from metricscope.progress import in_threads
from metricscope.readers.files import Files
from metricscope.readers.masks.new_image import NewImage, Opened
from metricscope.readers.masks.new_masks import read_new_masks
from metricscope.readers.masks.recorded import Recorded
from metricscope.readers.masks.volumes import SPACING, VOLUMES
from metricscope.readers.reading import Reading

T = TypeVar("T")
_RESIZED = (
    "The decision was made on masks that were resized to their truth. These keep their own size, "
    "so areas and distances in pixels may not mean the same."
)
_VALID = "The decision was made within valid regions, and here every pixel counts."


@dataclass(frozen=True, eq=False)
class Finder:
    """One model of a decision, with its `policies` by label. `reading` gathers the notes."""

    model: str
    policies: Mapping[str, Policy]
    images: list[NewImage]
    reading: Reading

    @classmethod
    def of(
        cls, decision: Decision, given: Mapping[str, Files], choices: Mapping[str, str]
    ) -> "Finder":
        """`given` is by model, with any that give seeds. `choices` overrule its reading options."""
        document = decision.document
        found, labels = sort_given(decision, given), list(document["labels"])
        keys = {o: o if o in (VOLUMES, SPACING) else f"{o}:{found.model}" for o in choices}
        own = {keys[option]: value for option, value in choices.items()}
        reading = Reading(
            decision.choices | own, notes=[*found.warnings], warnings=[*found.warnings]
        )
        recorded = {name: Recorded.from_entry(e) for name, e in document.get("masks", {}).items()}
        images = read_new_masks(found.files, recorded, labels, reading)
        for option in (option for option in choices if keys[option] not in reading.consulted):
            reading.note(f"The option {option} was not used: it does not apply to these files.")
        if images[0].resize:
            reading.warn(_RESIZED)
        if "valid" in document["digests"]:
            reading.warn(_VALID)
        policies = decision.settings().policies_of(found.model, labels)
        return cls(found.model, policies, images, reading)

    def each(self, take: Callable[[NewImage, str, Ids], T]) -> Iterator[dict[str, T]]:
        """For each image in order, what `take` makes of each label's objects."""

        def work(image: NewImage) -> dict[str, T]:
            with image.opened() as opened:
                self._note(image, opened)
                return {
                    label: take(image, label, opened.objects(label, policy))
                    for label, policy in self.policies.items()
                }

        return in_threads("Finding the objects", work, self.images)

    def _note(self, image: NewImage, opened: Opened) -> None:
        for label in opened.labels:
            if label not in self.policies:
                self.reading.warn(f"The class {label} is not in the decision, and was left out.")
        splits = any(each.recipe and each.recipe.split != "none" for each in self.policies.values())
        if splits and opened.spacing and not (image.spacing or opened.states_spacing):
            lengths = ",".join(f"{length:g}" for length in opened.spacing)
            self.reading.note(
                f"Where a mask states no spacing, it has that of the decision's masks: {lengths}. "
                "--spacing sets another."
            )
