"""The options of a run, and the devices that they can name."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native
from ._progress import Choice
from .errors import InputError

Path: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords that `run` and `Simulation` take, for both solvers.

    All but `progress` are the command line's options of the same names. By default a run writes
    no file, and `MARSILEA_BACKEND`, `MARSILEA_DEVICE` and `MARSILEA_THREADS` are heeded.
    """

    out: Path | None
    """A scenario's folder of results, or a deck's log."""
    overwrite: bool
    """Whether to replace the results or the checkpoint of another input."""
    image: Path | None
    """A PNG of the last state."""
    backend: Literal["auto", "cuda", "wgpu", "cpu"] | None
    device: int | str | Sequence[int] | None
    """An index that `devices` gives, or part of a name. Several indices divide the grid."""
    precision: Literal["f32", "f64"] | None
    """By default f32 for water and f64 for gas."""
    threads: int | None
    """Of the cpu back end."""
    managed: bool
    """Whether to keep the fields in CUDA's managed memory."""
    slabs: int | None
    """The bands of rows to cut the grid into."""
    checkpoint: Path | None
    """Where to save the run now and then, on Ctrl-C, and at its end."""
    checkpoint_every: float | None
    """In seconds of the wall clock."""
    resume: Path | None
    """A checkpoint to go on from."""
    stop_after: int | None
    """The number of the last step to take."""
    progress: Choice
    """Whether a long call reports on standard error, or a function to call in place of that."""


_PATHS = ("out", "image", "movie", "fields", "probes", "line_outs", "checkpoint", "resume")
_COUNTS = ("threads", "slabs", "stop_after", "fields_every")
_FLAGS = ("overwrite", "managed")
_WORDS = {
    "backend": ("auto", "cuda", "wgpu", "cpu"),
    "precision": ("f32", "f64"),
    "walls": ("auto", "reference", "ideal"),
    "arithmetic": ("auto", "fast", "exact"),
}
_IN_ENVIRONMENT = ("backend", "device", "threads", "arithmetic")


def encoded(options: Mapping[str, Any], known: frozenset[str], is_set: bool = False) -> str:
    """As the extension module takes them."""
    for name in options.keys() - known:
        raise TypeError(f"there is no option `{name}`; there are {', '.join(sorted(known))}")
    given = {name: os.environ.get(f"MARSILEA_{name.upper()}") or None for name in _IN_ENVIRONMENT}
    given |= {name: value for name, value in options.items() if value is not None}
    given = {name: value for name, value in given.items() if name not in ("progress", "event")}
    plain = {}
    for name, value in given.items():
        try:
            plain[name] = (
                None if value is None or name not in known else _plain(name, value, is_set)
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"`{name}` cannot be {value!r}: {error}") from None
    return json.dumps({name: value for name, value in plain.items() if value is not None})


def _plain(name: str, value: Any, is_set: bool) -> object:
    if name in _PATHS:
        # A run outlives any change of the current folder. A set's files are in each event's.
        return (
            os.fsdecode(value) if is_set and name != "out" else os.path.abspath(os.fsdecode(value))
        )
    if name in _COUNTS:
        count = int(value) if isinstance(value, str) else operator.index(value)
        least = 1 if name in ("threads", "slabs") else 0
        if not least <= count < 2**32:
            raise ValueError(f"it must be from {least} to {2**32 - 1}")
        return count
    if name in _FLAGS:
        if value not in (True, False):
            raise ValueError("it must be True or False")
        return bool(value)
    if name in _WORDS:
        word = str(value).lower()
        if word not in _WORDS[name]:
            raise ValueError(f"it must be one of {', '.join(_WORDS[name])}")
        return None if word == "auto" else word
    if name == "device":
        return ",".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
    if not 0 <= float(value) < 1e18:
        raise ValueError("it must be a number of seconds, and not negative")
    return float(value)


def devices() -> list[dict[str, Any]]:
    """Every device, with the keys that `marsilea devices --json` gives it, and its `index`.

    Pass its `backend`, and its `index` as `device`, to choose it. That command also says why a
    back end has none.
    """
    return [
        {"index": index, **device}
        for backend in json.loads(_native.devices())
        for index, device in enumerate(backend["devices"])
    ]
