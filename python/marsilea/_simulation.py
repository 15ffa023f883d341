"""What stepping, reading, writing and saving are for both solvers."""

import json
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from types import TracebackType
from typing import Any, NoReturn, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._grid import Grid
from ._numbers import real_numbers, unconverted
from ._options import Path, encoded
from ._progress import tell, watching
from .errors import InputError, warn

ALL_STEPS = 2**64 - 1


class Simulation:
    """A run that is stepped by its caller. One thread may use it at a time."""

    def __init__(
        self,
        source: _native.Scenario | _native.Deck,
        options: Mapping[str, Any],
        known: frozenset[str],
    ) -> None:
        self._about: dict[str, Any] = json.loads(source.about())
        warn(self._about["warnings"])
        self._grid = Grid.of(self._about["grid"])
        self._progress = options.get("progress", True)
        settings = encoded(options, known)
        self._options: dict[str, Any] = json.loads(settings)
        self._run = _native.Run(source, settings)
        self._status: dict[str, Any] = {}
        self._update()

    @property
    def step(self) -> int:
        """The number of the last step. The initial state is step 0."""
        return int(self._status["step"])

    @property
    def time(self) -> float:
        """The simulated time."""
        return float(self._status["time"])

    @property
    def dt(self) -> float:
        """The length of the last step."""
        return float(self._status["dt"])

    @property
    def finished(self) -> bool:
        """Whether the input's own end has been reached."""
        return bool(self._status["finished"])

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns of cells."""
        return self._grid.shape

    @property
    def dtype(self) -> np.dtype[np.floating[Any]]:
        """The run's precision."""
        return np.dtype(np.float32 if self._status["precision"] == "f32" else np.float64)

    @property
    def device(self) -> dict[str, Any]:
        """What it runs on, as `marsilea.devices` describes one."""
        return dict(self._status["device"])

    @property
    def field_names(self) -> tuple[str, ...]:
        """What `read` takes."""
        return tuple(self._about["fields"])

    def advance(self, steps: int = 1) -> None:
        """Takes so many steps, or fewer if the run ends first.

        After Ctrl-C the simulation stands at the end of a step, and can go on.
        """
        if operator.index(steps) < 0:
            raise InputError(f"`steps` is {steps}, and must not be negative")
        with self._watching() as watch:
            self._advance(min(operator.index(steps), ALL_STEPS), math.inf, watch)

    def advance_to(self, time: float) -> None:
        """Goes on to a time, or to the run's end if that is sooner.

        Water stops exactly there, as does a deck with `exact_end`. Any other stops at the end of
        the step that reaches it.
        """
        if time < self.time and not self.finished:
            self._require_just_passed(time)
        with self._watching() as watch:
            self._advance(ALL_STEPS, time, watch)

    def read(
        self, field: str, out: NDArray[np.floating[Any]] | None = None
    ) -> NDArray[np.floating[Any]]:
        """A field as `[y, x]`, with the southern row first, in the run's precision.

        It is a copy: of `out`, if that is given, which must be a plain array of f32 or f64.
        """
        into = np.empty(self._run.shape(field), self.dtype) if out is None else out
        self._run.read(field, into)
        return into

    def field(self, field: str) -> xr.DataArray:
        """As `read`, with coordinates and units."""
        values = self.read(field)
        return self._grid_of(field).label(values, field, self._about["fields"][field])

    def write(
        self, field: str, values: ArrayLike | xr.DataArray, at: tuple[int, int] | None = None
    ) -> None:
        """Sets a field. If any value is refused, nothing is changed.

        `values` is a number for every cell, an array as `read` gives it, or a smaller array that
        starts `at` a row and a column. An xarray goes where its coordinates say, or with its
        south-west corner `at` that cell, and must be in the field's unit.
        """
        shape, what = self._run.shape(field), f"the array for `{field}`"
        if at is not None and np.shape(at) != (2,):
            raise InputError(f"`at` is {at}, and must be a row and a column")
        if isinstance(values, xr.DataArray):
            if values.ndim > 0 and (at is None or values.indexes):
                grid = self._grid_of(field)
                values = grid.upright(values, what)
                at = grid.locate(values, what) if at is None else at
            unit = self._about["fields"][field].get("units")
            array = unconverted(values, what, [unit] if unit else [])
        else:
            array = real_numbers(values, what, np.float64)
        if at is None and array.ndim == 0:
            array = np.full(shape, array)
        if at is None and array.shape != shape:
            raise InputError(f"{what} has the shape {array.shape}, and must have {shape}")
        row, column = map(operator.index, (0, 0) if at is None else at)
        array = np.atleast_2d(array) if array.ndim == 0 else array
        ends = (row + array.shape[0], column + array.shape[-1])
        if array.ndim != 2 or min(row, column) < 0 or ends[0] > shape[0] or ends[1] > shape[1]:
            raise InputError(f"{what}, of shape {array.shape} at {at}, does not fit in {shape}")
        self._run.write(field, row, column, array)
        self._update()

    def save(self, path: Path) -> None:
        """Writes a checkpoint, which the option `resume` goes on from."""
        self._run.save(path)
        self._update()

    def close(self) -> None:
        """Frees the device's memory. Unless it was finished, earlier results stay as they were."""
        self._run.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation lives on its device; `save` it, and `resume` it elsewhere")

    def __repr__(self) -> str:
        rows, columns = self.shape
        return (
            f"<{type(self).__module__}.Simulation of {columns} x {rows} cells on "
            f"{self.device['name']}, at step {self.step}, time {self.time:g}>"
        )

    def _grid_of(self, field: str) -> Grid:
        return self._grid if self._run.shape(field) == self.shape else self._grid.corners()

    def _require_just_passed(self, time: float) -> None:
        """A step of gas may overshoot the times that a loop asks for next."""
        if time < self.time - self.dt:
            raise InputError(f"the simulation is at {self.time:g}, and cannot go back to {time:g}")

    def _watching(self) -> AbstractContextManager[Callable[..., object]]:
        return watching(self._progress, self.device["name"])

    def _advance(self, steps: int, time: float, watch: Any, stops_at_frame: bool = False) -> None:
        try:
            self._run.advance(steps, time, stops_at_frame, watch)
        finally:
            self._update()

    @contextmanager
    def _saved_if_interrupted(self) -> Iterator[None]:
        """For a whole run, which its caller cannot go on with."""
        try:
            yield
        except BaseException as error:
            try:
                if isinstance(error, KeyboardInterrupt) and "checkpoint" in self._options:
                    self._run.interrupt()
                    self._update()
            finally:
                self.close()
            raise

    def _finish(self) -> dict[str, Any]:
        try:
            summary: dict[str, Any] = json.loads(self._run.finish())
        finally:
            self._update()
        return summary

    def _update(self) -> None:
        self._status = json.loads(self._run.status())
        tell(self._run.take_messages(), self._progress)
