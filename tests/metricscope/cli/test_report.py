import pytest

from metricscope.cli import main


@pytest.mark.parametrize(
    "inputs",
    [
        {"truth": "ecg/truth.csv", "pred": "ecg/model_1.npy", "meta": "ecg/attributes.csv"},
        {"truth": "voc100/truth_coco.json", "pred": "voc100/detections_coco.json"},
    ],
)
def test_real_data_gives_a_report(data, tmp_path, inputs):
    flags = [f"--{flag}={data / path}" for flag, path in inputs.items()]
    assert main(["report", *flags, "--include-examples", "--out", str(tmp_path / "r.html")]) == 0
    assert "out of 100" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_missing_folder_is_refused_before_the_work(tmp_path, capsys):
    assert main(["report", "--pred", "absent.csv", "--out", str(tmp_path / "no" / "r.html")]) == 2
    complaint = capsys.readouterr().err
    assert "r.html" in complaint
    assert "absent.csv" not in complaint
