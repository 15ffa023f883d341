"""Runs the examples of the README and the manual, as the Markdown has them, and follows links."""

import json
import os
import re
import shlex
import subprocess
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import pytest
from rasterio import Affine

from conftest import PROGRAM, ROOT, Marsilea
from rasters import ramp, write, write_era5, write_gebco, write_radar

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Their blocks are parts of one file, so each has a test of its own that runs them.
STUDY, PORT = ROOT / "docs" / "study-tutorial.md", ROOT / "docs" / "tsunami-tutorial.md"
PROGRAMS = {"marsilea": PROGRAM, "clover_leaf": PROGRAM.with_name("clover_leaf")}
FENCED = re.compile(r"^ *```(\w*)[\w,]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")

# These words stand before the program's name, and say that it is not simply run here.
LAUNCHER = re.compile(r"mpirun|mpiexec|srun|exec|\w+=.*")
NEEDS_A_GPU_OR_TIME = re.compile(
    r"^marsilea (view|bench|check|tune(?!.*--show))\b"
    r"|^marsilea hydro bm\d|^marsilea compare .*\.json\b"
    r"|--backend (cuda|wgpu)|--managed|--device \d+,|--target (ptx|cubin)"
)

# In a deck the last setting holds, so this makes any deck quick.
SHORT_END = " x_cells=40 y_cells=40 end_step=2 test_problem=0\n*endclover"
SCENARIO = 'end_time = 60.0\n[terrain]\nbed = "dem.tif"\nmanning = 0.05\nnodata = "outfall"\n'


@dataclass
class Command:
    """A call of one of our programs."""

    words: list[str]
    is_launched: bool
    output: str | None

    def __str__(self) -> str:
        return " ".join(self.words)


def blocks(page: Path, language: str) -> list[str]:
    found = FENCED.findall(page.read_text())
    return [textwrap.dedent(text) for tag, text in found if tag == language]


def every_block(language: str) -> pytest.MarkDecorator:
    found = [
        pytest.param(text, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, text in enumerate(blocks(page, language))
        if page not in (STUDY, PORT)
    ]
    assert found, f"the manual has no {language} block"
    return pytest.mark.parametrize("block", found)


every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def code_spans(page: Path) -> list[str]:
    return re.findall(r"`([^`]+)`", prose(page))


def commands(script: str) -> Iterator[Command]:
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(re.sub(r"cargo run .*?-- ", "marsilea ", line), None, True, ";&|")
        lexer.whitespace_split = True
        for _, group in groupby(lexer, lambda word: word in ("|", "||", "&&", ";", "&")):
            words = list(group)
            start = next((at for at, word in enumerate(words) if word in PROGRAMS), None)
            if start is not None and (start == 0 or LAUNCHER.fullmatch(words[0])):
                end = next((at for at, word in enumerate(words) if word in (">", ">>")), len(words))
                yield Command(words[start:end], start > 0, next(iter(words[end + 1 :]), None))


def succeed(*words: str) -> str:
    """Runs one of our programs in the current folder, and gives its standard output."""
    ran = subprocess.run(
        [PROGRAMS[words[0]], *words[1:]], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, f"{' '.join(words)}\n{ran.stderr}"
    return ran.stdout


@cache
def flags(*command: str) -> frozenset[str]:
    return frozenset(FLAG.findall(succeed(*command, "--help")))


def assert_flags_exist(words: list[str]) -> None:
    has_subcommand = words[0] == "marsilea" and words[1:] and not words[1].startswith("-")
    known = flags(*words[: 2 if has_subcommand else 1])
    assert set(FLAG.findall(" ".join(words))) <= known, " ".join(words)


def run_briefly(command: Command) -> None:
    words = command.words
    if words[1:2] in (["hydro"], ["water"]) and "--stop-after" not in words:
        words = [*words, "--stop-after", "2"]
    printed = succeed(*words)
    if command.output:
        Path(command.output).write_text(printed.replace("*endclover", SHORT_END))


def write_features() -> None:
    """Writes the vector files that the manual names, on the grid of its DEM."""
    corners = [[403_000, 3_798_000], [405_000, 3_798_000], [405_000, 3_800_000]]
    around = [
        [400_500, 3_796_000],
        [408_000, 3_796_000],
        [408_000, 3_802_000],
        [400_500, 3_802_000],
    ]
    for name, kind, coordinates in [
        ("catchment", "Polygon", [around]),
        ("buildings", "Polygon", [corners]),
        ("landuse", "Polygon", [corners]),
        ("roads", "Polygon", [corners]),
        ("stations", "Point", corners[0]),
        ("sections", "LineString", corners),
    ]:
        feature = {
            "type": "Feature",
            "properties": {"name": name, "class": "park", "floors": 2, "n": 0.04},
            "geometry": {"type": kind, "coordinates": coordinates},
        }
        Path(f"{name}.geojson").write_text(json.dumps(feature))


@pytest.fixture(autouse=True)
def readers_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Has the files that the manual takes its reader to have, and none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("MARSILEA_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MARSILEA_BACKEND", "cpu")
    monkeypatch.setenv("MARSILEA_TUNING", str(tmp_path / "tuning.json"))

    tutorial = ROOT / "docs" / "flood-tutorial.md"
    around_its_grid = Affine(120, 0, 400_200, 0, -120, 3_802_050)
    for name in ("dem.tif", "radar.tif", "chart.tif"):
        write(tmp_path / name, ramp(66, 52), transform=around_its_grid)
    Path("tiles").mkdir()
    for name in ("national.tif", "tiles/west.tif", "site.tif"):
        write(tmp_path / name, 0.02 + 1e-4 * ramp(66, 52), transform=around_its_grid)
    write(tmp_path / "landcover.tif", 11 + 31 * (ramp(66, 52) % 2 > 1), transform=around_its_grid)
    write_features()
    for name in ("clover.in", "my.in"):
        Path(name).write_text("*clover\n state 1 density=1 energy=1\n" + SHORT_END)
    Path("storm.csv").write_text(blocks(tutorial, "csv")[0])
    Path("storm.toml").write_text(blocks(tutorial, "toml")[0])
    Path("flood.toml").write_text(SCENARIO + "[rain]\nmm_per_hour = 50.0\n")
    Path("study.toml").write_text(blocks(ROOT / "docs" / "events.md", "toml")[0])
    for event in ("5pc_30m", "5pc_2h", "1pc_30m", "1pc_2h"):
        Path(f"storm_{event}.csv").write_text("end time (min),rain (mm)\n10,5\n20,9\n30,4\n")
    Path("marks.csv").write_text("x,y,depth\n404000,3799000,0.5\n")
    write(tmp_path / "observed.tif", ramp(66, 52), transform=around_its_grid)
    write_radar(tmp_path / "radar.nc", around_its_grid)
    write_gebco(tmp_path / "gebco.nc")
    write_era5(tmp_path / "era5.nc")
    Path("river.csv").write_text("0,1\n60,2\n")


def test_the_ways_of_writing_a_command_are_all_found() -> None:
    script = """\
        cargo run --release -- hydro    # marsilea in a comment
        cargo install --git URL marsilea
        marsilea examples sod > clover.in && clover_leaf | tail -1
        mpirun -n 2 marsilea water \\
            valley"""
    assert list(commands(script)) == [
        Command(["marsilea", "hydro"], False, None),
        Command(["marsilea", "examples", "sod"], False, "clover.in"),
        Command(["clover_leaf"], False, None),
        Command(["marsilea", "water", "valley"], True, None),
    ]


@every_page
def test_commands_run_or_at_least_parse(page: Path) -> None:
    for command in commands("\n".join(blocks(page, "sh"))):
        if "$" in str(command) or page in (STUDY, PORT):
            assert_flags_exist(command.words)
        elif command.is_launched or NEEDS_A_GPU_OR_TIME.search(str(command)):
            # A bad flag or value is refused before `--help` is reached.
            succeed(*command.words, "--help")
        else:
            run_briefly(command)


@every_page
def test_commands_in_the_text_exist(page: Path) -> None:
    for words in map(str.split, code_spans(page)):
        if words and words[0] in PROGRAMS:
            assert_flags_exist(words)


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("hydro", "marsilea hydro"),
        ("outputs", "marsilea water"),
        ("long-runs", "marsilea water"),
        ("backends", "marsilea check"),
        ("clover-leaf", "clover_leaf"),
    ],
)
def test_tables_of_options_are_the_programs(page: str, command: str) -> None:
    text = prose(ROOT / "docs" / f"{page}.md")
    listed = set(FLAG.findall(" ".join(re.findall(r"^\| (`--.*?) \|", text, re.MULTILINE))))
    known = flags(*command.split())
    assert listed
    assert listed <= known
    if page not in ("long-runs", "backends"):
        assert known - listed == {"--help", "--version"}


@every_block("toml")
def test_toml_is_accepted(block: str, marsilea: Marsilea) -> None:
    tables = tomllib.loads(block)
    if "dependencies" in tables:
        ours = tomllib.loads((ROOT / "Cargo.toml").read_text())["features"]
        assert set(tables["dependencies"]["marsilea"].get("features", [])) <= set(ours)
    else:
        Path("block.toml").write_text(block if "end_time" in tables else SCENARIO + block)
        marsilea("water", "block.toml", "--stop-after", "2")


def test_the_tsunami_reaches_its_buoy_and_the_coast(marsilea: Marsilea) -> None:
    page = ROOT / "docs" / "tsunamis.md"
    Path("chile.toml").write_text(blocks(page, "toml")[0])
    printed = marsilea("water", "chile.toml")
    assert "Moment magnitude: 8.89" in printed.stdout and "Peak run-up" in printed.stdout
    assert "warning" not in printed.stderr
    buoy = json.loads(Path("chile/summary.json").read_text())["gauges"]["buoy"]
    # The crest starts 370 km away, and travels at 198 m/s.
    assert buoy["peak_time"] == pytest.approx(1870, rel=0.08)
    maps = [span for span in code_spans(page) if span.endswith(".tif")]
    assert len(maps) == 5 and all(Path("chile", name).exists() for name in maps)


def test_the_storm_lifts_the_open_sea_by_the_inverse_barometer(marsilea: Marsilea) -> None:
    storm = blocks(ROOT / "docs" / "surge.md", "toml")[0].replace("86400", "36000")
    Path("surge.toml").write_text(storm + '[[gauge]]\nname = "eye"\nat = [-75.05, -34.55]\n')
    marsilea("water", "surge.toml")
    eye = json.loads(Path("surge/summary.json").read_text())["gauges"]["eye"]
    assert eye["final_level"] == pytest.approx(4000 / (1025 * 9.81), rel=0.05)


@every_block("csv")
def test_series_are_accepted(block: str, marsilea: Marsilea) -> None:
    Path("storm.csv").write_text(block)
    marsilea("info", "storm.toml")


def test_the_deck_is_accepted_without_a_warning(marsilea: Marsilea) -> None:
    Path("block.in").write_text(blocks(ROOT / "docs" / "decks.md", "text")[0])
    assert "warning" not in marsilea("hydro", "block.in", "--stop-after", "1").stderr


def test_the_tuning_file_is_accepted(marsilea: Marsilea) -> None:
    Path("tuning.json").write_text(blocks(ROOT / "docs" / "tuning.md", "json")[0])
    assert "passed over" not in marsilea("tune", "--show").stderr


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^):]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@every_page
def test_links_and_paths_resolve(page: Path) -> None:
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"
    for span in code_spans(page):
        if re.fullmatch(
            r"(\.ci|assets|crates|docs|examples|python|shaders|src|tests|web)/[\w./-]*", span
        ):
            assert (ROOT / span).exists()


def test_the_readme_leads_to_every_page() -> None:
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}


def test_the_readme_has_one_picture() -> None:
    assert prose(PAGES[0]).count("![") == 1
