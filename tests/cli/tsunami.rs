//! Grids in degrees, seas and earthquakes.

use marsilea_io::raster::Raster;

use crate::user::{Folder, assert_near};

const FAULT: &str = "
[[fault]]
at = [-72.668, -35.826]
reference = 'top'
depth = 35000.0
length = 450000.0
width = 100000.0
strike = 16.0
dip = 14.0
rake = 104.0
slip = 15.0
";

const COAST: &str = "
end_time = 2400
terrain = { bed = { file = 'bed.asc', crs = 'EPSG:4326' }, manning = 0.025 }
boundary.all = 'open'
gauge = [{ name = 'buoy', at = [-77.0, -36.0] }]
initial.sea = { level = 0.0 }
";

/// A raster of square cells, from a function of their centres.
pub fn write_raster(
    folder: &Folder,
    name: &str,
    [nx, ny]: [u32; 2],
    [west, south, side]: [f64; 3],
    value: impl Fn(f64, f64) -> f64,
) {
    let mut text =
        format!("ncols {nx}\nnrows {ny}\nxllcorner {west}\nyllcorner {south}\ncellsize {side}\n");
    let centre = |first: f64, index: u32| first + side * (f64::from(index) + 0.5);
    for row in (0..ny).rev() {
        text.extend(
            (0..nx).map(|column| format!("{} ", value(centre(west, column), centre(south, row)))),
        );
        text.push('\n');
    }
    folder.write(name, text);
}

/// An ocean 4000 m deep, a shelf, a plain a metre high, hills, and a hollow behind those.
fn coast() -> Folder {
    let folder = Folder::on_cpu();
    write_raster(
        &folder,
        "bed.asc",
        [100, 100],
        [-79.05, -41.05, 0.1],
        |x, _| match x {
            ..-73.0 => -4000.0,
            ..-71.65 => -4000.0 + 3950.0 * (x + 73.0) / 1.3,
            ..-71.35 => 1.0,
            ..-70.0 => 200.0,
            _ => -20.0,
        },
    );
    folder.write("s.toml", format!("{COAST}{FAULT}"));
    folder
}

pub fn value_at(folder: &Folder, map: &str, point: [f64; 2]) -> f64 {
    let raster = Raster::read(&folder.path(map)).unwrap();
    let [i, j] = raster.frame.cell_at(point).unwrap();
    raster.values[j * raster.frame.cells[0] + i].into()
}

#[test]
fn an_earthquake_sends_out_a_wave_and_lets_the_sea_on_to_a_coast_that_sinks() {
    let folder = coast();
    let report = folder.report("water s.toml");
    assert_eq!(report["warnings"].to_string(), "[]");
    assert_near(&report["moment_magnitude"], 8.888, 1e-3);
    let at = |map: &str, x: f64| value_at(&folder, &format!("s/{map}.tif"), [x, -36.0]);
    assert!(
        (at("displacement", -72.5) - 4.545).abs() < 0.01
            && (at("displacement", -71.5) + 2.367).abs() < 0.01
    );
    assert!(
        at("wave_height", -72.5) >= at("displacement", -72.5) && at("wave_height", -71.5).is_nan()
    );
    assert!(at("inundation", -71.6) > 0.5 && at("inundation", -77.0).is_nan());
    assert!(report["run_up"]["value"].as_f64().unwrap() >= at("max_level", -71.6) - 1e-6);
    assert_eq!(at("max_depth", -69.5), 0.0);

    // A low wave of a height η in water of a depth h has a momentum flux of g η².
    let (buoy, height) = (&report["gauges"]["buoy"], at("wave_height", -77.0));
    assert_near(&buoy["peak_level"], height, 1e-4);
    assert!((at("momentum_flux", -77.0) / (9.81 * height * height) - 1.0).abs() < 0.15);
    assert_near(&buoy["arrival_time"], at("wave_arrival", -77.0), 1e-6);
    // The crest starts 370 km away, and travels at 198 m/s.
    assert_near(&buoy["peak_time"], 1870.0, 0.08);
    assert!(
        at("wave_arrival", -77.0) > 100.0 && at("wave_arrival", -78.5) > at("wave_arrival", -77.0)
    );
    assert!(
        folder
            .read("s/report.html")
            .contains("moment magnitude 8.89")
    );
}

#[test]
fn a_tsunami_is_the_same_across_slabs_through_a_checkpoint_and_in_either_longitude() {
    let folder = coast();
    folder.succeeds("water s.toml --out whole");
    folder.succeeds("water s.toml --out slabs --slabs 3");
    folder.succeeds("water s.toml --out pieces --checkpoint saved --stop-after 40");
    folder.succeeds("water s.toml --out pieces --resume saved");
    for file in [
        "gauges.csv",
        "wave_height.tif",
        "wave_arrival.tif",
        "momentum_flux.tif",
    ] {
        let [whole, slabs, pieces] =
            ["whole", "slabs", "pieces"].map(|out| folder.bytes(&format!("{out}/{file}")));
        assert!(whole == slabs && whole == pieces, "{file}");
    }
    let peak = folder.json("whole/summary.json")["gauges"]["buoy"]["peak_level"]
        .as_f64()
        .unwrap();
    folder.edit("s.toml", "-77.0", "283.0");
    folder.edit("s.toml", "-72.668", "287.332");
    assert_near(
        &folder.report("water s.toml")["gauges"]["buoy"]["peak_level"],
        peak,
        1e-4,
    );
    folder.edit("s.toml", "slip = 15.0", "slip = 14.0");
    folder
        .run("water s.toml --out pieces --resume saved")
        .ended(2, "earthquake");

    // The map of the displacement, as a source, makes the same wave.
    folder.write(
        "t.toml",
        format!("{COAST}initial.displacement = 'whole/displacement.tif'"),
    );
    assert_near(
        &folder.report("water t.toml")["gauges"]["buoy"]["peak_level"],
        peak,
        1e-4,
    );
}

#[test]
fn faults_with_times_move_the_ground_alike_across_slabs_and_through_a_checkpoint() {
    let folder = coast();
    let rows = "lat,lon,Rupture time (min),t_ris\n-36.5,-72.9,1,90\n-35.1,-72.4,2.5,0";
    folder.write("f.csv", rows);
    let faults = FAULT.replace("at = [-72.668, -35.826]", "file = 'f.csv'");
    let structures = "\
        output = { every = 100, gauge_every = 10 }\n\
        weir = [{ name = 'wall', line = [[-71.55, -38], [-71.55, -34]], crest = 1.5, breach = \
                  { at = [-71.55, -36], width = 3e4, bottom = 1.1, start = 80, duration = 100 } }]\n\
        culvert = [{ name = 'pipe', from = [-71.7, -36.2], to = [-71.6, -36.2], diameter = 2, inverts = [1.0, 1.0] }]\n";
    let text = format!("{COAST}{structures}{faults}").replace("2400", "600");
    folder.write("s.toml", text.replace("-77.0", "-72.5"));
    let report = folder.report("water s.toml --out whole");
    folder.succeeds("water s.toml --out slabs --slabs 3");
    for steps in [7, 40] {
        folder.succeeds(&format!(
            "water s.toml --out {steps} --checkpoint saved{steps} --stop-after {steps}"
        ));
        folder.succeeds(&format!(
            "water s.toml --out {steps} --resume saved{steps} --slabs 2"
        ));
    }
    for file in [
        "gauges.csv",
        "gauge_velocities.csv",
        "structures.csv",
        "wave_height.tif",
        "max_level.tif",
        "fields.nc",
    ] {
        let [whole, others @ ..] =
            ["whole", "slabs", "7", "40"].map(|out| folder.bytes(&format!("{out}/{file}")));
        assert!(others.iter().all(|other| *other == whole), "{file}");
    }
    let levels = folder.table("whole/gauges.csv").1;
    assert!(
        levels[4] == [40.0, 0.0] && levels[12][1] > 1.0,
        "{levels:?}"
    );
    let buoy = &report["gauges"]["buoy"];
    assert_near(
        &buoy["peak_level"],
        value_at(&folder, "whole/wave_height.tif", [-72.5, -36.0]),
        1e-5,
    );
    assert_near(
        &buoy["peak_speed"],
        value_at(&folder, "whole/max_speed.tif", [-72.5, -36.0]),
        1e-5,
    );
    assert_eq!(
        folder.table("whole/gauge_velocities.csv").0,
        "time,buoy_x,buoy_y"
    );
    assert!(
        folder
            .read("whole/report.html")
            .contains("slipping until 150")
    );

    folder.write("f.csv", rows.replace(",90", ",80"));
    folder
        .run("water s.toml --out 7 --resume saved7")
        .ended(2, "earthquake");
    for (time, message) in [
        ("-1", "f.csv:2: the fault's `rise` is -1"),
        ("NA", "f.csv:2: the fault has no `rise`"),
    ] {
        folder.write("f.csv", rows.replace("90", time));
        folder.refuses_at_once("water s.toml", message);
    }
}

#[test]
fn a_table_of_faults_may_be_in_kilometres_and_place_them_on_a_projection() {
    let folder = coast();
    folder.write("f.csv", "Lat,Lon,Depth (km),strike_deg,dip,rake,slip_cm\n-35.826,-72.668,35,16,14,104,700\n-35.826,-72.668,35,16,14,104,800\n");
    let table = "[[fault]]\nfile = 'f.csv'\nreference = 'top'\nlength = 450e3\nwidth = 100e3";
    folder.write("s.toml", format!("{COAST}{table}").replace("2400", "1"));
    assert_near(
        &folder.report("water s.toml")["moment_magnitude"],
        8.888,
        1e-3,
    );
    assert!((value_at(&folder, "s/displacement.tif", [-72.5, -36.0]) - 4.545).abs() < 0.01);

    // By PROJ, the first cell's centre is at 71.5° W and 36° S. There, y is 2° from north.
    folder.write(
        "bed.asc",
        "ncols 2\nnrows 2\nxllcorner 815505\nyllcorner 6010380\ncellsize 5\n-9 -9\n-9 -9\n",
    );
    let text = "steps = 1\nterrain = { bed = { file = 'bed.asc', crs = 'EPSG:32718' }, manning = 0 }\ninitial.level = 0\n";
    folder.write("t.toml", format!("{text}{table}"));
    folder.succeeds("water t.toml");
    let uplift = value_at(&folder, "t/displacement.tif", [815_508.0, 6_010_382.0]);
    assert!((uplift + 2.367).abs() < 0.03, "{uplift}");
}

#[test]
fn a_wave_goes_round_the_globe_and_a_levee_keeps_the_sea_out() {
    let folder = Folder::on_cpu();
    write_raster(
        &folder,
        "bed.asc",
        [180, 20],
        [-180.0, -20.0, 2.0],
        |x, _| if x.abs() < 20.0 { 50.0 } else { -4000.0 },
    );
    let text = "end_time = 15000\nterrain = { bed = { file = 'bed.asc', crs = 'EPSG:4326' }, manning = 0 }\n\
                initial.sea.connected_to = [170, 0]\n\
                initial.region = [{ circle = { centre = [180, 0], radius = 8e5 }, level = 1 }]\n\
                weir = [{ line = [[-60, -30], [-60, 30]], crest = 9 }]\n\
                gauge = [{ name = 'w', at = [161, 1] }, { name = 'e', at = [199, 1] }, { name = 'polder', at = [-41, 1] }]";
    folder.write("s.toml", text);
    let gauges = &folder.report("water s.toml")["gauges"];
    let west = gauges["w"]["peak_level"].as_f64().unwrap();
    assert!(west > 0.1, "{west}");
    assert_near(&gauges["e"]["peak_level"], west, 1e-3);
    assert_eq!(gauges["polder"]["peak_level"], -4000.0);
}

#[test]
fn what_makes_no_sense_is_named() {
    let folder = coast();
    #[rustfmt::skip]
    let faults = [
        ("reference = 'top'", "", "`fault` needs `reference`"),
        ("depth = 35000.0", "depth = 35", "s.toml:11: the fault's `depth` is only 35 m"),
        ("width = 100000.0", "width = 100", "`width` is only 100 m"),
        ("dip = 14.0", "dip = 114", "`dip` is 114, and must be at most 90"),
        ("slip = 15.0", "", "the fault has no `slip`"),
        ("'top'\ndepth = 35000.0", "'centre'\ndepth = 5000", "top would be 7096 m above the ground"),
        ("[-72.668, -35.826]", "[72.668, 35.826]", "moves no cell by a millimetre"),
        ("[-72.668, -35.826]", "[-35.8, 287.3]", "the longitude comes first"),
        ("{ level = 0.0 }", "{ connected_to = [-71, -36] }", "is on ground at 200.0 m"),
        ("{ level = 0.0 }", "{ level = -5000 }", "no ground lies below the sea's level"),
        ("initial.sea", "initial.level = 0\ninitial.sea", "takes `level` or `sea`, not both"),
        ("'open'", "'periodic'", "only `west` and `east`"),
        ("end_time", "grid = { origin = [-79, 80], size = [10, 10] }\nend_time", "of a pole"),
    ];
    for (old, new, message) in faults {
        folder.write("s.toml", format!("{COAST}{FAULT}"));
        folder.edit("s.toml", old, new);
        folder.refuses_at_once("water s.toml", message);
    }
    folder.write(
        "s.toml",
        format!("{COAST}[[fault]]\nfile = 'f.csv'\nreference = 'top'"),
    );
    let headings = "lon,lat,depth_km,length_km,width_km,strike,dip,rake,slip";
    let row = "-72.7,-35.8,35,450,100,16,14,104,15";
    for (table, message) in [
        (headings.to_owned(), "f.csv: it has no row with two numbers"),
        (
            format!("{headings}\n{row}\n{}", row.replace(",14,", ",,")),
            "f.csv:3: the fault has no `dip`",
        ),
        (
            format!("{}\n{row}", headings.replace("_km", "")),
            "f.csv:2: the fault's `width` is only 100 m",
        ),
        (
            format!("{}\n{row}", headings.replace("depth_km", "depth_kg")),
            "the unit of the column \"depth kg\"",
        ),
    ] {
        folder.write("f.csv", table);
        folder.refuses_at_once("water s.toml", message);
    }
    folder.write(
        "s.toml",
        "steps = 1\ncoriolis = true\ngrid = { cells = [4, 4], cell_size = 1 }",
    );
    folder.refuses_at_once("water s.toml", "`coriolis` needs a terrain in degrees");
}
