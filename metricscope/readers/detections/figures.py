"""The outlines of the figures that annotation tools draw."""

import math

import numpy as np

from metrics_core.arrays import FloatArray

_ANGLES = 2 * np.pi * np.arange(128) / 128


def ellipse(x: float, y: float, across: float, down: float) -> FloatArray:
    """Rows of x and y, from its centre and radii."""
    return np.column_stack([x + across * np.cos(_ANGLES), y + down * np.sin(_ANGLES)])


def rectangle(left: float, top: float, right: float, bottom: float) -> FloatArray:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def turned(points: FloatArray, pivot: FloatArray, degrees: float) -> FloatArray:
    """Clockwise, as seen on the image."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(pivot + (points - pivot) @ np.array([[cos, sin], [-sin, cos]]))
