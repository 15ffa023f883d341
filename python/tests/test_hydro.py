import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import marsilea
from marsilea.hydro import Simulation

DECK = """*clover
state 1 density=1 energy=1
state 2 density=2 energy=3 geometry=rectangle xmin=1 xmax=2 ymin=0 ymax=1
x_cells=20 y_cells=10 xmin=1 xmax=5 ymin=0 ymax=2 end_step=30
*endclover"""


@pytest.mark.parametrize("options", [{}, {"arithmetic": "exact", "walls": "ideal", "slabs": 2}])
def test_a_deck_gives_the_command_lines_bits(command, options):
    Path("clover.in").write_text(DECK)
    flags = [f"--{name}={value}" for name, value in options.items()]
    printed = json.loads(command("marsilea", "hydro", "--json", "--fields=gas.nc", *flags).stdout)
    result = marsilea.hydro.run("clover.in", **options)
    assert result.summary["provenance"]["host"] == printed.pop("provenance")["host"]
    assert all(result.summary[key] == it for key, it in printed.items() if "seconds" not in key)
    with xr.open_dataset("gas.nc") as frames:
        assert np.array_equal(result.fields.density, frames.density[-1])
        assert np.allclose(result.fields.x, frames.x)
    assert result.fields.velocity_x.x_node[[0, -1]].values.tolist() == pytest.approx([1, 5])


def test_the_default_deck_passes_its_test_and_writes_nothing():
    result = marsilea.hydro.run("default")
    assert result.summary["test"]["passed"]
    assert "passed" in pickle.loads(pickle.dumps(result))._repr_html_()
    assert not list(Path().iterdir())


def test_gas_is_written_saved_and_resumed():
    gas = Simulation(DECK)
    gas.write("density", np.full((10, 20), 3))
    gas.write("velocity_y", 0.25, at=(5, 20))
    assert gas.totals["mass"] == pytest.approx(24)
    assert gas.read("velocity_y").shape == (11, 21)
    gas.advance(10)
    gas.save("gas.checkpoint")
    with Simulation(DECK, resume="gas.checkpoint") as resumed:
        for each in (gas, resumed):
            each.advance(100)
        result = resumed.finish()
    assert gas.step == 30
    assert np.array_equal(gas.read("energy"), result.fields.energy)


def test_a_bad_deck_gets_its_line():
    with pytest.raises(marsilea.InputError, match="deck:4: .*x_cels"):
        Simulation(DECK.replace("x_cells", "x_cels"))


def test_a_field_that_cannot_be_drawn_is_named():
    with pytest.raises(marsilea.InputError, match="no field `pressure`; there are density"):
        marsilea.hydro.run("sod", stop_after=1).plot("pressure")


def test_gas_starts_from_arrays_and_functions():
    deck = DECK.replace("end_step=30", "gamma=2 exact_end\nprobe x=2 y=1")
    density = np.linspace(1, 2, 200).reshape(10, 20)
    initial = {"density": density, "pressure": 3, "tracer": lambda x, y: x + y}
    gas = Simulation(deck, initial, probes="probes.csv")
    assert np.allclose(gas.read("energy"), 3 / density)
    assert gas.read("tracer")[0, 0] == pytest.approx(1.2)
    gas.advance_to(0.25)
    assert gas.time == 0.25
    assert abs(gas.finish().summary["energy_drift"]) < 1e-12
    assert len(Path("probes.csv").read_text().splitlines()) == gas.step + 2
    with pytest.raises(marsilea.InputError, match=r"must have \(11, 21\)"):
        Simulation(deck, {"velocity_x": density})
