//! `marsilea water`, from a scenario to its files.

use marsilea::run::{Event, Run, Settings};
use marsilea::water::{Options, Scenario};
use marsilea::{Device, Precision, device};
use serde_json::json;

use crate::user::{Folder, assert_holds, assert_near, volume};

const RESULTS: [&str; 16] = [
    "arrival_time.qml",
    "arrival_time.tif",
    "fields.nc",
    "gauges.csv",
    "max_depth.png",
    "max_depth.qml",
    "max_depth.tif",
    "max_hazard.qml",
    "max_hazard.tif",
    "max_level.qml",
    "max_level.tif",
    "max_speed.qml",
    "max_speed.tif",
    "report.html",
    "sections.csv",
    "summary.json",
];

/// 1 mm of rain a second on a closed, level basin of 200 m².
const BASIN: &str = r#"
end_time = 20.0
[grid]
cells = [10, 5]
size = [20.0, 10.0]
origin = [500.0, 700.0]
[terrain]
bed = 3.0
[rain]
mm_per_hour = 3600.0
[[gauge]]
name = "a,b"
at = [501.0, 701.0]
[[section]]
name = "middle"
from = [510.0, 700.0]
to = [510.0, 710.0]
[output]
every = 8.0
gauge_every = 5.0
"#;

fn basin(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("basin.toml", format!("{BASIN}{more}"));
    folder
}

/// The count that follows a classic NetCDF file's four magic bytes.
fn frames(folder: &Folder, path: &str) -> u32 {
    let bytes = folder.bytes(path);
    assert_eq!(&bytes[..4], b"CDF\x02");
    u32::from_be_bytes(bytes[4..8].try_into().unwrap())
}

fn contents(folder: &Folder, name: &str) -> Vec<Vec<u8>> {
    let read = |file| std::fs::read(folder.path(name).join(file)).unwrap();
    RESULTS.into_iter().map(read).collect()
}

#[test]
fn rain_in_a_basin_is_reported_in_every_file() {
    let folder = basin("");
    let report = folder.report("water basin.toml");
    assert_eq!(folder.names_in("basin"), RESULTS);
    assert_eq!(report, folder.json("basin/summary.json"));
    for key in [
        "backend",
        "device",
        "steps",
        "seconds",
        "setup_seconds",
        "max_speed",
    ] {
        assert!(!report[key].is_null(), "{key}");
    }
    let expected = json!({
        "precision": "f32", "scheme": "terrain", "cells": [10, 5], "cell_size": [2.0, 2.0],
        "time": 20.0, "wet_cells": 50,
    });
    assert_holds(&report, expected);
    assert_near(&report["volume"]["rain"], 4.0, 1e-4);
    assert_near(&report["volume"]["final"], 4.0, 1e-4);
    assert_near(&report["max_depth"], 0.02, 1e-3);
    assert_near(&report["gauges"]["a,b"]["peak_level"], 3.02, 1e-5);

    let (header, rows) = folder.table("basin/gauges.csv");
    assert_eq!((header.as_str(), rows.len()), ("time,\"a,b\"", 5));
    for (row, time) in rows.iter().zip([0.0, 5.0, 10.0, 15.0, 20.0]) {
        assert!(
            row[0] == time && (row[1] - 3.0 - 1e-3 * time).abs() < 2e-5,
            "{row:?}"
        );
    }
    assert_eq!(folder.table("basin/sections.csv").0, "time,middle");
    assert_eq!(frames(&folder, "basin/fields.nc"), 4);
    let map = folder.report("info basin/max_level.tif");
    assert_eq!(map["edges"], json!([500.0, 700.0, 520.0, 710.0]));
    assert_near(&map["mean"], 3.02, 1e-5);
}

#[test]
fn every_example_runs_when_saved_and_keeps_its_water() {
    let folder = Folder::new();
    let examples = folder.report("examples");
    let mut examples = examples.as_array().unwrap().clone();
    examples.retain(|example| example["command"] == "water");
    for example in examples {
        let name = example["name"].as_str().unwrap();
        let text = folder.succeeds(&format!("examples {name}")).out;
        let [nx, ny] = [0, 1].map(|axis| example["cells"][axis].as_u64().unwrap());
        let coarse = format!("[{}, {}]", nx / 5, ny / 5);
        folder.write(
            "saved.toml",
            text.replace(&format!("[{nx}, {ny}]"), &coarse),
        );
        let report = folder.report("water saved.toml");
        assert_eq!(report["finished"], true);
        assert_eq!(report["cells"][0], nx / 5);
        let kept = volume(&report, "initial") + volume(&report, "rain") + volume(&report, "inflow")
            - volume(&report, "outflow")
            - volume(&report, "infiltration");
        assert_near(&report["volume"]["final"], kept, 1e-4);
    }
}

#[test]
fn an_outfall_lets_nothing_in() {
    let folder = Folder::new();
    // Each current runs away from two of the edges.
    for discharge in [0.5, -0.5] {
        let scenario = format!(
            "end_time = 2.0
            grid = {{ cells = [10, 10], size = [20.0, 20.0] }}
            initial = {{ depth = 1.0, discharge_x = {discharge}, discharge_y = {discharge} }}
            boundary = {{ west = 'outfall', east = 'outfall', south = 'outfall', north = 'outfall' }}"
        );
        folder.write("current.toml", scenario);
        let report = folder.report("water current.toml");
        assert_eq!(volume(&report, "inflow"), 0.0);
        assert!(volume(&report, "outflow") > 10.0);
        assert_near(
            &report["volume"]["final"],
            400.0 - volume(&report, "outflow"),
            1e-5,
        );
    }
}

#[test]
fn a_stopped_run_writes_its_last_state() {
    let folder = Folder::new();
    let report = folder.report("water --stop-after 3 --image end.png");
    let expected = json!({"steps": 3, "scheme": "force", "finished": false});
    assert_holds(&report, expected);
    assert_eq!(folder.names(), ["dam-break", "end.png"]);
    assert_eq!(frames(&folder, "dam-break/fields.nc"), 2);
}

#[test]
fn filming_changes_no_result() {
    let folder = Folder::new();
    folder.write("wave.toml", folder.run("examples dam-break").out);
    folder.edit("wave.toml", "512", "96");
    folder.succeeds("water wave.toml --out plain");
    folder.succeeds("water wave.toml --out filmed --movie filmed/wave.gif");
    assert!(contents(&folder, "plain")[..9] == contents(&folder, "filmed")[..9]);
    let frames = folder.gif_frames("filmed/wave.gif");
    assert!((90..=102).contains(&frames.len()), "{}", frames.len());
    let moves = |frame: &gif::Frame| {
        let is_drawn = |index: &&u8| Some(**index) != frame.transparent;
        frame.buffer.iter().filter(is_drawn).count() > 5000
    };
    assert!(frames.iter().all(moves));
}

#[test]
fn the_large_outputs_can_be_switched_off() {
    let folder = basin("");
    let full = folder.report("water basin.toml --out full");
    folder.write("basin.toml", format!("{BASIN}fields = false\nmaps = false"));
    let light = folder.report("water basin.toml");
    assert_eq!(
        folder.names_in("basin"),
        ["gauges.csv", "report.html", "sections.csv", "summary.json"]
    );
    assert_eq!(light["gauges"], full["gauges"]);
    assert!(light["device_bytes"].as_u64() < full["device_bytes"].as_u64());
    folder.succeeds("water basin.toml --out full");
    assert_eq!(folder.names_in("full"), folder.names_in("basin"));
}

#[test]
fn a_gis_is_left_no_statistics_or_pyramids_of_the_run_before() {
    let folder = basin("");
    folder.succeeds("water basin.toml");
    let style = "basin/max_depth.qml";
    folder.write(style, "a style");
    let before = folder.names_in("basin");
    for stale in [
        "max_depth.tif.aux.xml",
        "max_speed.tif.ovr",
        "fields.nc.aux.xml",
    ] {
        folder.write(&format!("basin/{stale}"), "of the run before");
    }
    folder.succeeds("water basin.toml");
    assert_eq!(folder.names_in("basin"), before);
}

#[test]
fn bad_input_leaves_earlier_results_alone() {
    let folder = basin("");
    folder.succeeds("water basin.toml");
    let before = contents(&folder, "basin");
    let header = "xllcorner 500\nyllcorner 700\ncellsize 2\n";
    folder.write("short.asc", format!("ncols 10\nnrows 5\n{header}1 2 3"));
    folder.write(
        "vast.asc",
        format!("ncols 1000000\nnrows 1000000\n{header}1 2 3"),
    );
    folder.write("rain.csv", "time,rain\n0,1\n20,1\n10,1\n");
    for (good, bad, message) in [
        ("bed = 3.0", "bed = 'short.asc'", "short.asc"),
        ("bed = 3.0", "bed = 'vast.asc'", "vast.asc"),
        (
            "bed = 3.0",
            "bed = 'basin/max_level.tif'\nmanning = 0\nnodata = 'outfall'",
            "which the run reads",
        ),
        ("3600.0", "'rain.csv'", "rain.csv:4"),
        ("501.0", "499.0", "basin.toml:13: gauge \"a,b\""),
        ("end_time", "scheme = 'hll'\nend_time", "cannot take rain"),
    ] {
        folder.write("basin.toml", BASIN.replace(good, bad));
        folder.run("water basin.toml").ended(2, message);
        assert!(before == contents(&folder, "basin"), "{bad}");
    }
}

#[test]
fn outputs_that_cannot_be_written_are_found_before_the_run() {
    let folder = basin("");
    std::fs::create_dir_all(folder.path("taken/max_speed.tif")).unwrap();
    for (options, message) in [
        ("--out taken", "max_speed.tif: cannot be written"),
        ("--out basin.toml", "is a file"),
        ("--movie missing/a.gif", "cannot be written"),
        ("--movie a.mp4", "only GIF"),
        ("--image basin/max_depth.png", "would overwrite"),
    ] {
        folder.refuses_at_once(&format!("water basin.toml {options}"), message);
    }
    assert_eq!(folder.names(), ["basin.toml", "taken"]);
}

#[test]
fn a_breakdown_keeps_the_frames_before_it() {
    let folder = Folder::new();
    let coarse = folder.run("examples dam-break").out.replace("512", "32");
    folder.write("long.toml", format!("dt = 1.0\n{coarse}"));
    folder.run("water long.toml").ended(1, "broke down");
    assert_eq!(frames(&folder, "long/fields.nc"), 1);
}

#[test]
fn a_bare_raster_gets_a_scenario_that_runs() {
    let folder = Folder::new();
    folder.write("dem.asc", include_str!("../data/scenario-1/bed.asc"));
    let advice = folder.run("water dem.asc").ended(2, "not a scenario").err;
    folder.write("flood.toml", advice.split_once("\n\n").unwrap().1);
    let report = folder.report("water flood.toml");
    assert_near(&report["volume"]["rain"], 11.0 * 4.0 * 0.05, 1e-4);
}

#[test]
fn info_describes_a_scenario_without_running_it() {
    let folder = basin("");
    let info = folder.report("info basin.toml");
    assert_eq!(info["edges"], json!([500.0, 700.0, 520.0, 710.0]));
    assert!(folder.succeeds("info town").out.contains("320 x 200"));
    folder
        .run("water bm_short")
        .ended(2, "for `marsilea hydro`");
    assert_eq!(folder.names(), ["basin.toml"]);
}

/// As `examples/flood_maps.rs` does it.
#[test]
fn the_library_writes_the_same_files_as_the_command_line() {
    let folder = basin("");
    folder.succeeds("water basin.toml --backend cpu --movie basin.gif");

    let mut request = device::Request::default();
    (request.backend, request.precision) = (Some(device::Backend::Cpu), Precision::F32);
    let device = Device::open(&request).unwrap();
    let scenario = Scenario::read(folder.path("basin.toml")).unwrap();
    let mut settings = Settings::default();
    settings.out = Some(folder.path("library"));
    settings.movie = Some(folder.path("library.gif"));
    let start = || Run::water(&device, &scenario, &Options::default(), &settings);
    let mut run = start().unwrap();
    let second = start().unwrap_err().to_string();
    assert!(second.contains("another run is writing"));
    let mut rows = Vec::new();
    while let Some(event) = run.next_event().unwrap() {
        if let Event::Sample(sample) = event {
            rows.push(sample.time);
        }
    }
    let summary = run.finish().unwrap();

    assert_eq!(rows, [0.0, 5.0, 10.0, 15.0, 20.0]);
    assert_eq!(folder.names_in("library"), RESULTS);
    let files = RESULTS.iter().filter(|name| **name != "summary.json");
    for end in files.map(|name| format!("/{name}")).chain([".gif".into()]) {
        let [ours, theirs] = ["library", "basin"].map(|it| folder.bytes(&format!("{it}{end}")));
        assert!(ours == theirs, "{end}");
    }
    let [mut ours, mut theirs] =
        ["library", "basin"].map(|it| folder.json(&format!("{it}/summary.json")));
    assert_eq!(ours, json!(summary));
    assert_eq!(ours["reading_seconds"], 0.0);
    for report in [&mut ours, &mut theirs] {
        (report.as_object_mut().unwrap()).retain(|key, _| !key.ends_with("seconds"));
        // Only the program knows its commit.
        report["provenance"]["commit"].take();
    }
    assert_eq!(ours, theirs);
}

#[test]
fn files_do_not_depend_on_the_threads_that_write_them() {
    // Four strips, of which the southern one is short.
    let text = "steps = 3
        grid = { cells = [700, 300], size = [700.0, 300.0] }
        terrain.bed = 0.0
        initial.region = [{ circle = { centre = [300.0, 140.0], radius = 130.0 }, depth = 2.0 }]";
    let [one, five] = ["1", "5"].map(|threads| {
        let folder = Folder::on_cpu().with_env("RAYON_NUM_THREADS", threads);
        folder.write("pond.toml", text);
        folder.succeeds("water pond.toml");
        let mut files = folder.files("pond");
        files.remove("summary.json");
        files
    });
    assert!(one.len() == RESULTS.len() - 1 && one == five);
}

#[test]
fn only_a_small_grid_has_its_velocity_written_unasked() {
    for (rows, key, expected) in [
        (500, "", true),
        (501, "", false),
        (501, "velocity = true", true),
        (5, "velocity = false", false),
    ] {
        let (folder, grid) = (Folder::on_cpu(), format!("[1000, {rows}]"));
        let text = BASIN.replace("[10, 5]", &grid) + "maps = false\n" + key;
        folder.write("basin.toml", text);
        folder.succeeds("water basin.toml --stop-after 0");
        let fields = std::fs::read(folder.path("basin/fields.nc")).unwrap();
        let header = String::from_utf8_lossy(&fields[..4000]);
        assert_eq!(
            header.contains("velocity_x"),
            expected,
            "{rows} rows, {key}"
        );
    }
}
