import numpy as np
import pytest

import marsilea


def beach(cells, side, origin):
    x = origin[0] + side * (np.arange(cells[0]) + 0.5)
    heights = np.tile(np.maximum(0.03 * (x - 2400), -40), (cells[1], 1))
    return marsilea.raster(heights, cell_size=side, origin=origin, first_row="south")


def coast():
    hump = {"circle": {"centre": [700, 900], "radius": 400}, "level": 1.5}
    return {
        "end_time": 150,
        "terrain": {"bed": beach((30, 20), 100, (0, 0)), "manning": 0.025},
        "initial": {"sea": {}, "region": [hump]},
        "boundary": {"all": "open"},
        "gauge": [{"name": "sea", "at": [500, 500]}, {"name": "quay", "at": [2250, 1010]}],
        "nest": [{"name": "harbour", "bed": beach((40, 30), 20, (1900, 700))}],
    }


def test_a_nest_is_a_result_of_its_own_with_or_without_files():
    in_memory, on_disk = (marsilea.water.run(coast(), out=out) for out in (None, "out"))
    for result in (in_memory, on_disk):
        harbour = result.nests["harbour"]
        assert harbour.maps.max_level.shape == (30, 40)
        assert harbour.maps.max_level.sel(x=2250, y=1010) == pytest.approx(
            result.summary["gauges"]["quay"]["peak_level"], rel=1e-5
        )
        assert list(harbour.gauges) == ["quay"]
        assert "harbour" in repr(result) and "max_depth" in repr(harbour)
    speeds = [it.nests["harbour"].maps.max_speed.values for it in (in_memory, on_disk)]
    np.testing.assert_array_equal(*speeds)


def test_a_simulation_reads_a_nest_and_refuses_an_edit():
    with marsilea.water.Simulation(coast()) as simulation:
        simulation.advance_to(100)
        assert simulation.nests == ("harbour",)
        level = simulation.nest_field("harbour", "level").sel(x=2250, y=1010)
        assert level == pytest.approx(simulation.gauges.quay.iloc[-1], abs=1e-5)
        with pytest.raises(marsilea.InputError, match="no nest `port`"):
            simulation.nest_field("port", "level")
        with pytest.raises(marsilea.InputError, match="with nests cannot be edited"):
            simulation.write("depth", 1.0)
