"""Draws `docs/img/field-cases.png` from the results that the field tests leave."""

import json
import os
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import xarray
from matplotlib.axes import Axes
from PIL import Image
from rasterio import open as open_raster

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "target/tmp/field"
DATA = Path(os.environ["MARSILEA_DATA"]) / "water"
OBSERVED, COMPUTED = "#e08a3c", "#1f4e79"


def table(path: Path) -> np.ndarray:
    return np.genfromtxt(path, delimiter=",", skip_header=1)


def history(
    axes: Axes, title: str, observed: np.ndarray, computed: np.ndarray, start: float
) -> None:
    """Each array has a column of times and one of levels."""
    for (time, level), colour, width in (
        (observed.T, OBSERVED, 2.5),
        (computed.T, COMPUTED, 1.2),
    ):
        axes.plot(time, 1000 * level, color=colour, linewidth=width)
    axes.set(title=title, xlabel="s", ylabel="level, mm", xlim=(start, computed[-1, 0]))


def points(axes: Axes, title: str, case: str, file: str, column: int, key: str) -> None:
    gauges = json.loads((RESULTS / case / "summary.json").read_text())["gauges"]
    path = DATA / case.split("-")[0] / file
    names = [line.split(",")[0] for line in path.read_text().splitlines()[1:]]
    axes.plot(names, table(path)[:, column], "o", color=OBSERVED, markersize=8)
    axes.plot(names, [gauges[name][key] for name in names], "x", color=COMPUTED)
    axes.set(title=title, ylabel="s" if key.endswith("time") else "m")
    axes.tick_params("x", labelrotation=90 if len(names) > 5 else 0)


def run_up(axes: Axes) -> None:
    """The highest bed that was wetted, round the conical island from the south."""
    folder = RESULTS / "conical-island"
    with open_raster(folder / "max_depth.tif") as depth:
        wetted = xarray.open_dataset(folder / "fields.nc").bed.where(depth.read(1)[::-1] > 1e-3)
    angle = np.degrees(np.arctan2(wetted.x - 12.96, 13.8 - wetted.y)) % 360
    angles = np.arange(2.5, 360, 5)
    highest = [1000 * wetted.where(abs(angle - a) <= 2.5).max() for a in angles]
    observed = table(DATA / "conical-island/runup-b.csv")
    axes.plot(observed[:, 0], 1000 * observed[:, 1], "o", color=OBSERVED)
    axes.plot(angles, highest, color=COMPUTED, linewidth=1.2)
    axes.set(title="Conical island, run-up", xlabel="degrees; 90 is the lee", ylabel="mm")


def main() -> None:
    plt.rcParams.update({"font.size": 9})
    figure, grid = plt.subplots(4, 3, figsize=(11, 10), layout="constrained")
    figure.suptitle("Computed (blue) and observed (orange)")
    panels = iter(grid.flat)

    ours, theirs = (table(root / "monai/gauges.csv") for root in (RESULTS, DATA))
    for column, name in enumerate((5, 7, 9), start=1):
        pair = [0, column]
        history(next(panels), f"Monai, gauge {name}", theirs[:, pair], ours[:, pair], 10)

    for title, file, column, key in (
        ("police marks", "police.csv", 3, "peak_level"),
        ("peaks at the gauges", "gauges.csv", 3, "peak_level"),
        ("arrivals", "gauges.csv", 4, "arrival_time"),
    ):
        points(next(panels), f"Malpasset, {title}", "malpasset-30m", file, column, key)
    points(next(panels), "Merewether, levels", "merewether", "peaks.csv", 3, "final_level")

    run_up(next(panels))
    ours = table(RESULTS / "conical-island/gauges.csv")
    theirs = table(DATA / "conical-island/gauges-b.csv")
    theirs -= [20, *theirs[:125, 1:].mean(axis=0)]  # as the test does: still water is zero
    for column, name in enumerate((6, 9, 16, 22), start=1):
        title = f"Conical island, gauge {name}"
        history(next(panels), title, theirs[:, [0, column + 4]], ours[:, [0, column]], 5)
    picture = ROOT / "docs/img/field-cases.png"
    figure.savefig(picture, dpi=90)
    Image.open(picture).convert("RGB").quantize(64).save(picture, optimize=True)


if __name__ == "__main__":
    main()
