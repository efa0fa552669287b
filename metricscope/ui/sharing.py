"""One slider for several models, and giving each its own threshold back afterwards."""

from collections.abc import Iterable

from metricscope.ui.session import Tab


def _thresholds(tab: Tab, models: Iterable[str], label: str) -> dict[str, float]:
    return {model: tab.settings.policy(model, label).threshold for model in models}


def _in_step(tab: Tab, models: Iterable[str], label: str) -> bool:
    """Not if one of the models was given a threshold of its own since, on another page."""
    now = _thresholds(tab, models, label)
    return len(set(now.values())) == 1 or now == tab.before_sharing.get(label)


def is_on(tab: Tab, models: Iterable[str]) -> bool:
    return tab.share_slider and _in_step(tab, models, tab.label)


def switch(tab: Tab, models: Iterable[str], on: bool) -> None:
    """Switching it on changes no threshold: only moving the slider does."""
    if on:
        earlier = tab.before_sharing if tab.share_slider else {}
        tab.before_sharing = {**earlier, tab.label: _thresholds(tab, models, tab.label)}
    else:
        for label, own in tab.before_sharing.items():
            if _in_step(tab, own, label):
                for model, threshold in own.items():
                    tab.settings.set_threshold(model, label, threshold)
        tab.before_sharing = {}
    tab.share_slider = on
