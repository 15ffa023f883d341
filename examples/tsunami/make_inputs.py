"""Writes the files of docs/tsunami-tutorial.md into the current folder. It needs only Python.

The place is made up: a trench, a shelf and a bay, with a harbour and a town at its head.
"""

import math
import struct
from pathlib import Path

# The harbour, in degrees and in UTM zone 18 south.
LON, LAT = -75.0, -15.5
EASTING, NORTHING = 500_000, 8_286_370
METRES_A_DEGREE = (107_300, 110_650)
CELL = 1 / 240
PIXEL = 15


def ground(x: float, y: float) -> float:
    """The elevation, so many metres east and north of the harbour."""
    inland = x + 2500 * (1 - math.exp(-((y / 2200) ** 2)))
    if inland > 0:
        return min(0.012 * inland + (inland / 300) ** 2, 900)
    shelf = 140 * (1 - math.exp(inland / 14_000))
    return -shelf - 3900 / (1 + math.exp((inland + 42_000) / 4000))


def surveyed(x: float, y: float) -> float:
    """With what only a survey shows: a dredged basin, a quay, two breakwaters and uneven ground."""
    height = ground(x, y) + 0.15 * math.sin(x / 47 + y / 83) * math.sin(y / 59)
    if abs(y) < 300 and -500 < x < 120:
        height = -7.0 if x < 0 else 2.5
    is_outer = abs(x + 520) < 20 and 60 < abs(y) < 340
    is_side = abs(abs(y) - 320) < 20 and -540 < x < 60
    return 3.5 if is_outer or is_side else height


def write_gebco() -> None:
    """A classic NetCDF file, with the variables that GEBCO's site gives."""
    lons = [-76.75 + CELL * (i + 0.5) for i in range(480)]
    lats = [-16.25 + CELL * (j + 0.5) for j in range(360)]
    east, north = METRES_A_DEGREE
    heights = [round(ground((x - LON) * east, (y - LAT) * north)) for y in lats for x in lons]

    def ints(*values: int) -> bytes:
        return struct.pack(f">{len(values)}i", *values)

    def text(words: str) -> bytes:
        return ints(len(words)) + words.encode() + bytes(-len(words) % 4)

    variables = [
        ("lon", [0], "degrees_east", 6, struct.pack(f">{len(lons)}d", *lons)),
        ("lat", [1], "degrees_north", 6, struct.pack(f">{len(lats)}d", *lats)),
        ("elevation", [1, 0], "m", 3, struct.pack(f">{len(heights)}h", *heights)),
    ]

    def header(start: int) -> bytes:
        dimensions = text("lon") + ints(len(lons)) + text("lat") + ints(len(lats))
        out = b"CDF\x01" + ints(0, 10, 2) + dimensions + ints(0, 0, 11, len(variables))
        for name, axes, unit, kind, values in variables:
            units = ints(12, 1) + text("units") + ints(2) + text(unit)
            out += text(name) + ints(len(axes), *axes) + units + ints(kind, len(values), start)
            start += len(values)
        return out

    body = b"".join(values for *_, values in variables)
    Path("gebco.nc").write_bytes(header(len(header(0))) + body)


def write_survey() -> None:
    (west, south), (columns, rows) = (-1200, -750), (140, 100)
    head = f"ncols {columns}\nnrows {rows}\nxllcorner {EASTING + west}\n"
    head += f"yllcorner {NORTHING + south}\ncellsize {PIXEL}\n"
    xs = [west + PIXEL * (i + 0.5) for i in range(columns)]
    ys = [south + PIXEL * (j + 0.5) for j in reversed(range(rows))]
    lines = (" ".join(f"{surveyed(x, y):.2f}" for x in xs) for y in ys)
    Path("harbour.asc").write_text(head + "\n".join(lines) + "\n")


write_gebco()
write_survey()
