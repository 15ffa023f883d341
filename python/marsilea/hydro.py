"""The Euler equations for one ideal gas: CloverLeaf's problem, and others."""

import json
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from . import _native, _options, _page, _simulation
from ._grid import Grid
from ._numbers import real_numbers
from ._options import Path
from .errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Options", "Result", "Simulation", "run"]

_Values = ArrayLike | Callable[[NDArray[np.float64], NDArray[np.float64]], ArrayLike]
_VARIABLES = ("density", "energy", "pressure", "velocity_x", "velocity_y", "tracer")


class Options(_options.Options, total=False):
    """The keywords of `marsilea.Options`, and those that are for gas alone."""

    walls: Literal["auto", "reference", "ideal"] | None
    arithmetic: Literal["auto", "fast", "exact"] | None
    fields: Path | None
    """A file for the frames: `.nc`, `.pvd` or `.vti`."""
    fields_every: int | None
    """The steps between them."""
    probes: Path | None
    """A CSV file for the deck's probes."""
    line_outs: Path | None
    """A CSV file for its line-outs."""


class Result:
    """How a deck's run ended. It keeps the device's memory until its `fields` are first read."""

    def __init__(self, summary: dict[str, Any], read: Callable[[], xr.Dataset]) -> None:
        self.summary = summary
        """What `marsilea hydro --json` prints."""
        self._read = read

    @cached_property
    def fields(self) -> xr.Dataset:
        """The last state: `density` and `energy` on the cells, and the velocity on the nodes."""
        fields = self._read()
        del self._read
        return fields

    def plot(self, field: str = "density", ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws a field, and gives the axes. `style` goes to matplotlib's `imshow`."""
        from . import _plot

        if field not in self.fields.data_vars:
            raise InputError(
                f"there is no field `{field}`; there are {', '.join(map(str, self.fields))}"
            )
        return _plot.field(self.fields[field], ax, style)

    def __getstate__(self) -> dict[str, Any]:
        return {"summary": self.summary, "fields": self.fields}

    def __repr__(self) -> str:
        return _page.text("marsilea.hydro.Result", self._facts())

    def _repr_html_(self) -> str:
        return _page.html(self._facts(), lambda ax: self.plot(ax=ax))

    def _facts(self) -> dict[str, str]:
        summary = self.summary
        facts = _page.facts(summary, "")
        facts["Mass"] = f"{summary['mass']:.7g}"
        facts["Energy"] = "{internal_energy:.7g} internal, {kinetic_energy:.7g} kinetic".format_map(
            summary
        )
        if test := summary["test"]:
            facts[f"Test problem {test['problem']}"] = "passed" if test["passed"] else "not passed"
        return facts


def run(
    deck: Path, initial: Mapping[str, _Values] | None = None, **options: Unpack[Options]
) -> Result:
    """Runs a deck to its end. `deck` is a path, a built-in name, or the text of a deck.

    `initial` replaces what the deck's states give of `density`, `energy` or `pressure`,
    `velocity_x`, `velocity_y` and `tracer`. Each is a number, an array of `[y, x]` with the
    southern row first, or a function of arrays of x and y.
    """
    simulation = Simulation(deck, initial, **options)
    with simulation._saved_if_interrupted():
        simulation.advance(_simulation.ALL_STEPS)
        return simulation.finish()


class Simulation(_simulation.Simulation):
    """A gas that can be stepped, read, changed and saved. It takes the arguments of `run`.

    `density`, `energy` and any `tracer` lie on the cells. `velocity_x` and `velocity_y` lie on the
    nodes, of which there is one more along each side.
    """

    def __init__(
        self, deck: Path, initial: Mapping[str, _Values] | None = None, **options: Unpack[Options]
    ) -> None:
        if not isinstance(deck, (str, os.PathLike)):
            raise TypeError(f"a deck is a path, a built-in name or its text, not {type(deck)}")
        if isinstance(deck, str) and "*clover" in deck.lower():
            source = _native.Deck.parse("deck", deck)
        else:
            source = _native.Deck.read(deck)
        source = _starting_from(source, initial or {})
        super().__init__(source, options, Options.__optional_keys__)
        self._has_result = False

    @property
    def totals(self) -> dict[str, float]:
        """`volume`, `mass`, `internal_energy`, `kinetic_energy` and the mean `pressure`."""
        return dict(self._status["totals"])

    def finish(self) -> Result:
        """Ends the run where it is, and puts its files in place. It can still be read."""
        result = Result(self._finish(), self._fields)
        self._has_result = True
        return result

    def close(self) -> None:
        """Frees the device's memory, but for that which a `Result` has yet to read."""
        if not self._has_result:
            super().close()

    def _fields(self) -> xr.Dataset:
        return xr.Dataset({name: self.field(name) for name in self.field_names})


def _starting_from(deck: _native.Deck, initial: Mapping[str, _Values]) -> _native.Deck:
    if "energy" in initial and "pressure" in initial:
        raise InputError("`initial` has both `energy` and `pressure`; give one")
    for name, given in initial.items():
        if name not in _VARIABLES:
            raise InputError(f"`initial` has no `{name}`; it takes {', '.join(_VARIABLES)}")
        cells, what = Grid.of(json.loads(deck.about())["grid"]), f"the initial `{name}`"
        grid = cells.corners() if name.startswith("velocity") else cells
        values = given(*np.meshgrid(grid.x.values, grid.y.values)) if callable(given) else given
        if isinstance(values, xr.DataArray) and values.indexes:
            values = grid.upright(values, what)
            grid.locate(values, what)
        array = real_numbers(values, what, np.float64)
        if array.ndim == 0:
            array = np.full(grid.shape, array)
        if array.shape != grid.shape:
            raise InputError(f"{what} has the shape {array.shape}, and must have {grid.shape}")
        deck = deck.with_initial(name, array)
    return deck
