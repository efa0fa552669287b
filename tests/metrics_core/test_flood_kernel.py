"""When the compiled code is loaded, and where it is kept. Each test needs a fresh process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import metrics_core

SWEEP = "import metrics_core as m; assert m.object_sweep([[1, 0]], [[0.9, 0.1]]).at(0.5).found == 1"


def run(code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_only_the_object_sweep_imports_numba():
    others = "import metrics_core as m; m.pixel_sweep([1], [0.5]); m.pr_curve([1], [0.5])"
    report = "print('numba' in sys.modules)"
    assert run(f"import sys; {others}; {report}; {SWEEP}; {report}").split() == ["False", "True"]


def test_a_second_process_compiles_nothing():
    metrics_core.object_sweep([[1]], [[0.5]])
    misses = "from metrics_core.flood_kernel import pour; print(len(pour.stats.cache_misses))"
    assert run(f"{SWEEP}; {misses}").strip() == "0"


def test_it_works_where_no_folder_can_be_written(tmp_path):
    # Files stand where the folders would go, which stops even a user whom permissions do not.
    package, home = tmp_path / "metrics_core", tmp_path / "home"
    source = Path(metrics_core.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__pycache__").touch()
    home.touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(home))
    where = "from metrics_core.flood_kernel import pour; print(m.__file__, pour.stats.cache_path)"
    output = run(f"{SWEEP}; {where}", cwd=tmp_path, env=os.environ | blocked)
    assert output.strip() == f"{package / '__init__.py'} None"
