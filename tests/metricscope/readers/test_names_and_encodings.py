"""One name, however it was encoded or composed."""

import io
import json
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from metrics_core.measures import AP
from metricscope.cli.values import for_label
from metricscope.decide.record import decision_json, read_decision
from metricscope.project.settings import Settings
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.masks.legend import LegendEntry, read_legend

ANIMALS = ["кошка", "собака", "лошадь"]


def apart(text):
    return normalize("NFD", text)


def files(named):
    return tuple(
        InputFile(name, content.encode() if isinstance(content, str) else content)
        for name, content in named.items()
    )


def loaded(pred, truth, names=None, model="m", **choices):
    return load_study(
        Inputs({model: files(pred)}, files(truth), names=files(names or {}), choices=choices)
    )


def mask():
    stream = io.BytesIO()
    Image.fromarray(np.tile(np.uint8([0, 1, 2, 0, 2, 1]), (6, 1))).save(stream, "PNG")
    return stream.getvalue()


def table_labels(names, saved_as, **choices):
    table = "\n".join([f"label,{','.join(names)}", *(f"{name},0.1,0.2,0.7" for name in names)])
    return loaded({"m.csv": table.encode(saved_as)}, {}, **choices).labels


def yolo_labels(names, saved_as, **choices):
    lines = [f"{n} 0.{2 * n + 2} 0.5 0.1 0.1" for n in range(3)]
    truth = {"1.txt": "\n".join(lines), "classes.txt": "\n".join(names).encode(saved_as)}
    return loaded({"1.txt": "\n".join(f"{line} 0.9" for line in lines)}, truth, **choices).labels


def legend_labels(names, saved_as, **choices):
    masks, legend = {"1.png": mask(), "2.png": mask()}, "\n".join(names).encode(saved_as)
    return loaded(masks, masks, {"classes.txt": legend}, **choices).labels


def coco_labels(names, saved_as, **choices):
    boxes = [{"image_id": 1, "category_id": n, "bbox": [9 * n, 0, 5, 5]} for n in range(3)]
    truth = {
        "images": [{"id": 1, "file_name": "a.png", "width": 40, "height": 40}],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
        "annotations": boxes,
    }
    text = json.dumps(truth, ensure_ascii=saved_as == "ascii").encode(saved_as)
    pred = json.dumps([box | {"score": 0.9} for box in boxes])
    return loaded({"m.json": pred}, {"t.json": text}, **choices).labels


READERS = pytest.mark.parametrize("labels", [table_labels, yolo_labels, legend_labels, coco_labels])


@READERS
@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-8-sig"])
def test_every_reader_decodes_alike(labels, encoding):
    assert sorted(labels(ANIMALS, encoding)) == sorted(ANIMALS)


@READERS
def test_the_option_reaches_every_reader_and_spares_utf8(labels):
    names = ["kůň", "zvěř", "pes"]
    for saved_as in ("cp1250", "utf-8"):
        assert sorted(labels(names, saved_as, encoding="cp1250")) == sorted(names)


@READERS
def test_labels_are_composed(labels):
    names = ["café", "thé", "한글"]
    assert sorted(labels(list(map(apart, names)), "utf-8")) == sorted(names)


def test_escapes_in_json_are_composed():
    assert "café" in coco_labels([apart("café"), "b", "c"], "ascii")


@pytest.mark.parametrize("save", ["to_csv", "to_json", "to_parquet"])
def test_ids_columns_and_metadata_agree_across_forms(save):
    truth = "id,Café,région\né1,1,Zürich\né2,0," + apart("Zürich")
    frame = pd.DataFrame({"id": [apart("é2"), apart("é1")], apart("Café"): [0.25, 0.75]})
    pred = {f"m.{save[3:]}": getattr(frame, save)(index=False)}
    study = loaded(pred, {"t.csv": truth}, group=apart("région"))
    assert study.scores["m"]["Café"].tolist() == [0.75, 0.25]
    assert study.meta[study.group_column].tolist() == ["Zürich"] * 2


def test_file_names_pair_across_forms():
    truth = {"été.png": mask(), "über.png": mask()}
    study = loaded({apart(name): content for name, content in truth.items()}, truth)
    assert len(study.ids) == 2
    assert not study.warnings


def test_a_flag_and_a_stored_decision_may_hold_either_form():
    table = "Café,Café_score,Thé,Thé_score,région\n1,0.9,0,0.2,a\n0,0.1,1,0.8,b"
    study, settings = loaded({"m.csv": table}, {}, model=apart("modèle")), Settings()
    assert study.value(AP, "modèle", for_label(float)(apart("Café=1"))[0]) == 1
    settings.update_label("Thé", cost_fn=7)
    stored = apart(decision_json(study, settings, {"group": "région"}).decode())
    decision = read_decision(InputFile("d.json", stored.encode()))
    applied, notes = decision.settings_for(study)
    assert (applied.label("Thé").cost_fn, notes) == (7, [])
    assert decision.choices == {"group": "région"}


@pytest.mark.parametrize(
    "text",
    [
        "id,name,r,g,b\n0.0,sky,0.0,0.0,2.55E+02\n1.0,road,128.0,0.0,0.0",
        "sep=;\nid;name;r;g;b;\n0;sky;0;0;255;\n1;road;128;0;0;\n;;;;;",
        "Classes of 2024,,,,\n,,,,\nid,name,r,g,b\n0,sky,0,0,255\n1,road,128,0,0",
    ],
)
def test_a_legend_with_headings_is_read_as_any_table_is(text):
    entries = read_legend(InputFile("legend.csv", text.encode())).entries
    assert entries == (LegendEntry("sky", 0, 0x0000FF), LegendEntry("road", 1, 0x800000))
