import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rioxarray
import xarray as xr
from matplotlib.figure import Figure

import marsilea
from marsilea import FileError, InputError

GAUGE = '=<b>pond</b>, "low"'


def untimed(summary):
    varying = ("seconds", "provenance")
    return {key: value for key, value in summary.items() if not key.endswith(varying)}


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_run_writes_the_command_lines_bits(study, command, precision):
    printed = command("marsilea", "water", study, "--json", "--precision", precision).stdout
    result = marsilea.water.run(study, out="ours", precision=precision)
    assert untimed(result.summary) == untimed(json.loads(printed))
    for name in ("fields.nc", "gauges.csv", "sections.csv", "max_depth.tif", "arrival_time.tif"):
        assert Path("ours", name).read_bytes() == Path("study", name).read_bytes()


def test_a_result_in_memory_is_that_of_the_folder(study):
    ours, stored = marsilea.water.run(study), marsilea.water.run(study, out="out")
    assert sorted(path.name for path in Path().iterdir()) == ["dem.tif", "out", "study.toml"]
    assert untimed(ours.summary) == untimed(stored.summary)
    xr.testing.assert_equal(ours.maps, stored.maps)
    xr.testing.assert_equal(ours.fields, stored.fields)
    assert ours.fields.time[1] == np.datetime64("2024-02-04T13:00:50")
    for name in ours.maps:
        assert ours.maps[name].attrs == stored.maps[name].attrs
    for name in ("gauges", "sections"):
        pd.testing.assert_frame_equal(getattr(ours, name), getattr(stored, name), check_dtype=False)
    assert list(stored.gauges) == [GAUGE, "date"]
    assert stored.gauges.date[60] == pd.Timestamp("2024-02-04T14:01:00+01:00")


@pytest.mark.parametrize("out", [None, "out"])
def test_maps_lie_where_gdal_puts_the_dem(study, out):
    result = marsilea.water.run(study, out=out)
    dem = rioxarray.open_rasterio("dem.tif", masked=True).squeeze()
    for array in (result.maps.max_depth, result.fields.depth, result.fields.bed):
        assert array.rio.crs == dem.rio.crs
        assert array.attrs["units"] == "m"
    assert "UTM zone 11N" in result.crs
    assert np.array_equal(result.fields.bed[::-1], dem, equal_nan=True)
    assert np.allclose(result.maps.y[::-1], dem.y, rtol=0, atol=1e-6)
    assert (result.maps.max_level - result.fields.bed).shape == (20, 30)
    peak = result.summary["peak_depth"]
    at = dict(zip("xy", peak["at"]))
    assert result.maps.max_depth.sel(at, method="nearest") == np.float32(peak["value"])


@pytest.mark.parametrize(
    "part", [np.s_[3, 4], np.s_[3:9:2, ::-3], np.s_[-1], np.s_[[5, 1, 5], 2:4], np.s_[4:4]]
)
def test_any_part_is_read_as_it_is_in_the_whole(study, part):
    whole = marsilea.water.run(study, out="out").load()
    lazy = marsilea.open("out")
    xr.testing.assert_identical(lazy.maps.max_speed[part], whole.maps.max_speed[part])
    xr.testing.assert_identical(lazy.fields.depth[2][part], whole.fields.depth[2][part])


def test_a_folder_is_read_only_when_it_is_used_and_never_mixed_with_a_rerun(study):
    first = marsilea.water.run(study, out="out")
    kept = first.maps.max_depth.values.copy()
    marsilea.water.run(study, out="out", stop_after=3)
    assert np.array_equal(first.maps.max_depth, kept, equal_nan=True)
    for unread in (first.maps.max_speed, first.fields.depth):
        with pytest.raises(FileError, match="has been replaced"):
            unread.load()
    loaded = marsilea.open("out").load()
    shutil.rmtree("out")
    assert loaded.fields.depth.max() > 0


def test_results_can_be_pickled_and_stored(study):
    for out in (None, "out"):
        result = marsilea.water.run(study, out=out)
        xr.testing.assert_identical(pickle.loads(pickle.dumps(result)).maps, result.maps)
        result.maps.to_netcdf("maps.nc")
        result.maps.max_depth.rio.to_raster("depth.tif")
        xr.testing.assert_allclose(marsilea.open_raster("depth.tif"), result.maps.max_depth)


def test_results_of_the_first_release_open():
    result = marsilea.open(
        next(
            (Path(__file__).parents[2] / "tests/data/results-unrecorded").rglob("summary.json")
        ).parent
    )
    assert result.maps.max_depth.max() > 0
    assert "at step 2, time 8 s" in result._repr_html_()


def test_a_folder_with_no_run_is_refused():
    with pytest.raises(FileError, match="holds no finished run"):
        marsilea.open(".")
    Path("summary.json").write_text("[]")
    with pytest.raises(InputError, match="not the summary of a run"):
        marsilea.open(".")


def test_another_dicts_results_are_not_replaced_unasked(flood):
    marsilea.water.run(flood, out="out")
    marsilea.water.run(flood, out="out")
    before = Path("out/max_depth.tif").read_bytes()
    flood["terrain"]["bed"][7, 7] -= 1
    with pytest.raises(InputError, match="--overwrite"):
        marsilea.water.run(flood, out="out")
    assert Path("out/max_depth.tif").read_bytes() == before
    marsilea.water.run(flood, out="out", overwrite=True)
    assert Path("out/max_depth.tif").read_bytes() != before


def test_frames_that_would_fill_the_memory_are_refused_at_once(flood):
    flood |= {"end_time": 1e5, "output": {"every": 1.0}, "grid": {"cell_size": 1.0}}
    flood |= {"terrain": {"bed": np.zeros((200, 200)), "manning": 0}, "section": []}
    with pytest.raises(InputError, match="give `out`"):
        marsilea.water.run(flood)


def test_the_plot_has_the_flood_over_the_relief(study):
    result = marsilea.water.run(study)
    relief, water = result.plot(ax=Figure().subplots(), wet_depth=0.1).images
    deep = (result.maps.max_depth > 0.1).values
    assert 0 < deep.sum() < 300
    assert np.array_equal(~water.get_array().mask, deep)
    assert water.origin == relief.origin == "lower"
    assert water.get_extent() == pytest.approx(
        [400_000.1, 400_300.1, 3_800_000.3, 3_800_200.3], abs=1e-6
    )
    # The valley's northern side faces away from the light.
    assert relief.get_array()[10:17].mean() < relief.get_array()[1:6].mean()
    with pytest.raises(InputError, match="there are max_depth"):
        result.plot("depth")


def test_a_notebook_shows_names_as_text(study):
    page = marsilea.water.run(study)._repr_html_()
    assert "&lt;b&gt;pond" in page and "<b>" not in page
    assert "data:image/png;base64," in page


@pytest.mark.parametrize("out", [None, "out"])
@pytest.mark.parametrize("output", [{}, {"maps": False}, {"fields": False}])
def test_a_dry_channel_with_few_outputs_still_shows_itself(out, output):
    scenario = {"steps": 2, "grid": {"cells": [9, 1], "cell_size": 1}, "output": output}
    result = marsilea.water.run(scenario, out=out)
    assert result.gauges.empty and result.crs is None
    assert ("<img" in result._repr_html_()) == output.get("maps", True)
    assert "9 x 1" in repr(result)


def test_a_dry_map_has_no_negative_depths_on_its_scale():
    result = marsilea.water.run({"steps": 1, "grid": {"cells": [4, 4], "cell_size": 1}})
    assert result.plot().images[-1].get_clim() == (0, 1)
