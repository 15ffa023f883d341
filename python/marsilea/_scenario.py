"""From a scenario as Python states it to one that the library has checked."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from . import _features, _native, _rasters, _series
from ._grid import Grid
from ._numbers import decoded, meaning, real_numbers, unconverted
from ._options import Path
from .errors import InputError, warn

Scenario: TypeAlias = Path | Mapping[str, Any]
Selection: TypeAlias = str | Sequence[str] | None
Keys: TypeAlias = tuple[str, ...]

NAME = "scenario"
# Under these keys, an array of two dimensions is a raster. Elsewhere it is a list of pairs.
_RASTER_TABLES = (("terrain",), ("initial",), ("losses",), ("rain", "pattern"))
_POINTS = {"shape", "line", "edit", "region", "sea"}
_AIR_GRIDS = {("weather", key) for key in ("grid", "wind_x", "wind_y", "pressure")}
_DEEPEST = 32
# A lone number has no file to state its unit, so it must be in one that the keys have.
_OWN_UNITS = ("1", "m", "s", "m2 s-1", "m3 s-1", "mm h-1")


def study(scenario: Scenario, event: Selection) -> _native.Scenario | _native.Events:
    """From a path, a built-in name or a dict. Of its events, if any, it keeps those chosen."""
    if isinstance(scenario, Mapping):
        found = _native.study_of(NAME, *as_table(scenario))
    elif isinstance(scenario, (str, os.PathLike)):
        found = _native.read_study(scenario)
    else:
        raise TypeError(f"a scenario is a path, a built-in name or a dict, not {type(scenario)}")
    choices = [] if event is None else [str(it) for it in np.ravel(event)]
    if isinstance(found, _native.Events):
        return found.select(choices)
    if choices:
        raise InputError("the scenario has no `events` for `event` to choose from")
    return found


def single(scenario: Scenario, event: Selection) -> _native.Scenario:
    """As `study`, which must leave one run."""
    found = study(scenario, event)
    if isinstance(found, _native.Scenario):
        return found
    names = found.names()
    if len(names) > 1:
        raise InputError(
            f"the scenario has {len(names)} events; run them with `run_events`, or choose one, "
            f"as in `event={names[0]!r}`"
        )
    return found.scenario(names[0])


def as_table(scenario: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A table that TOML could hold, and the contents of the files that stand for its arrays."""
    attached = Attachments()
    table: dict[str, Any] = attached.plain(scenario, ())
    if attached.unplaced:
        grid = _grid_of(table, attached)
        for name, values in attached.unplaced.items():
            attached.files[name] = _rasters.as_netcdf(_rasters.on_grid(values, grid, name), name)
    return table, attached.files


@dataclass
class Attachments:
    """The arrays and series of a scenario, each of which gives way to the name of a file."""

    files: dict[str, bytes] = field(default_factory=dict)
    unplaced: dict[str, Any] = field(default_factory=dict)
    """Arrays with no coordinates."""
    turned: set[str] = field(default_factory=set)
    """Arrays that are not stored as `[y, x]` from the south-west."""

    def plain(self, value: Any, keys: Keys, beside: Mapping[str, Any] | None = None) -> Any:
        """`beside` is the table that holds the value."""
        key = ".".join(keys).removesuffix(".file")
        if len(keys) > _DEEPEST:
            raise InputError(f"{NAME}: `{keys[0]}` contains itself, or is nested too deeply")
        if isinstance(value, (str, bool, int, float)):
            return value
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, (xr.DataArray, xr.Dataset)):
            return self._labelled(value, keys, (beside or {}).get("variable"))
        if hasattr(value, "__geo_interface__"):
            name = f"the features of {key}"
            self.files[name] = _features.as_geojson(value)
            return name
        if hasattr(value, "to_wkt") and keys[-1:] == ("crs",):
            return _features.crs_text(value)
        if isinstance(value, (pd.Series, pd.DataFrame)):
            name = f"the series of {key}"
            self.files[name] = _series.as_csv(value, "rating" in keys, name)
            return name
        if isinstance(value, Mapping):
            has_array = isinstance(value.get("file"), (xr.DataArray, xr.Dataset))
            return {
                str(name): self.plain(item, (*keys, str(name).lower()), value)
                for name, item in value.items()
                if item is not None and not (has_array and name == "variable")
            }
        if isinstance(value, (list, tuple, range)):
            return [self.plain(item, (*keys, str(at))) for at, item in enumerate(value)]
        if isinstance(value, (date, np.datetime64)):
            return pd.Timestamp(value).isoformat()
        if isinstance(value, (timedelta, np.timedelta64)):
            return pd.Timedelta(value).total_seconds()
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            return float(value) if value.dtype.kind == "f" else value.item()
        if hasattr(value, "__array__"):
            return self._array(value, keys, key, beside or {})
        raise InputError(f"{NAME}: `{key}` cannot be of the type {type(value).__name__}")

    def _labelled(self, array: xr.DataArray | xr.Dataset, keys: Keys, variable: str | None) -> Any:
        name = f"the array of {'.'.join(keys).removesuffix('.file')}"
        bounds = None
        if isinstance(array, xr.Dataset) and keys[:2] in _AIR_GRIDS and variable is None:
            # The library finds the wind and the pressure among its variables by their names.
            self.files[name] = _rasters.grids_as_netcdf(array, name)
            return name
        if isinstance(array, xr.Dataset):
            array, bounds = _rasters.only_variable(array, variable, name)
        if "time" in array.squeeze().dims and array.squeeze().ndim == 1:
            array = array.squeeze()
        if array.ndim == 0:
            number = array.values[()]
            if (
                array.dtype.kind in "iuf"
                and (real := unconverted(array, name, _OWN_UNITS)) != number
            ):
                number = real[()]
            return self.plain(number, keys)
        if array.ndim == 1:
            if " since " in array[array.dims[0]].attrs.get("units", ""):
                array = array.assign_coords(xr.decode_cf(array.coords.to_dataset()).coords)
            if array.dtype.kind in "iuf":
                array = array.copy(data=decoded(array, name, np.float64))
            series = array.to_series()
            series.attrs = {"units": meaning(array).get("units")}
            if array.dims[0] in array.coords and (unit := array[array.dims[0]].attrs.get("units")):
                series.index.name = f"{array.dims[0]} ({unit})"
            return self.plain(series, keys)
        if not set(array.dims) & set(array.coords):
            if array.dims != ("y", "x") and array.dims != ("dim_0", "dim_1"):
                raise InputError(f"{name} has no coordinates, so its dimensions must be (y, x)")
            self.unplaced[name] = array
            return name
        self.files[name] = _rasters.as_netcdf(array, name, bounds)
        if not _rasters.is_upright(array):
            self.turned.add(name)
        return name

    def _array(self, array: Any, keys: Keys, key: str, beside: Mapping[str, Any]) -> Any:
        name = f"the array of {key}"
        if keys[:1] == ("nest",) and "bed" in keys:
            raise InputError(f"{name} has no coordinates; see `marsilea.raster`")
        in_table = any(keys[: len(table)] == table for table in _RASTER_TABLES)
        if not in_table or _POINTS & set(keys) or np.ndim(array) == 0:
            is_whole = np.asarray(array).dtype.kind in "iu" and not np.ma.is_masked(array)
            return (
                np.asarray(array) if is_whole else real_numbers(array, name, np.float64)
            ).tolist()
        if np.ndim(array) != 2:
            raise InputError(f"{name} has the shape {np.shape(array)}, and must be [y, x]")
        if keys[-1] == "file" and "crs" in beside:
            raise InputError(f"{name} has no coordinates for `crs`; see `marsilea.raster`")
        self.unplaced[name] = array
        return name


def _grid_of(table: dict[str, Any], attached: Attachments) -> Grid:
    """The cells that arrays with no coordinates lie on. It completes `grid` from their shape."""
    name, first = next(iter(attached.unplaced.items()))
    grid, terrain = _entry(table, "grid"), _entry(table, "terrain")
    bed = terrain.get("bed")
    sources = [it.get("file") if isinstance(it, dict) else it for it in _as_list(bed)]
    placed = [
        entry
        for entry, source in zip(_as_list(bed), sources, strict=True)
        if isinstance(source, str) and source not in attached.unplaced
    ]
    probe: dict[str, Any] = {"steps": 1}
    if placed:
        if attached.turned & set(filter(None, sources)):
            raise InputError(
                f"{name} has no coordinates, and the bed is not [y, x] from the south-west, so it "
                "could be meant either way; use `bed.copy(data=array)` or `marsilea.raster`"
            )
        if not attached.files.keys() & set(filter(None, sources)):
            warn([f"{name} is taken to have its southern row first, which few files have"])
        probe["terrain"] = {"bed": placed, "manning": 0, "voids": "wall"}
    elif not grid.keys() & {"cell_size", "size"}:
        raise InputError(f"{name} has no coordinates, so `grid` needs `cell_size` or `size`")
    else:
        if len(grid.keys() & {"cells", "cell_size", "size"}) < 2:
            grid["cells"] = list(np.shape(first)[::-1])
        grid.setdefault("origin", [0.0, 0.0])
    probe["grid"] = {key: value for key, value in grid.items() if key != "outline"}
    probed = _native.study_of(NAME, probe, attached.files)
    assert isinstance(probed, _native.Scenario)
    about = json.loads(probed.about())["grid"]
    # Small coordinates with no unit could be taken for degrees.
    return Grid.of(about if placed else about | {"x": {"units": "m"}, "y": {"units": "m"}})


def _entry(table: dict[str, Any], key: str) -> dict[str, Any]:
    """A table whose name and keys may be in any case."""
    name = next((name for name in table if name.lower() == key), key)
    if not isinstance(table.get(name, {}), dict):
        raise InputError(f"{NAME}: `{key}` must be a table")
    entry = {inner.lower(): value for inner, value in table.get(name, {}).items()}
    table[name] = entry
    return entry


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
