"""A synthetic view through a windscreen: its class map, and a picture of it in any visibility."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 256, 144
CLASSES = ("sky", "road", "verge", "car", "truck")
SKY, ROAD, VERGE, CAR, TRUCK = range(len(CLASSES))
_PAINTS = ((178, 44, 44), (44, 82, 156), (222, 190, 70), (48, 52, 58), (206, 210, 214))
_FOG = np.array([224, 227, 230], dtype=np.float32)
# Something `nearness` of the way down the road is _NEAREST / nearness metres off.
_NEAREST = 9.0
_SHARPER = 2  # Pictures are drawn this much larger, then shrunk, for smooth edges.

Colour = tuple[int, int, int]
Points = list[tuple[float, float]]


@dataclass(frozen=True)
class Vehicle:
    """`lane` runs from -1 at the road's left edge to 1 at its right."""

    kind: int
    lane: float
    nearness: float
    paint: Colour


@dataclass(frozen=True)
class Scene:
    horizon: float
    vanishing: float
    skyline: Points
    trees: tuple[tuple[float, float], ...]
    vehicles: tuple[Vehicle, ...]

    def place(self, lane: float, nearness: float) -> tuple[float, float]:
        x = self.vanishing + nearness * (WIDTH * (0.5 + 0.62 * lane) - self.vanishing)
        return x, self.horizon + nearness * (HEIGHT - self.horizon)


def random_scene(rng: Generator) -> Scene:
    horizon, (first, second) = rng.uniform(62, 72), rng.uniform(0, 2 * np.pi, 2)
    xs = np.linspace(0, WIDTH, 33)
    hills = horizon - 9 - 5 * np.sin(xs / 45 + first) - 3 * np.sin(xs / 19 + second)
    lanes = rng.permutation([-0.62, 0, 0.62])
    vehicles = [Vehicle(TRUCK, lanes[0], rng.uniform(0.36, 0.5), (226, 222, 208))]
    for lane in lanes[1 : rng.integers(2, 4)]:
        paint = _PAINTS[rng.integers(len(_PAINTS))]
        vehicles.append(Vehicle(CAR, lane, rng.uniform(0.5, 0.78), paint))
    trees = [(rng.choice([-1, 1]) * rng.uniform(1.5, 3), n) for n in np.linspace(0.1, 0.42, 7)]
    return Scene(
        horizon,
        rng.uniform(0.42, 0.58) * WIDTH,
        list(zip(xs, hills, strict=True)),
        tuple(trees),
        tuple(sorted(vehicles, key=lambda vehicle: vehicle.nearness)),
    )


class _Canvas:
    """Paints a class map and, unless only that is wanted, a picture with each pixel's nearness."""

    def __init__(self, with_picture: bool) -> None:
        self.classes = Image.new("L", (WIDTH, HEIGHT), SKY)
        size = (WIDTH * _SHARPER, HEIGHT * _SHARPER) if with_picture else (1, 1)
        self.picture = Image.new("RGB", size, (140, 186, 232))
        self.nearness = Image.new("F", (WIDTH, HEIGHT), 0)
        self._pens = [ImageDraw.Draw(each) for each in (self.classes, self.picture, self.nearness)]

    def shape(self, points: Points, kind: int, colour: Colour, nearness: float = 0) -> None:
        self._pens[0].polygon(points, fill=kind)
        self._pens[2].polygon(points, fill=nearness)
        self.detail(points, colour)

    def detail(self, points: Points, colour: Colour) -> None:
        self._pens[1].polygon(
            [((x + 0.5) * _SHARPER, (y + 0.5) * _SHARPER) for x, y in points], colour
        )


def class_map(scene: Scene) -> NDArray[np.uint8]:
    return np.array(_painted(scene, with_picture=False).classes)


def picture(scene: Scene, visibility: float) -> Image.Image:
    """Fog follows Koschmieder's law: 5% of a thing's contrast is left at `visibility` metres."""
    canvas = _painted(scene, with_picture=True)
    ground = (np.arange(HEIGHT, dtype=np.float32)[:, None] - scene.horizon) / (
        HEIGHT - scene.horizon
    )
    standing = np.asarray(canvas.nearness)
    nearness = np.where(standing > 0, standing, np.maximum(ground, 0.022 + 0.012 * ground))
    clear = np.exp(-3 * _NEAREST / (nearness * visibility), dtype=np.float32)[..., None]
    colours = np.asarray(canvas.picture.reduce(_SHARPER), dtype=np.float32)
    return Image.fromarray((_FOG + clear * (colours - _FOG)).astype(np.uint8))


def _painted(scene: Scene, with_picture: bool) -> _Canvas:
    canvas, place = _Canvas(with_picture), scene.place
    canvas.shape([*scene.skyline, (WIDTH, HEIGHT), (0, HEIGHT)], VERGE, (58, 104, 66))
    canvas.detail(_box(0, scene.horizon, WIDTH, HEIGHT), (104, 150, 70))
    canvas.shape([place(0, 0), place(1, 1), place(-1, 1)], ROAD, (84, 86, 92))
    marks = [(lane, 0.0, 1.0) for lane in (-0.94, 0.94)]
    marks += [(lane, 1 / (at + 0.5), 1 / at) for lane in (-0.31, 0.31) for at in range(1, 9)]
    for lane, far, near in marks:
        corners = [(-1, far), (1, far), (1, near), (-1, near)]
        canvas.detail([place(lane + 0.012 * side, n) for side, n in corners], (232, 232, 224))
    for lane, nearness in scene.trees:
        (x, y), size = place(lane, nearness), 110 * nearness
        trunk = _box(x - size / 22, y - size / 3, x + size / 22, y)
        canvas.shape(trunk, VERGE, (84, 62, 42), nearness)
        turn = np.linspace(0, 2 * np.pi, 14)
        crown = zip(
            x + 0.3 * size * np.cos(turn), y - size * (0.66 + 0.4 * np.sin(turn)), strict=True
        )
        canvas.shape(list(crown), VERGE, (40, int(84 + 60 * nearness), 48), nearness)
    for vehicle in scene.vehicles:
        _paint_vehicle(canvas, vehicle, *place(vehicle.lane, vehicle.nearness))
    return canvas


def _paint_vehicle(canvas: _Canvas, vehicle: Vehicle, x: float, y: float) -> None:
    """From behind. Parts are given in vehicle widths, from the middle of its wheels."""
    size = vehicle.nearness * (84 if vehicle.kind == TRUCK else 62)

    def placed(points: Points) -> Points:
        return [(x + size * across, y - size * up) for across, up in points]

    def part(points: Points, colour: Colour) -> None:
        canvas.shape(placed(points), vehicle.kind, colour, vehicle.nearness)

    for side in (-1, 1):
        part(_box(0.26 * side, 0, 0.46 * side, 0.2), (22, 22, 24))
    if vehicle.kind == TRUCK:
        part(_box(-0.48, 0.12, 0.48, 0.3), (52, 52, 56))
        part(_box(-0.5, 0.28, 0.5, 1.36), vehicle.paint)
        canvas.detail(placed(_box(-0.5, 0.5, 0.5, 0.66)), (206, 96, 40))
        canvas.detail(placed(_box(-0.008, 0.3, 0.008, 1.34)), (130, 128, 120))
    else:
        side_view = [(0.5, 0.1), (0.5, 0.42), (0.44, 0.48), (0.34, 0.76)]
        part(side_view + [(-across, up) for across, up in reversed(side_view)], vehicle.paint)
        canvas.detail(placed([(-0.36, 0.5), (0.36, 0.5), (0.29, 0.7), (-0.29, 0.7)]), (46, 62, 76))
        canvas.detail(placed(_box(-0.12, 0.2, 0.12, 0.27)), (236, 214, 96))
    low = 0.17 if vehicle.kind == TRUCK else 0.32
    for side in (-1, 1):
        canvas.detail(placed(_box(0.3 * side, low, 0.46 * side, low + 0.07)), (236, 58, 44))


def _box(left: float, top: float, right: float, bottom: float) -> Points:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
