import numpy as np
import pandas as pd
import pytest
import xarray as xr

import marsilea

BED = marsilea.raster(
    np.full((8, 20), -4.0), cell_size=0.01, origin=(-80.9, 26.9), crs="EPSG:4326", first_row="south"
)
LAKE = {
    "start": "2024-10-09T00:00:00",
    "end_time": 43200,
    "terrain": {"bed": BED, "manning": 0.03},
    "initial": {"level": 0},
    "boundary": {"all": "wall"},
    "gauge": [{"name": "west", "at": [-80.885, 26.945]}, {"name": "east", "at": [-80.715, 26.945]}],
}
# The metres between those two.
FETCH = 16_880


def era5():
    """A wind of 20 m/s from the west, under a pressure that falls by 10 hPa a degree eastwards."""
    coords = {
        "valid_time": pd.date_range("2024-10-09", periods=14, freq="h"),
        "latitude": ("latitude", np.arange(28, 25.9, -0.25), {"units": "degrees_north"}),
        "longitude": ("longitude", np.arange(278, 281, 0.25), {"units": "degrees_east"}),
    }
    weather = xr.Dataset(coords=coords)
    ones = np.ones(tuple(weather.sizes.values()))
    pressure = 101325 - 1000 * (weather.longitude.values - 279.2)
    for name, values, unit in (
        ("u10", 20, "m s**-1"),
        ("v10", 0, "m s**-1"),
        ("msl", pressure, "Pa"),
    ):
        weather[name] = (tuple(coords), values * ones, {"units": unit})
    return weather


def tilt(weather):
    levels = marsilea.water.run(LAKE | {"weather": weather | {"ramp": 30000}}).gauges.iloc[-1]
    return levels["east"] - levels["west"]


def test_a_dataset_its_arrays_and_a_series_tilt_a_lake_as_they_should():
    weather = era5()
    by_wind = 1.2 * 2.09e-3 * 20**2 * FETCH / (1025 * 9.81 * 4)
    by_pressure = 170 / (1025 * 9.81)
    assert tilt({"grid": weather}) == pytest.approx(by_wind + by_pressure, rel=0.02)
    assert tilt({"wind_x": weather.u10, "wind_y": weather.v10}) == pytest.approx(by_wind, rel=0.02)
    hectopascals = (weather.msl / 100).assign_attrs(units="hPa")
    assert tilt({"pressure": hectopascals}) == pytest.approx(by_pressure, rel=0.05)
    speeds = pd.Series(20.0, weather.valid_time.to_index(), name="speed (m/s)")
    assert tilt({"wind_speed": speeds, "wind_direction": 90}) == pytest.approx(-by_wind, rel=0.02)
    with pytest.raises(marsilea.InputError, match="none has a usual name for `pressure`"):
        tilt({"grid": weather.drop_vars("msl")})
