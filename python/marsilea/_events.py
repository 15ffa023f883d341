"""The results of a set of events."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from . import _folder, _options
from ._result import Result
from .errors import InputError


class Events(Mapping[str, Result]):
    """A finished set, from its folder. It gives each event's `Result` by its name."""

    def __init__(self, folder: _options.Path) -> None:
        self.folder = Path(os.path.abspath(folder))
        """Where its files are."""
        self.summary = _folder.summary_in(self.folder)
        """What `marsilea water --json` prints."""
        if "events" not in self.summary:
            raise InputError(f"{self.folder} holds a single run; `marsilea.open` reads it")
        self._names = [str(it["event"]["name"]) for it in self.summary["events"]]
        self.envelope = _folder.maps_in(self.folder / "envelope", with_events=True)
        """The greatest of each map. `max_depth_event` and so on number the events from 1."""
        nests = (self.folder / "envelope" / it for it in self.summary["events"][0].get("nests", {}))
        self.nest_envelopes = {
            it.name: _folder.maps_in(it, with_events=True) for it in nests if it.is_dir()
        }
        """Likewise on each nest, by its name."""

    def __getitem__(self, name: str) -> Result:
        if name not in self._names:
            raise KeyError(name)
        return _folder.open(self.folder / name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<marsilea.water.Events in {self.folder}: {', '.join(self._names)}>"
