"""A few images with the truth and a prediction drawn on them, to check how they were read."""

from itertools import zip_longest

import numpy as np

from metricscope.project.settings import Settings
from metricscope.study.images import ImageStudy
from metricscope.views import panels
from metricscope.views.scenes import legend_panel, thumbnail_panel

_SHOWN, _LABELS_TRIED = 3, 30


def image_preview(study: ImageStudy, model: str, settings: Settings) -> panels.View:
    """Images that have a label, of as many different labels as fit."""
    having = [
        [
            (label, int(image))
            for image in np.flatnonzero(study.presence(model, label, "pixels") == 1)[:_SHOWN]
        ]
        for label in study.labels[:_LABELS_TRIED]
    ]
    chosen = [each for turn in zip_longest(*having) for each in turn if each]
    scenes = [
        thumbnail_panel(
            study,
            model,
            label,
            image,
            settings.policy(model, label),
            title=str(study.ids[image]),
            note=[label] if len(study.labels) > 1 else [],
        )
        | {"opens": [image, label]}
        for label, image in chosen[:_SHOWN] or [(study.labels[0], 0)]
    ]
    return panels.view([scenes, [legend_panel(study, zoom=False)]], style="ms-preview")
