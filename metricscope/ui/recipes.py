"""The controls of a mask's recipe."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from metrics_core import ObjectRules
from metrics_core.policy import Policy
from metrics_core.recipes import SPLITS, Recipe, Split
from metrics_core.splitting import Map, Splitter
from metricscope.decide.typed import number_from
from metricscope.glossary import TERMS
from metricscope.ui.controls import bound, number_box
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.ui.tuning import find_best_recipe
from metricscope.views.lineup import Lineup

_WAYS = {"none": "Not at all", "seeds": "By seeds", "shape": "By shape"}


@dataclass(frozen=True)
class _Editor:
    """One model's recipe on the label on show."""

    tab: Tab
    lineup: Lineup
    model: str

    @property
    def _plain(self) -> Recipe:
        return Recipe(min_area=self.lineup.study.smallest_object)

    @property
    def recipe(self) -> Recipe:
        return self.tab.settings.policy(self.model, self.lineup.label).recipe or self._plain

    @property
    def sources(self) -> list[str]:
        """The models that can give it seeds, its own scores first."""
        study = self.lineup.study
        others = [model for model in study.models if model != self.model]
        return others if study.is_hard(self.model) else [self.model, *others]

    def change(self, **parts: Any) -> None:
        recipe = replace(self.recipe, **parts)
        kept = None if recipe == self._plain else recipe
        self.tab.settings.set_recipe(self.model, self.lineup.label, kept)

    def split(self, way: Split) -> None:
        if way == "seeds":
            self.take_seeds(self.sources[0])
        else:
            self.change(split=way)

    def take_seeds(self, source: str) -> None:
        seeds = None if source == self.model else source
        self.change(split="seeds", seeds=seeds, seed_threshold=self._first_cut(source))

    def _first_cut(self, source: str) -> float | None:
        """Another model's own threshold. Of this one, where it counts best, if that is higher."""
        lineup = self.lineup
        in_use = self.tab.settings.policy(source, lineup.label).threshold
        if source != self.model:
            return in_use if math.isfinite(in_use) and not lineup.study.is_hard(source) else None
        best = lineup.outlines_of(source).best.count_threshold
        if in_use < best < math.inf:
            return best
        stops = lineup.control_of(source).usual.values
        higher = stops[stops > in_use]
        return float(higher[len(higher) // 2] if len(higher) else stops[-1])

    def drop_specks(self, text: str) -> None:
        area, least = number_from(text.strip() or "1"), self._plain.min_area
        if least > 1 and area < least:
            raise ValueError(f"the Data page already leaves out objects under {least:,}")
        self.change(min_area=area)


def recipe_inputs(tab: Tab, lineup: Lineup) -> None:
    if not lineup.study.takes_recipes or tab.trial is not None:
        return
    key = f"recipe-{tab.revision}"
    st.session_state.setdefault(key, bool(lineup.recipes) or "recipe" in st.query_params)
    section = st.expander("Split touching objects", key=key, on_change="rerun")
    if section.open:
        _warm_up()
        with section, st.container(horizontal=True, vertical_alignment="bottom"):
            editor = _Editor(tab, lineup, _choose_model(tab, lineup))
            _parts(editor)
            find_best_recipe(tab, editor.model)
    for model in lineup.recipes:
        for doubt in lineup.study.recipe_doubts(model, lineup.label, lineup.policy_of(model)):
            st.warning(plain(doubt))


@cache
def _warm_up() -> None:
    """Split a speck while the user chooses, as the imports take longer than an image does."""
    disc = np.hypot(*np.ogrid[-2:3, -4:5]) < 3
    splitter = Splitter(Map(disc, hard=True), ObjectRules())
    threading.Thread(target=splitter.objects, args=[Policy(recipe=Recipe("shape"))]).start()


def _choose_model(tab: Tab, lineup: Lineup) -> str:
    model = tab.model if tab.model in lineup.models else lineup.models[0]
    if len(lineup.models) > 1:
        bound(
            st.selectbox,
            "Recipe of",
            lineup.models,
            key=f"recipe-model-{tab.revision}",
            value=model,
            store=lambda chosen: setattr(tab, "model", chosen),
            help=TERMS["recipe"],
            width=180,
        )
    return model


def _parts(editor: _Editor) -> None:
    tab, study, recipe = editor.tab, editor.lineup.study, editor.recipe
    # In the keys, so that what was typed for one model or label cannot reach another.
    whose = f"{tab.revision}-{study.models.index(editor.model)}-{study.labels.index(tab.label)}"
    dots = study.nouns.scored

    def box(title: str, part: str, store: Callable[[str], None] | None = None) -> None:
        number_box(
            title,
            key=f"{part}-{whose}",
            value=getattr(recipe, part),
            store=store or (lambda text: editor.change(**{part: number_from(text)})),
            help=TERMS[part],
            width=190,
        )

    bound(
        st.segmented_control,
        "Split",
        [way for way in SPLITS if way != "seeds" or editor.sources or recipe.split == way],
        format_func=_WAYS.get,
        required=True,
        key=f"split-{whose}",
        value=recipe.split,
        store=editor.split,
        help=TERMS["splitting"],
    )
    source = recipe.seeds or editor.model
    if recipe.split == "seeds" and len(study.models) > 1:
        bound(
            st.selectbox,
            "Seeds from",
            list(dict.fromkeys([*editor.sources, source])),
            key=f"seeds-{whose}",
            value=source,
            store=editor.take_seeds,
            width=180,
        )
    if recipe.split == "seeds" and source in study.models and not study.is_hard(source):
        box("Seed threshold", "seed_threshold")
    if recipe.split == "shape":
        box(f"Centres apart, in {dots}s", "split_distance")
    box(f"Minimum area, in {dots}s", "min_area", editor.drop_specks)
