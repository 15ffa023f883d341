"""The results of a flood."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import xarray as xr

from . import _page
from ._grid import MAPPING
from .errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result:
    """A finished flood. Its arrays have `y` ascending, and NaN where there are no data."""

    def __init__(
        self,
        summary: dict[str, Any],
        maps: xr.Dataset,
        fields: xr.Dataset,
        tables: Mapping[str, pd.DataFrame],
        folder: Path | None = None,
        fine_depth: xr.DataArray | None = None,
        nests: "Mapping[str, Result] | None" = None,
    ) -> None:
        self.summary = summary
        """What `marsilea water --json` prints."""
        self.maps = maps
        """`max_depth`, `max_level`, `max_speed`, `max_hazard`, `arrival_time`, and any others."""
        self.fields = fields
        """The `bed`, and the depth and the discharges at each frame's `time`."""
        self.gauges = tables["gauges"]
        """Each gauge's level, against the time in seconds. With a `start`, `date` comes last."""
        self.sections = tables["sections"]
        """Likewise, each section's discharge in m³/s."""
        self.structures = tables["structures"]
        """Likewise, the discharge of each weir, bridge, culvert and pump."""
        self.gauge_velocities = tables["gauge_velocities"]
        """Likewise, each gauge's velocity in m/s as `NAME_x` and `NAME_y`, if it is recorded."""
        self.folder = folder
        """Where its files are, if it has any."""
        self.fine_depth = fine_depth
        """The greatest depth on the DEM's pixels, from a run with `out` and `output.fine_depth`."""
        self.nests = dict(nests or {})
        """The result on each nest, by its name. Without `out`, its `fields` have only the bed."""

    @property
    def crs(self) -> str | None:
        """The terrain's coordinate system as WKT, if it has one."""
        found = (
            it[MAPPING].attrs.get("crs_wkt") for it in (self.maps, self.fields) if MAPPING in it
        )
        return next(found, None)

    def load(self) -> Self:
        """Reads all its files now, so that it no longer needs them."""
        self.maps.load()
        self.fields.load()
        if self.fine_depth is not None:
            self.fine_depth.load()
        for nest in self.nests.values():
            nest.load()
        return self

    def plot(
        self,
        name: str = "max_depth",
        ax: "Axes | None" = None,
        *,
        wet_depth: float | None = None,
        **style: Any,
    ) -> "Axes":
        """Draws one of the `maps` over shaded relief, and gives the axes.

        Ground that never had more than `wet_depth` of water is left clear; by default that is the
        scenario's own. `style` goes to matplotlib's `imshow`.
        """
        from . import _plot

        if name not in self.maps.data_vars:
            names = ", ".join(map(str, self.maps.data_vars)) or "none, as `output.maps` is off"
            raise InputError(f"there is no map `{name}`; there are {names}")
        bed = self.fields.get("bed")
        if bed is not None:
            bed = bed.isel(time=-1, drop=True, missing_dims="ignore")
        return _plot.flood(self.maps, name, bed, wet_depth, ax, style)

    def __repr__(self) -> str:
        return _page.text("marsilea.water.Result", self._facts())

    def _repr_html_(self) -> str:
        has_map = "max_depth" in self.maps
        return _page.html(self._facts(), (lambda ax: self.plot(ax=ax)) if has_map else None)

    def _facts(self) -> dict[str, str]:
        facts = _page.facts(self.summary, " s")
        for name, unit in (("depth", "m"), ("speed", "m/s")):
            if peak := self.summary.get(f"peak_{name}"):
                facts[f"Peak {name}"] = f"{peak['value']:.3g} {unit}"
        volumes = self.summary["volume"].items()
        facts["Volume in m³"] = ", ".join(
            f"{name} {value:.6g}" for name, value in volumes if value and name != "relative_error"
        )
        contents = {
            "Maps": self.maps.data_vars,
            "Fields": self.fields.data_vars,
            "Gauges": self.summary["gauges"],
            "Nests": self.nests,
            "Warnings": self.summary["warnings"],
            "Folder": [self.folder] if self.folder else [],
        }
        return facts | {name: ", ".join(map(str, it)) for name, it in contents.items() if it}
