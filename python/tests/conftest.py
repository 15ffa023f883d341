"""These test the installed wheel. `MARSILEA_BACKEND` picks the device; the default is the cpu."""

import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

os.environ.setdefault("MARSILEA_BACKEND", "cpu")
os.environ["MPLBACKEND"] = "agg"
# A shell's background job ignores Ctrl-C, and the tests that send it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs one of the environment's commands, and checks its exit status."""

    def run(name, *arguments, status=0):
        program = Path(sysconfig.get_path("scripts")) / name
        ran = subprocess.run(
            [program, *map(str, arguments)], capture_output=True, text=True, check=False
        )
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran

    return run


@pytest.fixture
def script():
    """Runs some Python in a process of its own, and gives what it printed."""

    def run(text):
        Path("script.py").write_text(text)
        ran = subprocess.run(
            [sys.executable, "script.py"], capture_output=True, text=True, check=False, timeout=300
        )
        assert ran.returncode == 0, ran.stderr
        return ran

    return run


@pytest.fixture
def bed():
    """Rough ground that no turn or mirror leaves the same, as [y, x] from the south-west."""
    y, x = np.mgrid[:20, :30]
    noise = np.random.default_rng(7).integers(0, 3, x.shape)
    return (60 - x + abs(y - 7) + noise).astype(np.float64)


@pytest.fixture
def flood(bed):
    return {
        "end_time": 120,
        "grid": {"cell_size": 10.0},
        "terrain": {"bed": bed, "manning": 0.03},
        "boundary": {"all": "outfall"},
        "rain": {"mm_per_hour": 90},
        "inflow": [{"at": [25, 75], "discharge": 4.0}],
        "gauge": [{"name": "pond", "at": [65, 75]}],
        "section": [{"name": "weir", "from": [100, 0], "to": [100, 200]}],
        "output": {"every": 50, "gauge_every": 10},
    }


@pytest.fixture
def study(bed):
    """The name of a scenario whose DEM is a GeoTIFF with a rim of nodata."""
    import rasterio

    heights = bed[::-1].astype(np.float32)
    heights[:2, :9] = -9999
    place = rasterio.Affine(10, 0, 400_000.1, 0, -10, 3_800_200.3)
    shape = {"width": 30, "height": 20, "count": 1, "dtype": "float32", "nodata": -9999}
    with rasterio.open("dem.tif", "w", crs="EPSG:32611", transform=place, **shape) as file:
        file.write(heights, 1)
    Path("study.toml").write_text("""
        start = 2024-02-04T14:00:00+01:00
        end_time = 120
        terrain = { bed = "dem.tif", manning = 0.03 }
        boundary.all = "outfall"
        rain.mm_per_hour = 90
        inflow = [{ at = [400025, 3800075], discharge = 4.0 }]
        gauge = [{ name = "=<b>pond</b>, \\"low\\"", at = [400065, 3800075] }]
        section = [{ name = "weir", from = [400100, 3800001], to = [400100, 3800200] }]
        output = { every = 50, gauge_every = 10 }
    """)
    return "study.toml"
