import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import metricscope as ms
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import read_raster
from metricscope.stress.conditions import KINDS, STRENGTHS
from metricscope.stress.photos import encoded, pictures
from tests.support.command import evaluated, run_command

NAMES = ("001", "b", "tree_mask")
COPIES = len(KINDS) * len(STRENGTHS)


def mask(number):
    """One square more than its number."""
    pixels = np.zeros((48, 64), dtype=bool)
    for place in range(number + 1):
        pixels[10:22, 6 + 18 * place : 18 + 18 * place] = True
    return pixels


def photo(number):
    return np.dstack([40 + 170 * mask(number).astype(np.uint8)] * 3)


@pytest.fixture
def folder(tmp_path):
    for part in ("photos", "masks"):
        (tmp_path / part).mkdir()
    for number, name in enumerate(NAMES):
        Image.fromarray(photo(number)).save(tmp_path / "photos" / f"{name}.png")
        Image.fromarray(mask(number)).save(tmp_path / "masks" / f"{name}.png")
    return tmp_path


def perturb(folder, truth, *flags, out="out"):
    words = ("--images", folder / "photos", "--truth", folder / truth, "--out", folder / out)
    return run_command("perturb", *words, *flags)


def loading(folder):
    out = folder / "out"
    return "--truth", out / "truth", "--images", out / "images", "--meta", out / "meta.csv"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    "pixels",
    [
        photo(2),
        photo(2)[..., 0],
        np.dstack([photo(2), np.full((48, 64), 200, np.uint8)]),
        photo(2)[..., 0].astype(np.uint16) * 12,
        photo(2)[..., 0].astype(np.float32) / 100,
    ],
    ids=["colour", "grey", "alpha", "16 bits", "floats"],
)
def test_each_strength_is_worse_and_keeps_the_photos_form(pixels):
    suffix, content = encoded(pixels)
    errors = {kind: [0.0] for kind in KINDS}
    for copy, made in pictures("a", InputFile(f"a{suffix}", content), 0):
        assert (made.shape, made.dtype) == (pixels.shape, pixels.dtype)
        assert np.array_equal(read_raster(InputFile("copy", encoded(made)[1])).values, made)
        assert np.array_equal(np.atleast_3d(made)[..., 3:], np.atleast_3d(pixels)[..., 3:])
        errors[copy.kind].append(np.abs(made.astype(float) - pixels).mean())
    for kind, each in errors.items():
        assert (np.diff(each[1:]) > 0).all(), kind


def test_the_copies_depend_on_the_seed_and_not_on_the_other_photos(folder):
    assert perturb(folder, "masks").code == 0
    (folder / "photos" / "001.png").unlink()
    perturb(folder, "masks", out="fewer")
    perturb(folder, "masks", "--seed", 1, out="other")
    first, fewer, other = (contents(folder / name / "images") for name in ("out", "fewer", "other"))
    assert len(fewer) == 2 * COPIES
    assert fewer.items() <= first.items()
    changed = {path.stem.split("__")[1][:-2] for path in fewer if fewer[path] != other[path]}
    assert changed == {"noise", "fog", "occlusion"}


def test_the_result_loads_grouped_by_source_and_equals_the_one_step(folder):
    def model(pixels):
        return pixels[..., 0] > 128

    perturb(folder, "masks")
    (folder / "model").mkdir()
    for path in (folder / "out" / "images").iterdir():
        Image.fromarray(model(np.asarray(Image.open(path)))).save(folder / "model" / path.name)
    document = evaluated(*loading(folder), "--pred", folder / "model")
    assert (document["items"], document["read_as"]["group"]) == (3 * COPIES, "source")
    figures = document["models"]["model"]["labels"]["foreground"]
    assert figures["objects"]["true"] == 6 * COPIES

    data = ms.perturb(folder / "masks", model, images=folder / "photos")
    assert ms.evaluate(data).to_dict()["models"] == document["models"]
    assert np.bincount(data.study.groups()).tolist() == [COPIES] * 3


def boxes(number):
    return [[6 + 18 * place, 10, 12, 12] for place in range(number + 1)]


def coco():
    images = [
        {"id": 7 + n, "file_name": f"{name}.jpg", "width": 64, "height": 48}
        for n, name in enumerate(NAMES)
    ]
    found = [(7 + n, box) for n in range(3) for box in boxes(n)]
    objects = [
        {"id": n, "image_id": at, "category_id": 1, "bbox": box}
        for n, (at, box) in enumerate(found)
    ]
    return {"images": images, "annotations": objects, "categories": [{"id": 1, "name": "tile"}]}


def test_each_copy_has_its_photos_boxes():
    def model(_):
        return [{"category_id": 1, "bbox": boxes(0)[0], "score": 0.9}]

    data = ms.perturb(coco(), model, images={name: photo(n) for n, name in enumerate(NAMES)})
    figures = ms.evaluate(data).to_dict()["models"]["model"]["labels"]["tile"]
    assert (figures["tp"], figures["fp"], figures["fn"]) == (3 * COPIES, 0, 3 * COPIES)


def test_yolo_files_come_with_their_names(folder):
    (folder / "labels").mkdir()
    (folder / "data.yaml").write_text("names: [tile]")
    for name in NAMES[:2]:
        (folder / "labels" / f"{name}.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    assert "tree_mask" in perturb(folder, "labels").out
    written = sorted(path.name for path in (folder / "out" / "truth").iterdir())
    assert (len(written), written[-1]) == (2 * COPIES + 1, "data.yaml")


def test_a_table_has_a_row_for_each_copy(folder):
    pd.DataFrame({"file": [f"{n}.png" for n in NAMES], "label": list("xyx")}).to_csv(
        folder / "labels.csv", index=False
    )
    perturb(folder, "labels.csv")
    rows, meta = (
        pd.read_csv(folder / "out" / name, dtype=str) for name in ("truth/truth.csv", "meta.csv")
    )
    joined = rows.merge(meta, left_on="file", right_on="image")
    assert joined.groupby("source")["label"].agg("".join).to_dict() == {
        name: label * COPIES for name, label in zip(NAMES, "xyx", strict=True)
    }


def test_a_classifier_runs_in_one_step():
    photos = [photo(number) for number in (0, 2, 0)]
    data = ms.perturb([0, 1, 0], lambda pixels: (pixels > 128).mean(), images=photos)
    figures = ms.evaluate(data, threshold=0).to_frame().iloc[0]
    assert (figures["tp"], figures["fp"]) == (COPIES, 2 * COPIES)
    assert data.study.group_column == "source"


def test_nothing_is_overwritten_or_left_by_halves(folder):
    assert "new or empty" in perturb(folder, "masks", out="masks").err
    (folder / "photos" / "b.png").write_bytes(b"\x89PNG broken")
    assert "b.png" in perturb(folder, "masks").err
    (folder / "other.json").write_text(json.dumps({**coco(), "images": []}))
    assert "names none of the photos" in perturb(folder, "other.json").err
    assert sorted(path.name for path in folder.iterdir()) == ["masks", "other.json", "photos"]


def test_a_project_gives_its_photos_and_truth(folder, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(folder / "home"))
    files = ("--truth", folder / "masks", "--pred", folder / "masks", "--images", folder / "photos")
    assert run_command("project", "create", "tiles", *files).code == 0
    assert run_command("perturb", "--project", "tiles", "--out", folder / "kept").code == 0
    perturb(folder, "masks")
    assert contents(folder / "kept") == contents(folder / "out")
    assert "--images: is missing" in run_command("perturb", "--out", folder / "none").err
