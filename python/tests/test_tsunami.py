import numpy as np
import pandas as pd
import pytest

import marsilea

CHILE = {"lon": -72.668, "lat": -35.826, "depth_km": 35, "length_km": 450, "width_km": 100}
CHILE |= {"strike": 16, "dip": 14, "rake": 104, "slip": 15}


@pytest.mark.parametrize("out", [None, "out"])
def test_a_frame_of_faults_and_its_displacement_make_the_same_wave(out):
    heights = np.tile(np.interp(np.arange(50), [30, 36, 37, 45], [-4000, -30, 1, 9]), (50, 1))
    bed = marsilea.raster(
        heights, cell_size=0.2, origin=(-79, -41.1), crs="EPSG:4326", first_row="south"
    )
    sea = {"sea": {"connected_to": np.array([-77.0, -36.0])}}
    ocean = {
        "end_time": 900,
        "terrain": {"bed": bed, "manning": 0.025},
        "boundary": {"all": "open"},
    }
    fault = {"file": pd.DataFrame([CHILE]), "reference": "top"}
    result = marsilea.water.run(ocean | {"initial": sea, "fault": [fault]}, out=out)
    uplift = result.maps.displacement
    assert result.summary["moment_magnitude"] == pytest.approx(8.888, abs=1e-3)
    assert uplift.sel(x=-72.5, y=-36, method="nearest") == pytest.approx(4.545, abs=0.01)
    assert result.plot("wave_height").images[-1].norm.vmax > 1

    again = marsilea.water.run(ocean | {"initial": sea | {"displacement": uplift}})
    assert abs(again.maps.wave_height - result.maps.wave_height).max() < 1e-3

    timed = {"file": pd.DataFrame([CHILE | {"start": 60, "rise": 120}]), "reference": "top"}
    gauge = [{"name": "buoy", "at": [-74.5, -36.0]}]
    later = marsilea.water.run(
        ocean | {"initial": sea, "fault": [timed], "gauge": gauge}, out=out and "later"
    )
    moved = later.fields.bed.isel(time=-1) - later.fields.bed.isel(time=0)
    assert abs(moved - uplift).max() < 1e-3
    assert list(later.gauge_velocities) == ["buoy_x", "buoy_y"]
    assert later.gauge_velocities.buoy_x.loc[:60].abs().max() < 1e-6
    assert later.gauge_velocities.buoy_x.min() < -0.02
    assert later.plot("wave_height").images[-1].norm.vmax > 1
