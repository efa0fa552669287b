"""However a table was saved, it reads the same; if it is damaged, the error is ours."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables import read_table
from tests.support.tables import as_files, noted, read, refusal, scores_of, truth_of


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def csv_writer(encoding="utf-8", **options):
    return lambda frame: frame.to_csv(index=False, **options).encode(encoding)


def json_lines(frame):
    import json

    return "\n".join(map(json.dumps, frame.to_dict("records"))).encode()


WRITERS = {
    "plain.csv": csv_writer(),
    "excel.csv": csv_writer("utf-8-sig", sep=";", decimal=",", lineterminator="\r\n"),
    "quoted.csv": csv_writer(quoting=1),
    "unicode.txt": csv_writer("utf-16", sep="\t"),
    "bars.tsv": csv_writer(sep="|"),
    "rows.jsonl": json_lines,
    "columns.parquet": lambda frame: frame.to_parquet(),
    "book.xlsx": lambda frame: saved(lambda to: frame.to_excel(to, index=False, startrow=2)),
    "arrays.npz": lambda frame: saved(
        lambda to: np.savez(to, **{name: np.array(frame[name].tolist()) for name in frame})
    ),
}
ROW = st.tuples(
    st.text('ab é,;"|\n反', min_size=1, max_size=8).map(lambda text: f"a{text}z"),
    st.integers(0, 1),
    st.integers(0, 1),
    st.floats(0, 1),
    st.floats(-1e6, 1e6),
)


def frame_of(rows):
    frame = pd.DataFrame(rows, columns=["text", "A", "B", "A_score", "B_score"])
    frame.insert(0, "id", [f"{number:03}" for number in range(len(frame))])
    return frame


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(rows=st.lists(ROW, min_size=1, max_size=8))
def test_round_trip(name, rows):
    frame = frame_of(rows)
    if name == "book.xlsx":  # The writer keeps only 16 digits.
        frame = frame.round(6)
    study = read(InputFile(name, WRITERS[name](frame)))
    assert study.ids.tolist() == frame["id"].tolist()
    assert truth_of(study) == {label: frame[label].tolist() for label in "AB"}
    assert scores_of(study) == {"m": {label: frame[f"{label}_score"].tolist() for label in "AB"}}
    assert study.meta["text"].tolist() == frame["text"].tolist()


@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", "<f8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_keep_their_precision(dtype, order):
    scores = np.array([[0.7, 0.1], [0.3, 0.7], [0.2, 0.9]], dtype=dtype, order=order)
    study = read(scores, "A,B / 1,0 / 0,1 / 0,1")
    assert study.scores["m"]["B"].dtype == scores.dtype.newbyteorder("=")
    assert study.scores["m"]["B"].tolist() == scores[:, 1].tolist()
    assert study.counts("m", "B", Policy(0.7)).tp == 2


def test_float32_survives_a_join_with_gaps():
    frame = pd.DataFrame({"id": [3, 1], "score": np.float32([0.7, 0.1])})
    study = read(InputFile("m.parquet", frame.to_parquet()), "id,label / 1,0 / 2,1 / 3,1")
    assert study.scores["m"]["positive"].dtype == np.float32
    assert study.counts("m", "positive", Policy(0.7)).tp == 1


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=20))
def test_text_becomes_the_nearest_double(millionths):
    expected = [float(f"{n}e-6") for n in millionths]
    for cells in (
        [f"{n // 10**6}.{n % 10**6:06}" for n in millionths],
        [f"{n // 10**6},{n % 10**6:06}" for n in millionths],
        [f"{n // 10**4}.{n % 10**4:04}%" for n in millionths],
        [f"{n // 10**4},{n % 10**4:04} %" for n in millionths],
    ):
        study = read(" / ".join(["label;score", *(f"1;{cell}" for cell in cells)]))
        assert scores_of(study)["m"]["positive"] == expected


CLEAN = 'id,text,label,score\n007,"Grüß dich, du",1,0.9\n008,bye now,0,0.25\n009,more,0,0.3\n'
MESSES = {
    "old mac": CLEAN.replace("\n", "\r"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "title": "Model report,,,\n,,,\n" + CLEAN,
    "bare title": "Scores\n\n" + CLEAN,
    "details": "# Exported: 2024-01-01\nRows:,3\n" + CLEAN,
    "groups": "Details,,Values,\n" + CLEAN,
    "units": CLEAN.replace("score\n", "score\n,,-,%\n"),
    "one unit": CLEAN.replace("score\n", "score\n,,,%\n"),
    "blank rows": CLEAN.replace("\n008", "\n\n   \n,,,\n008") + ",,,\n\n",
    "spaces": CLEAN.replace(",", ", ").replace(",  du", ", du").replace("\n", " \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "stated separator": "sep=,\n" + CLEAN,
    "total": CLEAN + "Total,,1,1.45\n",
    "repeated header": CLEAN.replace("\n009", "\nid,text,label,score\n009"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width": CLEAN.replace("0.25", "\uff10.\uff12\uff15"),
}


@pytest.mark.parametrize("mess", MESSES)
def test_messy_text(mess):
    study = read(MESSES[mess])
    assert study.ids.tolist() == ["007", "008", "009"]
    assert truth_of(study) == {"positive": [1, 0, 0]}
    assert scores_of(study) == {"m": {"positive": [0.9, 0.25, 0.3]}}
    assert study.meta.to_dict("list") == {"text": ["Grüß dich, du", "bye now", "more"]}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Пожалуйста, заблокируйте мою карту, её украли вчера вечером"),
        ("cp932", "カードを盗まれましたので、すぐに止めてください"),
        ("cp1252", "It’s £5 – déjà payé"),
    ],
)
def test_legacy_encodings(encoding, text):
    study = read(f"text;label;score\n{text};1;0,5\n".encode(encoding))
    assert study.meta["text"].tolist() == [text]
    assert noted(study, encoding)


def test_numpy_savetxt():
    text = saved(lambda to: np.savetxt(to, [[1, 0.9], [0, 0.25]]))
    assert scores_of(read(text)) == {"m": {"positive": [0.9, 0.25]}}


def test_stray_quotation_marks_do_not_swallow_rows():
    study = read('label\tscore\ttext\n1\t0.9\t"Help\n0\t0.2\ta 5" nail\n0\t0.1\tok\n')
    assert study.meta["text"].tolist() == ['"Help', 'a 5" nail', "ok"]


def test_a_number_that_could_be_thousands_is_noted_and_can_be_changed():
    table = 'label,score / 1,"1,234" / 0,"2,500"'
    assert noted(read(table), "1,234", "thousand")
    assert scores_of(read(table, decimal_mark="comma"))["m"]["positive"] == [1.234, 2.5]


def test_json_shapes():
    frame = pd.DataFrame({"label": [1, 0], "score": [0.9, 0.25]})
    for text in (
        frame.to_json(orient="records"),
        frame.to_json(),
        '{"label": [true, false], "score": [0.9, 0.25]}',
        '{"label": 1, "out": {"score": 0.9}}\n\n{"label": "0", "out": {"score": 0.25}, "n": NaN}',
    ):
        study = read(InputFile("m.json", text.encode()))
        assert (truth_of(study), scores_of(study)["m"]) == (
            {"positive": [1, 0]},
            {"positive": [0.9, 0.25]},
        )


def workbook(**sheets):
    def write(to):
        with pd.ExcelWriter(to) as book:
            for name, columns in sheets.items():
                pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)

    return InputFile("book.xlsx", saved(write))


def test_sheets():
    first, second = ({"label": [1, 0], "score": [high, 0.1]} for high in (0.9, 0.8))
    assert noted(read(workbook(About={"Read me": ["Hello"]}, Data=first)), "sheet Data")
    book = workbook(May=first, June=second)
    assert refusal(book).question.among == ("May", "June")
    assert scores_of(read(book, sheet="June"))["m"]["positive"] == [0.8, 0.1]
    book = workbook(
        Scores={"id": [2, 1], "p": [0.1, 0.9]}, Truth={"id": [1, 2], "y": [True, False]}
    )
    assert scores_of(read(book, book))["m"]["positive"] == [0.9, 0.1]


def test_read_table_keeps_text_and_distinct_names():
    table = read_table(as_files("a,b,b, / 007,NA,2, / 8,,3,")[0], Reading(), "costs")
    assert table.fillna("").to_dict("list") == {
        "a": ["007", "8"],
        "b": ["NA", ""],
        "b (2)": ["2", "3"],
    }


def npy_header(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(lambda to: np.lib.format.write_array_header_1_0(to, header))


@pytest.mark.parametrize(
    ("name", "content", "place", "keyword"),
    [
        ("m.csv", b"", "", "empty"),
        ("m.csv", b"\n \n", "", "empty"),
        ("m.csv", b"id,label,score\na,1,0.9\nb,0", "row 3", "fewer"),
        ("m.csv", b"label,score\n1,0.9\n0,0,2\n1,0.5", "row 3", "3 cells"),
        ("m.csv", b'label,score,text\n1,0.9,"a, b"\n0,0.2,"cut, \n', "row 3", "quotation"),
        ("m.csv", bytes(range(256)) * 4, "", "not a table"),
        ("m.jsonl", b'{"label": 1}\n{"label": ', "line 2", "JSON"),
        ("m.parquet", b"PAR1\x15 and no more", "", "damaged"),
        ("m.xlsx", b"label,score\n", "", "damaged"),
        ("m.pkl", b"anything", "", "pickle"),
        ("m.npy", saved(lambda to: np.save(to, np.array([{}]))), "", "pickled"),
        ("m.npy", saved(lambda to: np.save(to, np.zeros((2, 2, 2)))), "", "(2, 2, 2)"),
        ("m.npy", npy_header((10**6, 5)), "", "cut short"),
        ("m.npy", npy_header((10**10, 5)), "", "limit"),
        ("m.npy", npy_header((5, 10**6)), "", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_files(name, content, place, keyword):
    error = refusal(InputFile(name, content))
    assert (error.file, error.place) == (name, place)
    assert keyword in error.cause


@pytest.mark.parametrize("name", ["plain.csv", "rows.jsonl", "columns.parquet"])
def test_the_limit_on_cells(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 10)
    assert "limit" in str(refusal(InputFile(name, WRITERS[name](SAMPLE))))


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused():
    from openpyxl import Workbook

    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = "label", 1
    assert "16,384 columns" in str(refusal(InputFile("m.xlsx", saved(book.save))))


def test_a_workbook_does_not_resolve_entities(tmp_path):
    (secret := tmp_path / "private.txt").write_text("private")
    declaration = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()

    def rewrite(to):
        original = zipfile.ZipFile(io.BytesIO(WRITERS["book.xlsx"](SAMPLE)))
        with zipfile.ZipFile(to, "w") as copy:
            for name in original.namelist():
                part = original.read(name)
                copy.writestr(
                    name, declaration + part.replace(b"two", b"&e;") if b">two<" in part else part
                )

    assert "damaged" in str(refusal(InputFile("m.xlsx", saved(rewrite))))


SAMPLE = frame_of([("one, 1", 1, 0, 0.9, -2.5), ("two", 0, 1, 0.2, 3.0), ("3", 0, 0, 0.4, 0.0)])


@pytest.mark.parametrize("name", [*WRITERS, "array.npy"])
def test_damage_raises_only_input_errors(name):
    matrix = SAMPLE[["A", "A_score"]].to_numpy()
    whole = WRITERS[name](SAMPLE) if name in WRITERS else saved(lambda to: np.save(to, matrix))
    random, refused = np.random.default_rng(1), 0
    for _ in range(60):
        at, length = random.integers(len(whole)), random.integers(1, 6)
        patch = random.choice([b"", random.bytes(length), whole[at // 2 :][:length]])
        rest = whole[at + length :] if random.random() < 0.8 else b""
        try:
            study = read(InputFile(name, whole[:at] + bytes(patch) + rest))
        except InputError:
            refused += 1
        else:
            assert all(len(marks) == len(study.ids) for marks in study.truth.values())
            study.mean_average_precision(study.models[0])
    assert refused
