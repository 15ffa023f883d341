"""Reading a folder of results, as its values are needed."""

import csv
import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from . import _native, _options
from ._grid import MAPPING, Grid
from ._rasters import NETCDF
from ._result import Result
from .errors import FileError, InputError

_Key = tuple[int | slice, ...]
_TABLES = ("gauges", "sections", "structures", "gauge_velocities")
# A table's heading has this mark before a name that a spreadsheet would take for a formula.
_MARK = re.compile(r"^'(?=\s*[-=+@]|[\t\r])")


def open(folder: _options.Path) -> Result:
    """The results that `marsilea water`, or `run` with `out`, left in a folder.

    The maps and the fields are read when they are used, and only the part that is used. So call
    `load` on a result that is to outlast a rerun into its folder.
    """
    folder = Path(os.path.abspath(folder))
    summary = summary_in(folder)
    if "volume" not in summary:
        raise InputError(f"{folder} holds no single flood; `marsilea.water.Events` reads a set")
    summary.setdefault("warnings", [])
    fields = _fields(folder / "fields.nc") if (folder / "fields.nc").exists() else xr.Dataset()
    maps = maps_in(folder)
    # A GeoTIFF counts from its northern edge, which can move a coordinate by its last bit. xarray
    # would then take the maps and the fields for different places.
    maps = maps.assign_coords(
        {it: fields[it].variable for it in "xy" if it in fields and it in maps}
    )
    is_dated = bool(summary.get("start"))
    tables = {name: _table(folder / f"{name}.csv", is_dated) for name in _TABLES}
    fine = folder / "max_depth_fine.tif"
    fine_depth = open_raster(fine) if fine.exists() else None
    nests = {name: open(folder / name) for name in summary.get("nests", {})}
    return Result(summary, maps, fields, tables, folder, fine_depth, nests)


def summary_in(folder: Path) -> dict[str, Any]:
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except OSError as error:
        raise FileError(f"{folder} holds no finished run: {error}") from None
    except ValueError:
        summary = None
    if not isinstance(summary, dict):
        raise InputError(f"{folder / 'summary.json'} is not the summary of a run")
    return summary


def maps_in(folder: Path, with_events: bool = False) -> xr.Dataset:
    """Users keep rasters of their own beside ours, so only our names are looked for."""
    known = json.loads(_native.maps())
    if with_events:
        known |= {f"{name}_event": {"long_name": "event"} for name in known}
    found = {
        name: open_raster(folder / f"{name}.tif").assign_attrs(attrs)
        for name, attrs in known.items()
        if (folder / f"{name}.tif").exists()
    }
    return xr.Dataset(found)


def open_raster(path: _options.Path) -> xr.DataArray:
    """Any raster that a scenario can read, in the form of a result's maps.

    Its values are as the file has them, and are read when they are used.
    """
    file = _File(Path(os.path.abspath(path)))
    about = json.loads(_native.RasterFile(file.path).about())
    grid = Grid.of(about["grid"])
    values = _Lazy(file, grid.shape, np.dtype(np.float32), partial(_read_raster, shape=grid.shape))
    labelled = grid.label(indexing.LazilyIndexedArray(values), "values", about["attrs"])
    return _cached(labelled.to_dataset())["values"].rename(file.path.stem)


class _File:
    """A file as it was when a result was opened."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = self._now()

    def require_unchanged(self) -> None:
        if self._now() != self._stamp:
            raise FileError(
                f"{self.path} has been replaced or removed since it was opened; call `load` on a "
                "result before running again into its folder"
            )

    def _now(self) -> tuple[int, int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_size, status.st_mtime_ns)


class _Lazy(BackendArray):
    """It holds no file open, since Windows could then not replace it."""

    def __init__(
        self,
        file: _File,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        read: Callable[[Path, _Key], NDArray[Any]],
    ) -> None:
        self.shape, self.dtype = shape, dtype
        self._file, self._read = file, read

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, self._part)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def _part(self, key: _Key) -> NDArray[Any]:
        self._file.require_unchanged()
        values = self._read(self._file.path, key)
        self._file.require_unchanged()
        return values


class _Given(BackendEntrypoint):
    """Only what `open_dataset` opens is kept once it is read, and can be assigned to."""

    def open_dataset(self, dataset: Any, *, drop_variables: Any = None) -> xr.Dataset:
        given: xr.Dataset = dataset[0]
        return given


def _cached(dataset: xr.Dataset) -> xr.Dataset:
    return xr.open_dataset([dataset], engine=_Given)  # type: ignore[arg-type]


def _read_raster(path: Path, key: _Key, shape: tuple[int, int]) -> NDArray[Any]:
    wanted = [np.arange(size)[part] for size, part in zip(shape, key, strict=True)]
    if not all(it.size for it in wanted):
        return np.empty([it.size for it in wanted if it.ndim], np.float32)
    rows, columns = ((int(it.min()), int(it.max()) + 1) for it in wanted)
    within = (slice(None, None, it.step) if isinstance(it, slice) else 0 for it in key)
    return np.asarray(_native.RasterFile(path).read(rows, columns)[*within])


def _read_variable(path: Path, key: _Key, name: str) -> NDArray[Any]:
    with NETCDF, netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return np.asarray(file[name][key])


def _fields(path: Path) -> xr.Dataset:
    file = _File(path)
    try:
        with (
            NETCDF,
            xr.open_dataset(
                path, engine="netcdf4", decode_coords="all", decode_timedelta=False
            ) as stored,
        ):
            fields = xr.Dataset(coords=stored.coords, attrs=stored.attrs).load()
            encoding = {"grid_mapping": MAPPING} if "crs" in fields.coords else {}
            fields = fields.rename(crs=MAPPING) if encoding else fields
            for name, it in stored.data_vars.items():
                values = _Lazy(file, it.shape, it.dtype, partial(_read_variable, name=str(name)))
                lazy = indexing.LazilyIndexedArray(values)
                fields[name] = xr.Variable(it.dims, lazy, it.attrs, encoding)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None
    return _cached(fields)


def _table(path: Path, is_dated: bool) -> pd.DataFrame:
    names: list[str] = []
    if path.exists():
        with path.open(encoding="utf-8-sig", newline="") as file:
            names = [_MARK.sub("", name) for name in next(csv.reader(file), [])[1:]]
    if not names:
        return pd.DataFrame(index=pd.Index([], dtype=float, name="time"), columns=[])
    try:
        # pandas would rename a gauge that is called `time`, so the columns go by their numbers.
        numbers = range(len(names) + 1)
        table = pd.read_csv(path, header=0, names=numbers, index_col=0)
        table.index = table.index.astype(float).rename("time")
        if is_dated:
            table[len(names)] = pd.to_datetime(table[len(names)])
    except ValueError as error:
        raise InputError(f"{path} is not as the run wrote it: {error}") from None
    return table.set_axis(names, axis="columns")
