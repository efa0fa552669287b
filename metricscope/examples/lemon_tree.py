"""A synthetic lemon tree: where its lemons hang, and its picture."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from metrics_core.arrays import FloatArray

WIDTH, HEIGHT = 768, 640
_CANOPY_CENTRE, _CANOPY_RADII = np.array([384.0, 252.0]), np.array([322.0, 218.0])
Window = tuple[slice, slice]

_HORIZON = 520
_REACH = 36
_TOUCHING, _APART = 22.0, 43.0
_OVERSAMPLE = 2
_LEAF = np.array([(-1, 0), (-0.5, 0.36), (0.2, 0.4), (1, 0), (0.2, -0.4), (-0.5, -0.36)])
_SHADED_LEAF, _SUNLIT_LEAF = np.array([16, 58, 30]), np.array([104, 168, 62])
_YELLOWED_LEAF = (178, 190, 70)


@dataclass(frozen=True)
class Oval:
    """A lemon's shape, pointed at both ends. `size` is half its length, without the tips."""

    x: float
    y: float
    size: float
    angle: float

    def surroundings(self) -> tuple[Window, FloatArray, FloatArray]:
        """The pixels nearby, with their offsets from the centre in x and in y."""
        left, top = max(int(self.x) - _REACH, 0), max(int(self.y) - _REACH, 0)
        window = np.s_[top : top + 2 * _REACH, left : left + 2 * _REACH]
        rows, columns = np.arange(HEIGHT)[window[0]], np.arange(WIDTH)[window[1]]
        return window, columns[None, :] - self.x, rows[:, None] - self.y

    def depth(self) -> tuple[Window, FloatArray]:
        """Roughly how many pixels each one nearby is inside the edge; negative outside."""
        window, dx, dy = self.surroundings()
        along = dx * np.cos(self.angle) + dy * np.sin(self.angle)
        across = dy * np.cos(self.angle) - dx * np.sin(self.angle)
        half_width = 0.78 * self.size
        tips = 1 + 0.2 * np.exp(-((across / (0.3 * half_width)) ** 2))
        return window, half_width * (1 - np.hypot(along / (self.size * tips), across / half_width))


def hang(rng: Generator, bunch_sizes: list[int]) -> list[list[Oval]]:
    """Bunches in the canopy. The lemons of a bunch touch, and bunches keep apart."""
    taken = np.empty((0, 2))
    bunches = []
    for count in bunch_sizes:
        while True:
            tilt = rng.uniform(-0.6, 0.6)
            steps = np.outer(np.arange(count) - (count - 1) / 2, [np.cos(tilt), np.sin(tilt)])
            centres = _in_canopy(rng, 1, 0.88) + _TOUCHING * steps
            if (np.linalg.norm(taken[:, None] - centres, axis=2) > _APART).all():
                break
        taken = np.vstack([taken, centres])
        hanging = tilt + np.pi / 2 + rng.uniform(-0.25, 0.25, count)
        sizes = rng.uniform(14.5 if count > 1 else 13.5, 16.5, count)
        bunches.append([Oval(*row) for row in np.column_stack([centres, sizes, hanging])])
    return bunches


def picture(rng: Generator, lemons: list[Oval], yellowed_leaves: list[Oval]) -> Image.Image:
    canvas = _landscape().resize(
        (WIDTH * _OVERSAMPLE, HEIGHT * _OVERSAMPLE), Image.Resampling.NEAREST
    )
    draw = ImageDraw.Draw(canvas)
    _draw_clouds(draw, rng)
    _draw_trunk(draw, rng)
    _draw_canopy(draw, rng)
    for leaf in yellowed_leaves:
        outline = _leaves(
            np.array([[leaf.x, leaf.y]]), np.array([leaf.size]), np.array([leaf.angle])
        )
        draw.polygon(outline[0], fill=_YELLOWED_LEAF)
    pixels = np.array(canvas.reduce(_OVERSAMPLE))
    for lemon in lemons:
        window, cover, colour = _shaded(lemon, rng)
        pixels[window] = np.clip(pixels[window] * (1 - cover) + colour * cover, 0, 255)
    return Image.fromarray(pixels)


def _in_canopy(rng: Generator, count: int, reach: float) -> FloatArray:
    turn, radius = rng.uniform(0, 2 * np.pi, count), reach * np.sqrt(rng.random(count))
    offsets = np.column_stack([np.cos(turn), np.sin(turn)]) * radius[:, None]
    return np.asarray(_CANOPY_CENTRE + _CANOPY_RADII * offsets)


def _landscape() -> Image.Image:
    """Sky above grass, one pixel wide."""
    heights = [0, _HORIZON - 1, _HORIZON, HEIGHT]
    colours = np.array([(112, 176, 232), (222, 238, 246), (158, 190, 108), (96, 146, 66)])
    column = np.column_stack([np.interp(np.arange(HEIGHT), heights, c) for c in colours.T])
    return Image.fromarray(column[:, None].astype(np.uint8))


def _flat(points: object) -> list[float]:
    return [float(value) for value in np.ravel(np.asarray(points)) * _OVERSAMPLE]


def _draw_clouds(draw: ImageDraw.ImageDraw, rng: Generator) -> None:
    for centre in rng.uniform([(30, 30), (660, 30)], [(90, 80), (740, 90)]):
        for shift, radius in (((-34, 8), 16), ((-12, -4), 24), ((16, 2), 21), ((38, 10), 13)):
            half = np.array([1.3 * radius, 0.8 * radius])
            draw.ellipse(_flat([centre + shift - half, centre + shift + half]), (246, 250, 253))


def _draw_trunk(draw: ImageDraw.ImageDraw, rng: Generator) -> None:
    draw.ellipse(_flat([(170, 574), (640, 628)]), (76, 120, 58))
    heights = np.linspace(400, 604, 18)
    middle = 384 + rng.uniform(-9, 9) * np.sin((heights - 400) / 60)
    half = 21 + 20 * np.exp((heights - 604) / 18)
    for side in (-1, 1):
        fork = [(middle[9], 520), (384 + side * 48, 466), (384 + side * 128, 410)]
        draw.line(_flat(fork), (84, 58, 38), 19 * _OVERSAMPLE, "curve")
    for right, colour in ((1, (78, 54, 36)), (0.45, (106, 75, 48)), (-0.4, (130, 96, 62))):
        edges = [np.column_stack([middle + share * half, heights]) for share in (-1, right)]
        draw.polygon(_flat([*edges[0], *edges[1][::-1]]), colour)


def _draw_canopy(draw: ImageDraw.ImageDraw, rng: Generator) -> None:
    """Boughs of leaves, each lit from the upper left, over the dark heart of the tree."""
    heart = 0.9 * _CANOPY_RADII
    draw.ellipse(_flat([_CANOPY_CENTRE - heart, _CANOPY_CENTRE + heart]), tuple(_SHADED_LEAF))
    turns = np.linspace(0, 2 * np.pi, 26, endpoint=False)
    rim = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.82, 0.93, (26, 1))
    boughs = np.vstack([_CANOPY_CENTRE + _CANOPY_RADII * rim, _in_canopy(rng, 64, 0.8)])
    spread = np.clip(rng.normal(0, 21, (len(boughs) * 34, 2)), -36, 36)
    centres = np.repeat(boughs, 34, axis=0) + spread
    towards_sun = -((centres - _CANOPY_CENTRE) / _CANOPY_RADII) @ [0.12, 0.18] - spread.sum(1) / 190
    light = np.clip(0.45 + towards_sun + rng.normal(0, 0.13, len(centres)), 0.08, 1)
    colours = (_SHADED_LEAF + np.outer(light, _SUNLIT_LEAF - _SHADED_LEAF)).astype(int).tolist()
    outlines = _leaves(centres, rng.uniform(10, 16, len(light)), rng.uniform(0, np.pi, len(light)))
    for outline, colour in zip(outlines, colours, strict=True):
        draw.polygon(outline, tuple(colour))


def _leaves(centres: FloatArray, sizes: FloatArray, angles: FloatArray) -> list[list[float]]:
    corners = np.outer(sizes * np.exp(1j * angles), _LEAF @ [1, 1j])
    points = np.stack([corners.real, corners.imag], axis=2) + centres[:, None]
    outlines: list[list[float]] = (points.reshape(len(centres), -1) * _OVERSAMPLE).tolist()
    return outlines


def _shaded(lemon: Oval, rng: Generator) -> tuple[Window, FloatArray, FloatArray]:
    """How much of each pixel the lemon covers, and its colour there."""
    window, depth = lemon.depth()
    _, dx, dy = lemon.surroundings()
    from_highlight = np.hypot(dx + 0.25 * lemon.size, dy + 0.35 * lemon.size) / lemon.size
    shade = from_highlight + 0.35 * np.exp(-np.abs(depth) / 1.5) + rng.normal(0, 0.025, depth.shape)
    peel = np.array([(255, 252, 196), (254, 232, 62), (240, 202, 24), (168, 128, 14)])
    colour = np.stack([np.interp(shade, [0, 0.38, 1, 1.8], c) for c in peel.T], axis=2)
    return window, np.clip(depth + 0.5, 0, 1)[..., None], colour
