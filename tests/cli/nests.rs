//! Finer grids inside the main one.

use marsilea::Precision;
use marsilea::run::{Run, Settings};
use marsilea::water::description::Series;
use marsilea::water::{Attachments, Field, Options, Sample, Scenario, Solver};
use marsilea_device::testing::devices;

use crate::tsunami::{value_at, write_raster};
use crate::user::{Folder, assert_near, volume};

/// The inner nest comes first, and its cells do not line up with its parent's.
const COAST: &str = "end_time = 150
terrain = { bed = { file = 'coast.asc', crs = 'local' }, manning = 0.025 }
initial.sea = { level = 0.0 }
initial.region = [{ circle = { centre = [700, 900], radius = 400 }, level = 1.5 }]
boundary.all = 'open'
output = { every = 50, extra_maps = ['waves'] }
gauge = [
    { name = 'sea', at = [550, 550] },
    { name = 'quay', at = [2250, 1005] },
    { name = 'shelf', at = [1650, 710] },
]
section = [{ name = 'mouth', from = [2100, 900], to = [2100, 1100] }]
[[nest]]
name = 'harbour'
bed = { file = 'harbour.asc', crs = 'local' }
[[nest]]
name = 'bay'
origin = [1500, 500]
size = [1300, 1100]
ratio = 3
";

/// The shore is at x = 2400. The harbour's raster has another bed, and a hollow behind a dune.
fn coast() -> Folder {
    let folder = Folder::on_cpu();
    write_raster(&folder, "coast.asc", [30, 20], [0.0, 0.0, 100.0], |x, _| {
        (0.03 * (x - 2400.0)).max(-40.0)
    });
    write_raster(
        &folder,
        "harbour.asc",
        [44, 32],
        [2010.0, 790.0, 14.0],
        |x, y| match x {
            ..2500.0 => 0.025 * (x - 2380.0) + (y / 40.0).sin(),
            _ => -2.0,
        },
    );
    folder.write("s.toml", COAST);
    folder
}

#[track_caller]
fn assert_same_results(folder: &Folder, [a, b]: [&str; 2]) {
    for grid in ["", "bay", "harbour"] {
        for file in [
            "max_speed.tif",
            "wave_height.tif",
            "fields.nc",
            "gauges.csv",
            "sections.csv",
        ] {
            let [a, b] =
                [a, b].map(|it| std::fs::read(folder.path(it).join(grid).join(file)).unwrap());
            assert!(a == b, "{grid}/{file}");
        }
    }
}

#[test]
fn each_nest_has_a_folder_and_a_gauge_reads_the_finest_grid() {
    let folder = coast();
    let info = folder.report("info s.toml");
    assert_eq!(info["nests"]["harbour"]["parent"], "bay");
    assert_eq!(info["nests"]["bay"]["cells"], serde_json::json!([39, 33]));

    let report = folder.report("water s.toml");
    let harbour = &report["nests"]["harbour"];
    assert_eq!(harbour["time"], 150.0);
    assert!(harbour["steps"].as_u64() > report["steps"].as_u64());
    assert_eq!(report["gauges"]["quay"], harbour["gauges"]["quay"]);
    assert_eq!(report["sections"]["mouth"], harbour["sections"]["mouth"]);
    for (gauge, grid, at) in [
        ("sea", "", [550.0, 550.0]),
        ("shelf", "bay", [1650.0, 710.0]),
        ("quay", "harbour", [2250.0, 1005.0]),
    ] {
        let mapped = value_at(&folder, &format!("s/{grid}/max_level.tif"), at);
        assert!(mapped > 0.1, "{gauge}");
        assert_near(&report["gauges"][gauge]["peak_level"], mapped, 1e-5);
    }
    let rows = folder.table("s/gauges.csv").1;
    let highest = rows.iter().map(|row| row[2]).fold(0.0, f64::max);
    assert_near(&report["gauges"]["quay"]["peak_level"], highest, 0.02);
    assert_eq!(folder.table("s/harbour/gauges.csv").1.len(), rows.len());
    // The hollow meets the nest's edges, and is still no part of the sea.
    assert_eq!(
        value_at(&folder, "s/harbour/max_depth.tif", [2560.0, 800.0]),
        0.0
    );
    assert!(folder.read("s/report.html").contains("href=\"./harbour"));
}

#[test]
fn slabs_and_a_checkpoint_change_no_bit() {
    let folder = coast();
    for every in ["", "gauge_every = 0.7, "] {
        folder.write(
            "s.toml",
            COAST.replace("output = { ", &format!("output = {{ {every}")),
        );
        folder.succeeds("water s.toml --out whole");
        folder.succeeds("water s.toml --out slabs --slabs 4");
        assert_same_results(&folder, ["whole", "slabs"]);
        folder.succeeds("water s.toml --out parts --checkpoint saved --stop-after 47");
        folder.succeeds("water s.toml --out parts --resume saved --slabs 2");
        assert_same_results(&folder, ["whole", "parts"]);
    }
    let with_nests = folder.read("s.toml");
    for other in [
        &with_nests.replace("ratio = 3", "ratio = 4"),
        with_nests.split("[[nest]]").next().unwrap(),
    ] {
        folder.write("s.toml", other);
        (folder.run("water s.toml --out other --resume saved")).ended(2, "differs in its nests");
    }
}

#[test]
fn how_far_a_parent_runs_ahead_changes_no_bit_on_any_back_end() {
    let folder = coast();
    // Many more steps than a rim holds.
    folder.write(
        "s.toml",
        COAST
            .replace("end_time = 150", "steps = 160")
            .replace("every = 50", "gauge_every = 3"),
    );
    let scenario = Scenario::read(folder.path("s.toml")).unwrap();
    for device in devices(Precision::F32) {
        let outcome = |steps: u64| -> (Vec<f64>, Vec<Sample>) {
            let mut solver = Solver::new(&device, &scenario, &Options::default()).unwrap();
            while !solver.is_finished() {
                let time = solver.advance(steps).unwrap().time;
                assert_eq!(solver.nest("harbour").unwrap().latest().time, time);
            }
            let depths = solver.nest("harbour").unwrap().read(Field::Depth);
            (depths.unwrap(), solver.take_samples())
        };
        assert!(outcome(u64::MAX) == outcome(7), "{device:?}");
    }
}

#[test]
fn a_still_sea_stays_still_and_an_earthquake_moves_every_grid() {
    let folder = coast();
    let still = COAST.replace("initial.region", "# ");
    folder.write("s.toml", &still);
    let report = folder.report("water s.toml");
    for nest in ["bay", "harbour"] {
        assert!(report["nests"][nest]["peak_speed"]["value"].as_f64() < Some(1e-5));
    }
    // The raster reaches into the bay, but not to the harbour.
    write_raster(
        &folder,
        "uplift.asc",
        [18, 20],
        [0.0, 0.0, 100.0],
        |_, _| 0.5,
    );
    folder.write(
        "s.toml",
        format!("initial.displacement = {{ file = 'uplift.asc', crs = 'local' }}\n{still}"),
    );
    folder.succeeds("water s.toml");
    assert_eq!(
        value_at(&folder, "s/bay/displacement.tif", [1600.0, 1000.0]),
        0.5
    );
    assert_eq!(
        value_at(&folder, "s/harbour/displacement.tif", [2100.0, 1000.0]),
        0.0
    );
    assert!(value_at(&folder, "s/harbour/wave_height.tif", [2100.0, 1000.0]) > 0.2);
}

#[test]
fn a_fault_that_slips_later_moves_every_grid_and_survives_a_checkpoint() {
    let folder = coast();
    let fault = "[[fault]]
at = [-3000, 1000]
reference = 'top'
depth = 1000
length = 40000
width = 20000
strike = 0
dip = 20
rake = 90
slip = 6
start = 10
rise = 40
";
    folder.write("s.toml", COAST.replace("initial.region", "# ") + fault);
    let report = folder.report("water s.toml --out whole");
    let uplift = value_at(&folder, "whole/harbour/displacement.tif", [2250.0, 1005.0]);
    assert!(uplift > 1.0);
    // The sea rises with its bed, and then drains by the open edges.
    assert_near(&report["gauges"]["quay"]["peak_level"], uplift, 0.05);
    let quay = folder.table("whole/harbour/gauge_velocities.csv").1;
    let all = folder.table("whole/gauge_velocities.csv").1;
    assert!(quay.iter().zip(all).all(|(own, all)| own[1..] == all[3..5]));
    folder.succeeds("water s.toml --out parts --checkpoint saved --stop-after 13");
    folder.succeeds("water s.toml --out parts --resume saved");
    assert_same_results(&folder, ["whole", "parts"]);
}

#[test]
fn rain_inflows_walls_and_edits_act_on_the_nests_that_hold_them() {
    let folder = coast();
    let more = "rain.mm_per_hour = 36
inflow = [{ at = [2560, 1005], discharge = 2.0 }]
weir = [{ name = 'wall', line = [[2200, 800], [2200, 1230]], crest = 9.0 }]
";
    let pier = "manning = 0.025, edit = [{ shape = [[2110, 1160], [2140, 1160], [2140, 1190], [2110, 1190]], level = 8 }]";
    folder.write(
        "s.toml",
        more.to_owned() + &COAST.replace("manning = 0.025", pier),
    );
    let report = folder.report("water s.toml");
    let harbour = &report["nests"]["harbour"];
    assert_near(
        &harbour["volume"]["rain"],
        1e-5 * 150.0 * 44.0 * 32.0 * 196.0,
        1e-5,
    );
    assert!(volume(harbour, "inflow") > 300.0);
    assert!(value_at(&folder, "s/harbour/max_depth.tif", [2560.0, 1005.0]) > 0.02);
    assert!(value_at(&folder, "s/harbour/max_level.tif", [2125.0, 1175.0]).is_nan());
    assert_eq!(report["structures"]["wall"], harbour["structures"]["wall"]);
    let [before, behind] =
        [2185.0, 2215.0].map(|x| value_at(&folder, "s/harbour/max_level.tif", [x, 1000.0]));
    assert!(before > 1.2 * behind, "{before} and {behind}");
}

#[test]
fn a_changed_series_reaches_the_nests_and_an_edit_is_refused() {
    let folder = coast();
    let scenario = Scenario::read(folder.path("s.toml")).unwrap();
    let device = &devices(Precision::F32)[0];
    let mut run = Run::water(device, &scenario, &Options::default(), &Settings::default()).unwrap();
    run.advance_to(10.0).unwrap();
    (run.set_forcing("rain", &Series::Number(360.0), &Attachments::default())).unwrap();
    run.advance_to(20.0).unwrap();
    let rain = run
        .as_water()
        .unwrap()
        .nest("bay")
        .unwrap()
        .latest()
        .budget
        .rain;
    assert_near(&rain.into(), 1e-3 * 1300.0 * 1100.0, 1e-5);
    let refusal = run.write(Field::Depth, &[1.0; 600]).unwrap_err();
    assert!(refusal.to_string().contains("with nests cannot be edited"));
}

#[test]
fn a_set_of_events_has_an_envelope_for_each_nest() {
    let folder = coast();
    let set = COAST.replace("level = 1.5", "level = '{height}'");
    folder.write("s.toml", format!("events.height = [1, 2]\n{set}"));
    folder.succeeds("water s.toml");
    let at = |folder_and_map: &str| value_at(&folder, folder_and_map, [2250.0, 1005.0]);
    assert_eq!(
        at("s/envelope/harbour/wave_height.tif"),
        at("s/2/harbour/wave_height.tif")
    );
    assert_eq!(at("s/envelope/harbour/wave_height_event.tif"), 2.0);
    std::fs::remove_file(folder.path("s/1/bay/max_depth.tif")).unwrap();
    let events = &folder.report("water s.toml")["events"];
    assert_eq!(
        [&events[0]["skipped"], &events[1]["skipped"]],
        [false, true]
    );
}

#[test]
fn a_bad_nest_is_refused_at_its_line() {
    let folder = coast();
    let placed = "origin = [200, 200]\nsize = [400, 400]";
    for (nest, refusal) in [
        (
            "name = 'a'\norigin = [2900, 200]\nsize = [400, 400]\nratio = 2",
            "21: the nest `a` has x from 2900 to 3300 and y from 200 to 600, and so is not inside the main grid",
        ),
        (
            "name = 'a'\norigin = [1300, 400]\nsize = [400, 400]\nratio = 2",
            "and so overlaps the nest `bay`",
        ),
        (
            &format!("name = 'Bay'\n{placed}\nratio = 2"),
            "22: a nest's folder cannot be called `Bay`: another nest",
        ),
        (
            &format!("name = '../a'\n{placed}\nratio = 2"),
            "22: a nest's folder cannot be called `../a`",
        ),
        (&format!("{placed}\nratio = 2"), "21: `nest` needs a `name`"),
        (
            &format!("name = 'a'\n{placed}\ncell_size = 200"),
            "21: the nest `a` has cells of 200.0 x 200.0 m, and so is coarser than the main grid",
        ),
        (
            &format!("name = 'a'\n{placed}\nratio = 0"),
            "25: `nest.ratio` is 0",
        ),
        (
            &format!("name = 'a'\n{placed}"),
            "21: `nest` needs a `bed`, or else",
        ),
        ("name = 'a'\nbed = 'none.tif'", "23: there is no file"),
        (
            &format!("name = 'a'\n{placed}\nbed = {{ file = 'harbour.asc', crs = 'local' }}"),
            "25: `nest.bed` lies outside its nest",
        ),
        (
            &format!(
                "name = 'a'\n{placed}\nratio = 2\n[[pump]]\nname = 'p'\nfrom = [300, 300]\nto = [900, 300]\ndischarge = 1"
            ),
            "21: a nest cannot hold a culvert or a pump",
        ),
    ] {
        folder.write("s.toml", format!("{COAST}[[nest]]\n{nest}\n"));
        folder.refuses_at_once("water s.toml", refusal);
    }
    folder.write("s.toml", COAST);
    (folder.run("water s.toml --device 0,0")).ended(2, "a run with nests takes one device");
    assert!(!folder.path("s").exists());
}
