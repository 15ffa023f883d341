"""Arrays as the NetCDF files that a scenario reads, so that they meet the same rules."""

import threading
from collections.abc import Mapping
from typing import Any, Literal

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr

from ._features import crs_text
from ._grid import MAPPING, Grid
from ._numbers import decoded, meaning, real_numbers
from .errors import InputError

# The NetCDF library may not be called from two threads.
NETCDF = threading.RLock()

_OF_AXIS = ("axis", "standard_name", "units", "calendar")
_OF_MAPPING = ("grid_mapping_name", "crs_wkt", "spatial_ref")
_NAMES_OF_X = ("x", "lon", "longitude", "easting")


def raster(
    values: Any,
    *,
    cell_size: float | tuple[float, float],
    first_row: Literal["south", "north"],
    origin: tuple[float, float] = (0.0, 0.0),
    crs: Any = None,
) -> xr.DataArray:
    """Gives an array of `[y, x]` its place, so that it can have other cells than the grid.

    `origin` is its south-west corner. That and `cell_size` are in the units of `crs`, which is
    a code such as `"EPSG:27700"`, WKT, a PROJ string, or pyproj's or rasterio's object. rasterio and
    image libraries put the northern row first, and `Simulation.read` the southern.
    """
    values, attrs = _plain(values, "a raster", np.float64)
    if values.ndim != 2 or first_row not in ("south", "north"):
        raise InputError('a raster needs two dimensions, and a `first_row` of "south" or "north"')
    if np.shape(cell_size) not in ((), (2,)) or np.shape(origin) != (2,):
        raise InputError("`cell_size` must be a number or (dx, dy), and `origin` must be (x, y)")
    spacing = np.broadcast_to(cell_size, 2).tolist()
    if not all(side > 0 for side in spacing):
        raise InputError(f"`cell_size` is {cell_size}, and must be greater than 0")
    about = {"cells": values.shape[::-1], "origin": origin, "cell_size": spacing}
    metres = {"x": {"units": "m"}, "y": {"units": "m"}}
    about |= {"mapping": {"crs_wkt": crs_text(crs)}} if crs else metres
    return Grid.of(about).label(values[::-1] if first_row == "north" else values, "raster", attrs)


def on_grid(values: Any, grid: Grid, what: str) -> xr.DataArray:
    """Places an array that has no coordinates, and must have a value for each cell."""
    values, attrs = _plain(values, what, np.float32)
    if values.shape != grid.shape:
        raise InputError(
            f"{what} has the shape {values.shape}, and the grid's [y, x] is {grid.shape}; "
            "to resample an array, give it a place with `marsilea.raster`"
        )
    # One coordinate gives no cell size, so a lone row or column is repeated beyond the grid.
    x, y = (
        axis if axis.size > 1 else xr.Variable(axis.dims, axis.values + [0, size], axis.attrs)
        for axis, size in zip((grid.x, grid.y), grid.spacing, strict=True)
    )
    wider = Grid(x, y, grid.spacing, grid.mapping)
    return wider.label(np.broadcast_to(values, wider.shape), "values", attrs)


def is_upright(array: xr.DataArray) -> bool:
    """Whether its values are stored as a plain array's are: as `[y, x]` from the south-west."""
    axes = [array[dim] for dim in array.dims if array.sizes[dim] > 1]
    is_x = [str(it.name).lower() in _NAMES_OF_X or it.attrs.get("axis") == "X" for it in axes]
    return not any(is_x[:-1]) and all(it.to_index().is_monotonic_increasing for it in axes)


def only_variable(
    dataset: xr.Dataset, name: str | None, what: str
) -> tuple[xr.DataArray, dict[Any, xr.Variable]]:
    """With the coordinate system, which xarray often leaves among the data, and its axes' bounds."""
    named = {key: (it.encoding | it.attrs).get("bounds") for key, it in dataset.coords.items()}
    named = {key: it for key, it in named.items() if it in dataset.variables}
    mappings = [key for key, it in dataset.data_vars.items() if _is_mapping(it.attrs)]
    dataset = dataset.set_coords([*mappings, *named.values()])
    names = list(map(str, dataset.data_vars))
    names = [it for it in names if dataset[it].ndim >= 2] or names
    if name not in names and (name is not None or len(names) != 1):
        raise InputError(f"{what} has the variables {names}; pick one, as in `dataset[name]`")
    return dataset[name or names[0]], {key: dataset.variables[it] for key, it in named.items()}


def as_netcdf(
    array: xr.DataArray, what: str, bounds: Mapping[Any, xr.Variable] | None = None
) -> bytes:
    """Only what says where the values lie and what they mean is kept."""
    if array.size == 0:
        raise InputError(f"{what} is empty")
    values, attrs = _plain(array, what, np.float32)
    if array.squeeze().ndim > 2 and array.name:
        # Its name may say that rain is a running total.
        attrs["long_name"] = f"{array.name} {attrs.get('long_name', '')}"
    return _written({"values": xr.Variable(array.dims, values, attrs)}, array, bounds)


def grids_as_netcdf(dataset: xr.Dataset, what: str) -> bytes:
    """Likewise for every variable that has grids in time, each under its own name."""
    mappings = [key for key, it in dataset.data_vars.items() if _is_mapping(it.attrs)]
    arrays = dataset.set_coords(mappings).data_vars.values()
    grids = [it for it in arrays if it.ndim >= 3 and it.size and it.dtype.kind in "iuf"]
    if not grids:
        raise InputError(f"{what} has no variable with grids in time")
    first = min(grids, key=lambda it: it.ndim)
    alike = (it for it in grids if set(it.dims) == set(first.dims))
    named = {str(it.name): xr.Variable(it.dims, *_plain(it, what, np.float32)) for it in alike}
    return _written(named, first, None)


def _written(
    grids: Mapping[str, xr.Variable], array: xr.DataArray, bounds: Mapping[Any, xr.Variable] | None
) -> bytes:
    """The `grids` lie where `array` does."""
    variables = {}
    for name, coordinate in array.coords.items():
        if coordinate.ndim == 1 and (name in array.dims or str(name).isidentifier()):
            variables[str(name)] = _coordinate(coordinate.variable)
            if bounds and name in bounds:
                variables[str(name)].attrs["bounds"] = f"{name}_bounds"
                variables[f"{name}_bounds"] = _coordinate(bounds[name])
    variables |= grids
    if mapping := _mapping(array):
        variables["mapping"] = xr.Variable((), np.float32(0), mapping)
        for grid in grids.values():
            grid.attrs["grid_mapping"] = "mapping"
    with NETCDF:
        file = netCDF4.Dataset("array", "w", format="NETCDF3_64BIT_DATA", memory=array.size * 4)
        file.set_fill_off()
        sizes = {dim: size for it in variables.values() for dim, size in it.sizes.items()}
        for dim, size in sizes.items():
            file.createDimension(str(dim), size)
        # All are declared before any is filled, since a longer header moves the values.
        written = {}
        for name, variable in variables.items():
            if variable.dtype.kind == "f":
                dims = tuple(map(str, variable.dims))
                written[name] = file.createVariable(name, variable.dtype, dims)
                written[name].setncatts(_storable(variable.attrs))
        file.set_auto_maskandscale(False)
        for name, stored in written.items():
            stored[...] = variables[name].values
        return bytes(file.close())


def _plain(values: Any, what: str, dtype: Any) -> tuple[Any, dict[str, Any]]:
    if isinstance(values, xr.DataArray):
        return decoded(values, what, dtype), meaning(values)
    return real_numbers(values, what, dtype), {}


def _coordinate(variable: xr.Variable) -> xr.Variable:
    attrs = {it: variable.attrs[it] for it in _OF_AXIS if it in variable.attrs}
    zone = ""
    values: Any
    if isinstance(variable.dtype, pd.DatetimeTZDtype):
        dates = pd.DatetimeIndex(variable.to_index())
        zone = dates[0].isoformat()[-6:]
        values = (dates.tz_convert(None) + pd.Timedelta(dates[0].utcoffset() or 0)).to_numpy()
    else:
        values = variable.values
    if values.dtype.kind == "O" and hasattr(values.flat[0], "calendar"):
        attrs |= {"units": "seconds since 1970-01-01", "calendar": values.flat[0].calendar}
        values = np.asarray(netCDF4.date2num(values, attrs["units"], attrs["calendar"]))
    elif values.dtype.kind == "M":
        attrs["units"] = f"seconds since 1970-01-01 00:00:00{zone}"
        values = (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    elif values.dtype.kind == "m":
        attrs["units"] = "seconds"
        values = values / np.timedelta64(1, "s")
    is_number = values.dtype.kind in "iuf"
    return xr.Variable(variable.dims, values.astype(np.float64) if is_number else values, attrs)


def _is_mapping(attrs: Mapping[Any, Any]) -> bool:
    return any(name in attrs for name in _OF_MAPPING)


def _mapping(array: xr.DataArray) -> Mapping[str, Any] | None:
    named = array.encoding.get("grid_mapping") or array.attrs.get("grid_mapping") or MAPPING
    found: dict[Any, Mapping[str, Any]] = {
        name: it.attrs for name, it in array.coords.items() if _is_mapping(it.attrs)
    }
    if found:
        return found.get(named) or next(iter(found.values()))
    return {"crs_wkt": str(array.attrs["crs"])} if array.attrs.get("crs") else None


def _storable(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    def is_number(value: Any) -> bool:
        return np.asarray(value).dtype.kind in "iuf"

    return {
        str(name): value if isinstance(value, str) else np.asarray(value, np.float64)
        for name, value in attrs.items()
        if isinstance(value, str) or is_number(value)
    }
