"""GDAL finds what `marsilea water` writes where the terrain was, in the terrain's system."""

from pathlib import Path

import pytest
import rasterio
from rasterio import Affine

from conftest import Marsilea
from rasters import ramp, write


@pytest.mark.parametrize("driver", ["GTiff", "AAIGrid"])
@pytest.mark.parametrize(
    "crs",
    [
        "EPSG:32756",
        "EPSG:27700",
        "EPSG:4326",
        "EPSG:2263",
        "+proj=tmerc +lon_0=-90 +datum=NAD83 +units=us-ft +x_0=100000",
    ],
)
def test_crs(marsilea: Marsilea, tmp_path: Path, driver: str, crs: str) -> None:
    transform = Affine(0.5, 0, 10, 0, -0.5, 50)
    bed = write(tmp_path / "bed.dem", ramp(), driver=driver, crs=crs, transform=transform)
    (tmp_path / "a.toml").write_text(
        'steps = 1\n[terrain]\nbed = "bed.dem"\n[initial]\nlevel = 20.0\n'
    )
    marsilea("water", "a.toml", "--out", "out")
    out = tmp_path / "out"
    for name in [out / "max_depth.tif", f"netcdf:{out / 'fields.nc'}:depth"]:
        with rasterio.open(bed) as terrain, rasterio.open(name) as written:
            assert written.transform.almost_equals(transform)
            assert written.crs.to_dict() == terrain.crs.to_dict()
            depth = written.read(1, masked=True).filled(0)
            assert depth[-1, 0] > 0 and depth[0, -1] == 0
