"""Other programs read the files that the unit tests hold our NetCDF writer to."""

import numpy as np
import pyproj
import pytest
import rasterio
import xarray as xr

from conftest import DATA

DEPTH = 10 * np.arange(3)[:, None, None] + np.array([[0, 1, 2], [3, 4, np.nan]])


@pytest.mark.parametrize(
    ("name", "engine"),
    [("cdf2.nc", "scipy"), ("cdf2.nc", "netcdf4"), ("cdf5.nc", "netcdf4")],
)
def test_xarray(name: str, engine: str) -> None:
    with xr.open_dataset(DATA / "netcdf" / name, engine=engine) as fields:
        assert fields.attrs == {"title": "=1+1, <x> é", "version": 1}
        assert fields.depth.dims == ("time", "y", "x")
        np.testing.assert_array_equal(fields.depth, DEPTH)
        np.testing.assert_array_equal(fields.time, [0, 0.5, 1])
        mapping = dict(fields.crs.attrs)
    assert pyproj.CRS(mapping.pop("crs_wkt")).to_epsg() == 32611
    del mapping["spatial_ref"]
    ours, theirs = pyproj.Proj(pyproj.CRS.from_cf(mapping)), pyproj.Proj("EPSG:32611")
    assert ours(-118, 34) == pytest.approx(theirs(-118, 34), abs=1e-3)


def test_gdal() -> None:
    """The GDAL 3.10 in rasterio's wheel does not open CDF-5, whoever wrote it."""
    with rasterio.open(f"netcdf:{DATA / 'netcdf' / 'cdf2.nc'}:depth") as raster:
        assert raster.crs.to_epsg() == 32611
        assert tuple(raster.bounds) == (400_000, 3_800_000, 400_090, 3_800_040)
        np.testing.assert_array_equal(raster.read(), DEPTH[:, ::-1])
