"""Writes rasters with GDAL. Run it to make the fixtures in `tests/data/rasters` again."""

from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import xarray as xr
from numpy.typing import NDArray
from rasterio import Affine
from rasterio.crs import CRS

UTM = Affine(30, 0, 400_000, 0, -20, 3_800_000)
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}


def ramp(columns: int = 21, rows: int = 18) -> NDArray[Any]:
    """i + 5 j, with j counted from the south and the northern row first."""
    return np.arange(columns) + 5 * np.arange(rows)[::-1, None]


def write(
    path: Path,
    values: NDArray[Any],
    *,
    dtype: str = "float32",
    mask: NDArray[np.bool_] | None = None,
    overviews: bool = False,
    band: dict[str, Any] | None = None,
    point: bool = False,
    **options: Any,
) -> Path:
    """`band` sets properties such as `scales`. `options` are rasterio's and GDAL's."""
    bands = values.reshape(-1, *values.shape[-2:]).astype(dtype)
    count, height, width = bands.shape
    options = {"driver": "GTiff", "crs": "EPSG:32611", "transform": UTM} | options
    with rasterio.open(
        path, "w", width=width, height=height, count=count, dtype=dtype, **options
    ) as raster:
        for name, value in (band or {}).items():
            setattr(raster, name, [value] * count)
        if point:
            raster.update_tags(AREA_OR_POINT="Point")
        raster.write(bands)
        if mask is not None:
            raster.write_mask(mask)
        if overviews:
            raster.build_overviews([2, 4])
    return path


def write_gebco(path: Path) -> None:
    """A straight coast with a low plain, laid out as GEBCO's files are."""
    lon, lat = np.arange(-78.95, -69, 0.1), np.arange(-40.95, -31, 0.1)
    heights = np.interp(lon, [-73, -71.8, -71.7, -71.4, -71], [-4000, -30, 1, 2, 500])
    elevation = np.tile(heights.astype(np.int16), (lat.size, 1))
    meaning = {"standard_name": "height_above_mean_sea_level", "units": "m"}
    coordinates = {
        "lon": ("lon", lon, {"standard_name": "longitude", "units": "degrees_east"}),
        "lat": ("lat", lat, {"standard_name": "latitude", "units": "degrees_north"}),
    }
    xr.Dataset({"elevation": (("lat", "lon"), elevation, meaning)}, coordinates).to_netcdf(path)


def write_era5(path: Path) -> None:
    """A day in which a low crosses that coast, packed and laid out as ERA5's files are."""
    hours, lat, lon = np.arange(25), np.arange(-29, -43, -0.25), np.arange(279, 293, 0.25)
    east = (lon - 281 - 0.4 * hours[:, None, None]) / 1.5
    north = (lat[:, None] + 34.5) / 1.5
    core = np.exp(-(east**2) - north**2)
    dims = ("time", "latitude", "longitude")
    weather = xr.Dataset(
        {
            "u10": (dims, 70 * north * core, {"units": "m s**-1"}),
            "v10": (dims, -70 * east * core, {"units": "m s**-1"}),
            "msl": (dims, 101_325 - 4000 * core, {"units": "Pa"}),
        },
        {
            "time": ("time", hours, {"units": "hours since 2024-10-09 00:00:00.0"}),
            "latitude": ("latitude", lat, {"units": "degrees_north"}),
            "longitude": ("longitude", lon, {"units": "degrees_east"}),
        },
    )
    packed = {"dtype": "int16", "_FillValue": -32767, "scale_factor": 1e-3}
    pressure = packed | {"scale_factor": 0.1, "add_offset": 99_000.0}
    weather.to_netcdf(path, encoding={"u10": packed, "v10": packed, "msl": pressure})


def write_radar(path: Path, corner: Affine) -> None:
    """Half an hour of rain in UTM, on 4 x 4 pixels of 5 km round a grid's north-western corner."""
    places = 5000 * np.arange(4)
    xr.Dataset(
        {
            "precip": (("time", "y", "x"), np.ones((3, 4, 4)), {"units": "mm"}),
            "crs": ((), 0, {"crs_wkt": CRS.from_epsg(32611).wkt}),
        },
        {
            "time": ("time", [10, 20, 30], {"units": "minutes since 2024-01-31"}),
            "x": corner.c + places,
            "y": corner.f - places,
        },
    ).to_netcdf(path)


def write_fixtures(folder: Path) -> None:
    """Each holds the ramp, with no data in its 16 x 16 north-western cells."""
    shown = np.ones(ramp().shape, bool)
    shown[:16, :16] = False

    def holed(nodata: float) -> NDArray[Any]:
        return np.where(shown, ramp(), nodata)

    def save(name: str, values: NDArray[Any], **options: Any) -> None:
        options.setdefault("compress", "deflate")
        write(folder / f"{name}.tif", values, **options)

    save("plain", holed(255), dtype="uint8", nodata=255, compress="none", blockysize=5)
    save("packbits", holed(0), dtype="int8", nodata=0, compress="packbits")
    save("lzw", holed(-1), dtype="int16", nodata=-1, compress="lzw", predictor=2, **TILES)
    save(
        "big",
        holed(np.nan),
        dtype="float64",
        predictor=3,
        bigtiff="yes",
        endianness="big",
    )
    save("zstd", holed(-9999), nodata=-9999, compress="zstd", overviews=True)
    save("lerc", holed(np.nan), compress="lerc_deflate", **TILES)
    save("sparse", holed(-1), nodata=-1, sparse_ok=True, point=True, **TILES)
    save("masked", ramp(), dtype="uint16", nbits=7, mask=shown)
    save("bands", np.stack([holed(-1), ramp() + 1]), nbits=16, nodata=-1)
    scaled = np.where(shown, 4 * (ramp() + 10), 1)
    save("scaled", scaled, dtype="int32", nodata=1, band={"scales": 0.25, "offsets": -10})
    south_up = Affine(30, 0, 400_000, 0, 20, 3_800_000 - 18 * 20)
    save("south_up", holed(np.nan)[::-1], transform=south_up)
    compound = {"crs": "EPSG:32611+5703", "band": {"scales": 0.25, "offsets": -10}}
    save("compound", scaled, dtype="int16", nodata=1, **compound)

    grid = xr.Dataset(
        {"z": (("y", "x"), holed(np.nan)), "crs": ((), 0, {"crs_wkt": CRS.from_epsg(32611).wkt})},
        {"x": 400_015.0 + 30 * np.arange(21), "y": 3_799_990.0 - 20 * np.arange(18)},
    )
    packing = {"dtype": "int16", "scale_factor": 0.5, "add_offset": 9, "_FillValue": -32768}
    turned = grid.transpose().isel(x=slice(None, None, -1), y=slice(None, None, -1))
    turned.to_netcdf(folder / "turned.nc", format="NETCDF3_CLASSIC", encoding={"z": packing})
    chunks = {"dtype": "float32", "zlib": True, "chunksizes": (8, 8)}
    grid.to_netcdf(folder / "chunked.nc", encoding={"z": chunks})


if __name__ == "__main__":
    write_fixtures(Path(__file__).parents[1] / "data" / "rasters")
