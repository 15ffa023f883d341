"""Follows the tsunami's tutorial as it is written, and checks what it says of the results."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import rasterio

from conftest import ROOT
from test_manual import PORT, blocks, commands, succeed


def test_the_wave_goes_from_the_fault_to_the_harbour(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARSILEA_BACKEND", "cpu")
    runpy.run_path(str(ROOT / "examples" / "tsunami" / "make_inputs.py"))
    Path("port.toml").write_text("\n".join(blocks(PORT, "toml")))
    for command in commands("\n".join(blocks(PORT, "sh"))):
        succeed(*command.words)

    for page in ("setup.html", "port/report.html", "port/harbour/report.html"):
        assert "harbour" in Path(page).read_text()

    port = json.loads(Path("port/summary.json").read_text())
    harbour = port["nests"]["harbour"]
    assert len(port["warnings"]) == 1
    assert port["moment_magnitude"] == pytest.approx(8.04, abs=0.005)
    sides = [nest["cell_size"][0] for nest in port["nests"].values()]
    assert sides == pytest.approx([280, 70, 15], rel=0.01)
    for name, level, minutes in [("buoy", 1.2, 5), ("quay", 7.4, 27)]:
        assert port["gauges"][name]["peak_level"] == pytest.approx(level, abs=0.1)
        assert port["gauges"][name]["peak_time"] / 60 == pytest.approx(minutes, abs=0.5)
    assert harbour["run_up"]["value"] == pytest.approx(9.2, abs=0.1)
    assert port["run_up"] == harbour["run_up"] | {"nest": "harbour"}
    with rasterio.open("port/harbour/inundation.tif") as inundation:
        area = inundation.read(1, masked=True).count() * np.prod(harbour["cell_size"])
    assert area / 1e4 == pytest.approx(78, abs=1)
