"""What a notebook's cell shows of a study: one of the dashboard's views, and the pickers."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any

from metrics_core.arrays import IntArray
from metricscope.api.wording import InputError, with_keywords
from metricscope.decide import single_choice
from metricscope.decide.single_choice_story import advice_text
from metricscope.formatting import listed
from metricscope.project.project import Project
from metricscope.project.settings import TOP_CLASS
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy, as_images
from metricscope.study.memo import Memo
from metricscope.views.lineup import Lineup
from metricscope.views.outline_view import outline_view
from metricscope.views.panels import View
from metricscope.views.presentation import pitch
from metricscope.views.single_choice import Choosing, choice_view
from metricscope.views.stops import FULL, Detail, stop_text
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view

PAGES = {"outline": "Outline vs count", "threshold": "Counts and cost"}
LISTED_IMAGES = 400
_KEPT_RESULTS = 512
# A view, where its sliders stand, and the recommendation in words.
Drawn = tuple[View, Sequence[float], str]


@dataclass(frozen=True)
class Choice:
    """Scores have no `image`, and only the `threshold` page."""

    page: str
    model: str
    label: str
    image: str | None


@dataclass(frozen=True)
class Shot:
    """A view, and the little that changes as its slider is released."""

    view: View
    state: dict[str, Any]


class Screen:
    """It keeps thresholds in its own copy of the project."""

    def __init__(self, project: Project, study: Study) -> None:
        self.project, self.study = project.copy(), study
        self.settings = self.project.settings
        self.images = as_images(study)
        self.memo = Memo(_KEPT_RESULTS)
        self._is_single = single_choice.is_on(study, self.settings)
        page, model, label = (self.among(key)[0] for key in ("page", "model", "label"))
        self.choice = self._with_image(Choice(page, model, label, None))

    def among(self, key: str) -> Sequence[str]:
        """What a field of the choice can be."""
        study, images = self.study, self.images
        if key == "image":
            return [str(name) for name in study.ids] if images else []
        pages = list(PAGES) if images else ["threshold"]
        labels = [TOP_CLASS] if self._is_single else study.labels
        return {"page": pages, "model": study.models, "label": labels}[key]

    def checked(self, key: str, value: object) -> str:
        """Labels and images are named by text, though they may have been given as numbers."""
        among = self.among(key)
        if str(value) in among:
            return str(value)
        fix = f"Choose among: {listed(among)}." if among else "Only masks and detections have any."
        raise InputError(f"{key}={value!r}", f"is not one of this data's {key}s", fix)

    def choose(self, key: str, value: object) -> None:
        choice = replace(self.choice, **{key: self.checked(key, value)})
        self.choice = self._with_image(choice) if key == "label" else choice

    def pickers(self) -> list[dict[str, Any]]:
        """Each has the `options` of one field of the choice, as pairs of a value and its text."""
        choice = self.choice
        options = {key: [(each, each) for each in self.among(key)] for key in ("model", "label")}
        options["page"] = [(each, PAGES[each]) for each in self.among("page")]
        if study := self.images:
            worst = map(str, study.ids[self._order(study, choice)[:LISTED_IMAGES]])
            names = dict.fromkeys([*worst, str(choice.image)])
            options["image"] = [(name, name) for name in names]
        titles = {"page": "Show", "model": "Model", "label": "Label", "image": "Image, worst first"}
        return [
            {"key": key, "title": title, "options": options[key]}
            for key, title in titles.items()
            if len(options.get(key, ())) > 1
        ]

    def others(self) -> Iterator[Choice]:
        """Every other choice but that of an image, the present label's first."""
        now = self.choice
        labels = dict.fromkeys([now.label, *self.among("label")])
        for label, model, page in product(labels, self.study.models, self.among("page")):
            if (page, model, label) != (now.page, now.model, now.label):
                choice = Choice(page, model, label, now.image)
                yield choice if label == now.label else self._with_image(choice)

    def shot(self, choice: Choice, detail: Detail = FULL) -> Shot:
        view, positions, advice = (
            self._top_class(choice) if self._is_single else self._label(choice, detail)
        )
        stops = [stop_text(each) for each in positions]
        return Shot(
            view,
            {
                "id": view.id,
                "choice": asdict(choice),
                "stops": stops,
                "advice": with_keywords(advice),
            },
        )

    def _top_class(self, choice: Choice) -> Drawn:
        choosing = Choosing(self.study, choice.model, self.settings)
        view = self.memo(choosing.view_key, lambda: choice_view(choosing))
        return view, [choosing.threshold], advice_text(self.study, choice.model, self.settings)

    def _label(self, choice: Choice, detail: Detail) -> Drawn:
        study, display = self.study, self.project.display
        subject = Subject(
            study, choice.model, choice.label, self.settings, display=display, detail=detail
        )
        if self.images and choice.page == "outline":
            lineup, image = self._lineup(self.images, choice), self._index(choice)
            stretch, positions = subject.log_odds is not None, lineup.positions
            key = ("outline", image, lineup.view_key)
            view = self.memo(key, lambda: outline_view(lineup, image, stretch=stretch))
        else:
            positions = subject.positions
            view = self.memo((subject.view_key, detail), lambda: threshold_view(subject))
        return view, positions, " ".join(pitch(subject)) if subject.hard else subject.advice.message

    def _lineup(self, study: ImageStudy, choice: Choice) -> Lineup:
        return Lineup(study, [choice.model], choice.label, self.settings, share=False)

    def _index(self, choice: Choice) -> int | None:
        return None if choice.image is None else self.among("image").index(choice.image)

    def _order(self, study: ImageStudy, choice: Choice) -> IntArray:
        """As it was at first, so that the list does not shuffle as the slider moves."""
        lineup = self._lineup(study, choice)
        return self.memo(("order", choice.model, choice.label), lineup.worst_first)

    def _with_image(self, choice: Choice) -> Choice:
        """The same image if it has the label, or else the worst that has."""
        if (study := self.images) is None:
            return choice
        order = self._order(study, choice)
        image = self._lineup(study, choice).image_with_label(order, self._index(choice))
        return replace(choice, image=str(study.ids[order[0] if image is None else image]))
