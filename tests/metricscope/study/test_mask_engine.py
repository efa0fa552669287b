"""One pass, the disk cache and a Dask cluster."""

import socket
import threading
from dataclasses import replace

import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.progress import watched_by
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.sources import collect
from metricscope.study.masks import workers
from tests.support.mask_files import encoded, noted, patches, pixels_at, study_of

PAIRS = 60


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "sweeps"


@pytest.fixture
def inputs(tmp_path, cache):
    for role in ("truth", "m"):
        (tmp_path / role).mkdir()
    for k in range(PAIRS):
        scores = np.random.default_rng(k).random((12, 16), dtype=np.float32)
        (tmp_path / "truth" / f"{k:02}.png").write_bytes(encoded(patches(k, 2)))
        (tmp_path / "m" / f"{k:02}.npy").write_bytes(encoded(scores, ".npy"))
    return Inputs({"m": collect([tmp_path / "m"])}, collect([tmp_path / "truth"]))


@pytest.fixture
def decoded(monkeypatch):
    """The names of the predictions that this process decodes."""
    names, read = [], MaskFile.open

    def counted(mask):
        if mask.file.suffix == ".npy":
            names.append(mask.file.stem)
        return read(mask)

    monkeypatch.setattr(MaskFile, "open", counted)
    return names


def figures(study):
    sweeps = study.image_sweeps("m", "foreground")
    arrays = [*vars(sweeps.pixels).values(), sweeps.objects.tp, sweeps.objects.fp, sweeps.outlined]
    return list(study.ids), study.notes, np.array(arrays).tobytes(), pixels_at(study, 0.12345)


def test_each_file_is_decoded_once_but_for_a_first_look(inputs, decoded):
    load_study(inputs)
    assert len(set(decoded)) == PAIRS
    assert len(decoded) == PAIRS + 12


def test_progress_comes_from_the_calling_thread(inputs):
    calls = []
    with watched_by(lambda *step: calls.append((threading.current_thread(), *step))):
        load_study(inputs)
    assert {call[0] for call in calls} == {threading.current_thread()}
    sweeping = [call[2:] for call in calls if call[1].startswith("Sweeping")]
    assert sweeping == [(done, PAIRS) for done in range(PAIRS + 1)]


def test_a_score_beyond_the_first_look_widens_the_grid(inputs, tmp_path):
    np.save(tmp_path / "m" / "01.npy", np.full((12, 16), 7.5, dtype=np.float32))
    counts = load_study(inputs).sweep("m", "foreground", "pixels").at(7.5)
    assert counts.predicted == 12 * 16


def test_unusable_files_are_reported_and_the_rest_kept(inputs, tmp_path):
    whole = load_study(inputs).item_counts("m", "foreground", Policy(0.5), "pixels").tp
    (tmp_path / "truth" / "00.png").write_bytes(encoded(patches(0, 2))[:60])
    (tmp_path / "m" / "07.npy").unlink()
    np.save(tmp_path / "m" / "08.npy", np.zeros((9, 12, 16)))
    study = load_study(inputs)
    kept = study.item_counts("m", "foreground", Policy(0.5), "pixels").tp
    np.testing.assert_array_equal(kept, np.delete(whole, [0, 7, 8]))
    assert list(study.ids) == [f"{k:02}" for k in range(PAIRS) if k not in (0, 7, 8)]
    assert noted(study, "unusable", "00.png", "07.npy", "08.npy")
    assert noted(study, "00.png", "damaged")


def test_reopening_decodes_only_what_changed(inputs, tmp_path, decoded):
    first = figures(load_study(inputs))
    decoded.clear()
    assert figures(load_study(inputs)) == first
    assert not decoded
    np.save(tmp_path / "m" / "03.npy", np.full((12, 16), 0.9, dtype=np.float32))
    changed = load_study(inputs)
    assert decoded == ["03"]
    assert changed.item_counts("m", "foreground", Policy(0.5), "pixels").predicted[3] == 12 * 16


def test_other_settings_are_not_served_from_the_cache(inputs):
    studies = [load_study(replace(inputs, choices={"connectivity": n})) for n in ("8", "4")]
    eight, four = (study.counts("m", "foreground", Policy(0.5)).predicted for study in studies)
    assert four > eight


def test_another_version_of_the_sweep_is_not_served_from_the_cache(inputs, decoded, monkeypatch):
    load_study(inputs)
    decoded.clear()
    monkeypatch.setattr("metricscope.study.masks.cache.SWEEP_VERSION", 0)
    load_study(inputs)
    assert len(set(decoded)) == PAIRS


def test_an_interrupted_run_resumes(inputs, decoded):
    def interrupt(task, done, total):
        if done == 30:
            raise KeyboardInterrupt

    with watched_by(interrupt), pytest.raises(KeyboardInterrupt):
        load_study(inputs)
    decoded.clear()
    assert len(load_study(inputs).ids) == PAIRS
    assert all(int(name) >= 30 for name in decoded)


def test_damaged_entries_are_ignored(inputs, cache):
    first = figures(load_study(inputs))
    entries = sorted(cache.iterdir())
    other = entries[-1].read_bytes()
    for k, entry in enumerate(entries):
        data = entry.read_bytes()
        flipped = data[:40] + bytes([data[40] ^ 1]) + data[41:]
        entry.write_bytes([b"", data[:-3], flipped, other][k % 4])
    assert figures(load_study(inputs)) == first


def test_the_cache_is_private_bounded_and_can_be_forgotten(inputs, cache, monkeypatch):
    other = study_of([[[0, 1]]], [[[1, 1]]])
    its_entries = set(cache.iterdir())
    load_study(replace(inputs, choices={"connectivity": "4"}))
    study = load_study(inputs)
    figures(study)
    assert not any(path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()])
    study.pixels.forget()
    assert set(cache.iterdir()) == its_entries
    other.pixels.forget()
    monkeypatch.setenv("METRICSCOPE_CACHE_MB", "0.05")
    load_study(inputs)
    assert 0 < sum(path.stat().st_size for path in cache.iterdir()) <= 0.05 * 1024**2


def test_a_cache_that_cannot_be_written_is_done_without(inputs, cache):
    cache.parent.write_text("a file in the folder's place")
    assert len(load_study(inputs).ids) == PAIRS


def test_a_file_changed_after_loading_is_never_mixed_in(inputs, tmp_path):
    study = load_study(inputs)
    np.save(tmp_path / "m" / "03.npy", np.zeros((12, 16), dtype=np.float32))
    with pytest.raises(InputError, match="changed") as counting:
        pixels_at(study, 0.12345)
    with pytest.raises(InputError, match="changed") as drawing:
        study.scene("m", "foreground", 3, np.array([0.5]))
    assert counting.value.file == drawing.value.file == "03.npy"


def local_cluster(tmp_path, **options):
    from distributed import LocalCluster

    return LocalCluster(
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
        threads_per_worker=1,
        **options,
    )


def test_a_cluster_that_loses_a_worker_gives_identical_results(
    inputs, tmp_path, monkeypatch, decoded
):
    import psutil

    monkeypatch.setenv("METRICSCOPE_CACHE_MB", "0")
    expected = figures(load_study(inputs))
    decoded.clear()
    with local_cluster(tmp_path, n_workers=2, processes=True) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)

        def kill_a_worker(task, done, total):
            if task.startswith("Sweeping") and done == 5:
                victim.kill()

        # The workers started in another folder, so they cannot open these relative paths.
        monkeypatch.chdir(tmp_path)
        truth, model = (
            tuple(replace(each, location=each.location.relative_to(tmp_path)) for each in files)
            for files in (inputs.truth, inputs.predictions["m"])
        )
        with watched_by(kill_a_worker):
            study = load_study(Inputs({"m": model}, truth), cluster.scheduler_address)
        assert figures(study) == expected
        assert not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE
    assert not decoded


def test_a_cluster_without_workers_is_an_input_error(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 1.5)
    with (
        local_cluster(tmp_path, n_workers=0) as cluster,
        pytest.raises(workers.ClusterError, match="no workers"),
    ):
        load_study(inputs, scheduler=cluster.scheduler_address)


def test_a_silent_scheduler_stops_a_load_but_not_a_loaded_study(inputs, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 1.0)
    monkeypatch.setenv("METRICSCOPE_CACHE_MB", "0")
    study = load_study(inputs)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(workers.ClusterError, match=address):
            load_study(inputs, scheduler=address)
        outlived = replace(study, pixels=replace(study.pixels, scheduler=address))
        assert pixels_at(outlived, 0.12345) == pixels_at(study, 0.12345)
