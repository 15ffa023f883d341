"""Floods and tsunamis: the shallow-water equations on real terrain."""

import json
import math
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from . import _folder, _native, _options, _scenario, _simulation
from ._compare import compare
from ._events import Events
from ._grid import Grid
from ._options import Path
from ._progress import tell, watching
from ._result import Result
from ._scenario import Scenario, Selection
from .errors import InputError

__all__ = ["Events", "Options", "Result", "Scenario", "Simulation", "compare", "run", "run_events"]

_MOST_FRAME_BYTES = 4 << 30


class Options(_options.Options, total=False):
    """The keywords of `marsilea.Options`, and those that are for water alone."""

    movie: Path | None
    """A GIF of the whole run."""
    event: Selection
    """Of a scenario with `events`: a name, or choices such as `"aep=1pc"`."""


def run(scenario: Scenario, **options: Unpack[Options]) -> Result:
    """Runs a scenario to its end.

    `scenario` is a path, a built-in name, or a dict with the keys of a scenario file. In a dict,
    a numpy array, an xarray or a pandas series may stand wherever a file's name may.

    With `out`, it writes what `marsilea water` does, and the result reads those files as they are
    needed. Without, it touches no disk, and the result is in memory.
    """
    simulation = Simulation(scenario, **options)
    with simulation._saved_if_interrupted():
        simulation._advance_to_end()
        result = simulation.finish()
    simulation.close()
    return result


def run_events(
    scenario: Scenario, *, one_at_a_time: bool = False, **options: Unpack[Options]
) -> Events:
    """Runs the `events` of a scenario, each in a folder of its own in `out`, and their envelope.

    Each GPU takes one event at a time, unless they are to run `one_at_a_time`. Events whose results
    are current are skipped, so after Ctrl-C the same call goes on.
    """
    settings = _options.encoded(options, Options.__optional_keys__, is_set=True)
    events, progress = (
        _scenario.study(scenario, options.get("event")),
        options.get("progress", True),
    )
    if not isinstance(events, _native.Events):
        raise InputError("the scenario has no `events`; `run` takes it")
    with watching(progress, None) as watch:
        messages = events.run(settings, one_at_a_time, watch)
    tell(messages, progress)
    return Events(json.loads(settings)["out"])


class Simulation(_simulation.Simulation):
    """A flood that can be stepped, read, changed and saved. It takes the arguments of `run`.

    `depth`, `level`, `discharge_x`, `discharge_y` and `bed` can be written. Water that a cell gains
    counts as inflow, and what it loses as outflow, so the budget still closes.
    """

    def __init__(self, scenario: Scenario, **options: Unpack[Options]) -> None:
        source = _scenario.single(scenario, options.get("event"))
        super().__init__(source, options, Options.__optional_keys__)
        self._frames: dict[int, tuple[float, list[Any]]] = {}

    @property
    def description(self) -> dict[str, Any]:
        """What its scenario states, with the keys of a scenario file."""
        stated: dict[str, Any] = json.loads(json.dumps(self._about["description"]))
        return stated

    @property
    def volume(self) -> dict[str, float]:
        """The budget so far in m³, as the summary's `volume`. It takes a reading of the state."""
        budget: dict[str, float] = json.loads(self._run.volume())
        return budget

    @property
    def gauges(self) -> pd.DataFrame:
        """Each gauge's level against the time, since this simulation was built."""
        return self._tables()["gauges"]

    @property
    def sections(self) -> pd.DataFrame:
        """Likewise, each section's discharge."""
        return self._tables()["sections"]

    @property
    def structures(self) -> pd.DataFrame:
        """Likewise, each structure's discharge."""
        return self._tables()["structures"]

    @property
    def gauge_velocities(self) -> pd.DataFrame:
        """Likewise, each gauge's velocity as `NAME_x` and `NAME_y`, if it is recorded."""
        return self._tables()["gauge_velocities"]

    @property
    def nests(self) -> tuple[str, ...]:
        """The names that `nest_field` takes."""
        return tuple(self._about["nests"])

    def nest_field(self, nest: str, field: str) -> xr.DataArray:
        """As `field`, on one of the `nests`."""
        values = self._run.read_nest(nest, field).astype(self.dtype)
        grid = Grid.of(self._about["nests"][nest])
        return grid.label(values.reshape(grid.shape), field, self._about["fields"][field])

    @property
    def forcings(self) -> tuple[str, ...]:
        """The keys of the series that `set_forcing` can change."""
        return tuple(self._about["forcings"])

    def forcing(self, key: str) -> float:
        """The present value of one of `forcings`, in its key's unit."""
        return self._run.forcing(key)

    def set_forcing(self, key: str, series: Any) -> None:
        """Replaces the rain, or the series of an inflow, a pump or a boundary, from now on.

        `key` is one of `forcings`, or enough of its beginning, such as `"rain"`, `"inflow.0"` or
        `"boundary.west"`. `series` is anything that a scenario takes for that key, and its times
        count from the start of the run. A checkpoint keeps the change.
        """
        attached = _scenario.Attachments()
        plain = attached.plain(series, (key,))
        if isinstance(plain, list) and any(isinstance(it, list) and len(it) != 2 for it in plain):
            raise InputError(f"`{key}` must be a list of [time, value], with two numbers in a row")
        self._run.set_forcing(key, plain, attached.files)
        self._update()

    def finish(self) -> Result:
        """Ends the run where it is, and puts its files in place. It can still be read."""
        summary = self._finish()
        if "out" in self._options:
            return _folder.open(self._options["out"])
        maps = xr.Dataset({name: self.field(name) for name in self._about["maps"]})
        tables = self._tables()
        nests = {it: self._nest_result(it, summary["nests"][it], tables) for it in self.nests}
        return Result(summary, maps, self._fields(), tables, nests=nests)

    def _nest_result(
        self, nest: str, summary: dict[str, Any], tables: dict[str, pd.DataFrame]
    ) -> Result:
        maps = xr.Dataset({name: self.nest_field(nest, name) for name in self._about["maps"]})
        dates = ["date"] if self._about["start"] else []
        velocities = [f"{gauge}_{axis}" for gauge in summary["gauges"] for axis in "xy"]
        own = {}
        for name, table in tables.items():
            columns = [it for it in summary.get(name, velocities) if it in table]
            own[name] = table[columns + dates] if columns else table.iloc[:0, :0]
        return Result(summary, maps, self.nest_field(nest, "bed").to_dataset(), own)

    def _require_just_passed(self, time: float) -> None:
        if not math.isclose(time, self.time):
            raise InputError(f"the simulation is at {self.time:g}, and cannot go back to {time:g}")

    def _advance_to_end(self) -> None:
        keeps_frames = "out" not in self._options and bool(self._about["frames"])
        if keeps_frames:
            self._require_room_for_frames()
        with self._watching() as watch:
            last_step = self._options.get("stop_after", _simulation.ALL_STEPS)
            while not self.finished and self.step < last_step:
                if keeps_frames:
                    self._keep_frame()
                self._advance(_simulation.ALL_STEPS, math.inf, watch, stops_at_frame=keeps_frames)

    def _require_room_for_frames(self) -> None:
        stated = self._about["description"]
        every = stated.get("output", {}).get("every") or math.inf
        count = (stated.get("end_time") or 0) / every
        size = count * len(self._varying()) * math.prod(self.shape) * self.dtype.itemsize
        if size > _MOST_FRAME_BYTES:
            raise InputError(
                f"the frames would take {size / 2**30:.0f} GiB of memory; give `out` to put them "
                "on the disk, or set `output.fields` to False"
            )

    def _varying(self) -> list[str]:
        return [name for name in self._about["frames"] if name != "bed" or self._about["bed_moves"]]

    def _keep_frame(self) -> None:
        self._frames[self.step] = (self.time, [self.read(name) for name in self._varying()])

    def _fields(self) -> xr.Dataset:
        """As `fields.nc` would be, but with a bed even if that has been turned off."""
        fields = self.field("bed").to_dataset()
        if not self._about["frames"]:
            return fields
        self._keep_frame()
        times, frames = zip(*self._frames.values(), strict=True)
        self._frames = {}
        encoding = fields["bed"].encoding
        for name in self._varying():
            values = np.stack([frame.pop(0) for frame in frames])
            fields[name] = (("time", "y", "x"), values, self._about["fields"][name])
            fields[name].encoding = dict(encoding)
        if start := self._about["start"]:
            dates = _dates(start, np.array(times))
            return fields.assign_coords(time=dates.tz_convert(None) if dates.tz else dates)
        return fields.assign_coords(time=("time", list(times), {"units": "s"}))

    def _tables(self) -> dict[str, pd.DataFrame]:
        samples, tables, first = self._run.samples(), {}, 1
        index = pd.Index(samples[:, 0], name="time")
        for name, columns in self._about["tables"].items():
            rows = slice(None if columns else 0)
            values = samples[rows, first : first + len(columns)]
            table = tables[name] = pd.DataFrame(values, index[rows], columns)
            if columns and self._about["start"]:
                table.insert(len(columns), "date", _dates(self._about["start"], index), True)
            first += len(columns)
        return tables


def _dates(start: str, seconds: Any) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(pd.Timestamp(start) + pd.to_timedelta(seconds, "s").round("ms"))
