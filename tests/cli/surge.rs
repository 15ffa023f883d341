//! Wind and air pressure, from a scenario to its files.

use marsilea_io::netcdf::{Kind, Schema, Writer, attributes};
use serde_json::Value;

use crate::user::{Folder, assert_near};

/// 6 km square and 3 m deep, at 14.4° E and 60° N by PROJ. In this zone, true north is there 4.7° west of y.
const LAKE: &str = "
end_time = 18000
terrain = { bed = { file = 'bed.asc', crs = 'EPSG:32632' }, manning = 0.03 }
initial.level = 0
boundary.all = 'wall'
gauge = [{ name = 'o', at = [798750, 6661750] }, { name = 'x', at = [803250, 6661750] }, { name = 'y', at = [798750, 6666250] }]
output = { gauge_every = 600, report = false }
[weather]
ramp = 12000
";
const GRID: &str = "grid = 'era.nc'";

fn lake() -> Folder {
    let folder = Folder::on_cpu();
    let header = "ncols 12\nnrows 12\nxllcorner 798000\nyllcorner 6661000\ncellsize 500\n";
    folder.write(
        "bed.asc",
        header.to_owned() + &("-3 ".repeat(12) + "\n").repeat(12),
    );
    folder
}

/// A frame each five minutes, on a band round the globe with its north first. `value` gives the wind towards
/// the east and the north, and the pressure, at a longitude and a time.
fn write_weather(
    folder: &Folder,
    frames: usize,
    units: [&str; 2],
    value: impl Fn(f64, f64) -> [f64; 3],
) {
    let mut schema = Schema::default();
    let unit = |unit: &str| attributes([("units", unit.into())]);
    let axes = [
        ("time", "minutes since 2024-01-31", frames, [0.0, 5.0]),
        ("latitude", "degrees_north", 4, [66.0, -4.0]),
        ("longitude", "degrees_east", 90, [0.0, 4.0]),
    ];
    let dimensions = axes.map(|(name, _, count, _)| schema.dimension(name, count));
    let coordinates =
        [0, 1, 2].map(|k| schema.variable(axes[k].0, Kind::F64, &[dimensions[k]], unit(axes[k].1)));
    let names = [("u10", units[0]), ("v10", units[0]), ("msl", units[1])];
    let variables = names.map(|(name, of)| schema.variable(name, Kind::F32, &dimensions, unit(of)));
    let mut file = Writer::create(&folder.path("era.nc"), schema).unwrap();
    for (variable, (.., count, [first, step])) in coordinates.into_iter().zip(axes) {
        let values = Vec::from_iter((0..count).map(|at| first + step * at as f64));
        file.write(variable, 0, &values).unwrap();
    }
    for (k, variable) in variables.into_iter().enumerate() {
        let at = |at: usize| value(4.0 * (at % 90) as f64, 300.0 * (at / 360) as f64)[k];
        file.write(variable, 0, &Vec::from_iter((0..360 * frames).map(at)))
            .unwrap();
    }
    file.finish().unwrap();
}

/// The rise of the level over the 4.5 km between the gauges, and the bearing of that from y.
fn tilt(report: &Value) -> [Value; 2] {
    let [o, x, y] =
        ["o", "x", "y"].map(|name| report["gauges"][name]["final_level"].as_f64().unwrap());
    [(x - o).hypot(y - o), (x - o).atan2(y - o).to_degrees()].map(Value::from)
}

#[test]
fn a_wind_towards_true_east_tilts_a_lake_that_way_from_a_grid_or_a_record() {
    let folder = lake();
    write_weather(&folder, 61, ["knots", "hPa"], |_, _| [38.877, 0.0, 1013.0]);
    let record = "Time (h),Wind speed (km/h),Wind direction (deg),Pressure (hPa)\n0,72,350,990\n0.05,72,10,991\n0.1,72,270,992\n5,72,270,993";
    folder.write("wind.csv", record);
    let exact = 1.2 * 2.09e-3 * 400.0 * 4500.0 / (1025.0 * 9.81 * 3.0);
    for (keys, share) in [
        (GRID, 1.0),
        ("wind_speed = 'wind.csv'\nwind_direction = 'wind.csv'", 1.0),
        (
            "wind_speed = [[0, 0], [9, 20]]\nwind_direction = -90\ndrag = 1.045e-3",
            0.5,
        ),
    ] {
        folder.write("s.toml", format!("{LAKE}{keys}"));
        let [rise, bearing] = tilt(&folder.report("water s.toml"));
        assert_near(&rise, share * exact, 0.03);
        assert_near(&bearing, 85.3, 0.01);
    }
}

#[test]
fn a_storm_is_the_same_across_slabs_and_through_a_checkpoint() {
    let folder = lake();
    let storm = |longitude: f64, time: f64| {
        let (sine, cosine) = (0.1 * longitude + time / 3000.0).sin_cos();
        [25.0 * cosine, 25.0 * sine, 99e3 + 2e3 * sine]
    };
    write_weather(&folder, 61, ["m s**-1", "Pa"], storm);
    let edges =
        "boundary = { all = 'wall', west = 'open', south = { wave = [[0, 0], [18000, 0.5]] } }";
    let text = LAKE
        .replace("boundary.all = 'wall'", edges)
        .replace(", report = false", "");
    folder.write("s.toml", text + GRID);
    folder.succeeds("water s.toml --out whole");
    folder.succeeds("water s.toml --out slabs --slabs 3");
    folder.succeeds("water s.toml --out pieces --checkpoint saved --stop-after 301");
    folder.succeeds("water s.toml --out pieces --resume saved");
    for file in ["gauges.csv", "gauge_velocities.csv", "max_level.tif"] {
        let [whole, slabs, pieces] =
            ["whole", "slabs", "pieces"].map(|out| folder.bytes(&format!("{out}/{file}")));
        assert!(whole == slabs && whole == pieces, "{file}");
    }
    assert!(folder.read("whole/report.html").contains("lowest pressure"));
    let info = folder.report("info s.toml");
    assert_near(&info["series"][1]["peak"], 25.0, 1e-6);

    write_weather(&folder, 61, ["m s**-1", "Pa"], |x, time| {
        storm(x, time + 1.0)
    });
    let resume = "water s.toml --out pieces --resume saved";
    folder
        .run(resume)
        .ended(2, "its wind and pressure were not these");
    folder.edit("s.toml", "ramp = 12000", "ramp = 0");
    folder.run(resume).ended(2, "differs in its weather");
}

/// The nest holds two of the gauges. With no wind of its own it would lie flat between them.
#[test]
fn a_nest_has_the_weather_of_its_parent_at_the_same_times() {
    let folder = lake();
    let rising = |longitude: f64, time: f64| [time / 1200.0, 0.0, 1e5 - longitude * time / 50.0];
    write_weather(&folder, 73, ["m/s", "Pa"], rising);
    let nest =
        "\n[[nest]]\nname = 'south'\norigin = [798000, 6661000]\nsize = [6000, 2000]\nratio = 3";
    for keys in [GRID, "wind_speed = 20\nwind_direction = 270"] {
        let text = format!("start = 2024-01-31T01:00:00Z{LAKE}{keys}");
        folder.write("s.toml", &text);
        let [rise, _] = tilt(&folder.report("water s.toml --out plain"));
        folder.write("s.toml", text + nest);
        let [nested, _] = tilt(&folder.report("water s.toml --out nested"));
        assert_near(&nested, rise.as_f64().unwrap(), 0.03);
        folder
            .succeeds("water s.toml --out pieces --checkpoint saved --stop-after 301 --overwrite");
        folder.succeeds("water s.toml --out pieces --resume saved");
        assert!(folder.bytes("nested/gauges.csv") == folder.bytes("pieces/gauges.csv"));
    }
}

#[test]
fn weather_that_makes_no_sense_is_named() {
    let folder = lake();
    let with_gap = |_, time: f64| [if time == 900.0 { f64::NAN } else { 5.0 }, 0.0, 1e5];
    write_weather(&folder, 61, ["m/s", "Pa"], with_gap);
    #[rustfmt::skip]
    let faults = [
        ("", "s.toml:8: `weather` needs `grid`"),
        ("wind_speed = 20", "needs both `wind_speed` and `wind_direction`"),
        ("wind_speed = -2\nwind_direction = 0", "must not be negative"),
        ("wind_x = 'era.nc'", "needs both `wind_x` and `wind_y`"),
        (GRID, "era.nc: its `u10` has no value in the pixel at (8, 54) at 2024-01-31T00:15:00"),
        ("pressure = { file = 'era.nc', unit = 'hPa' }", "must be from 800 to 1100"),
        ("pressure = { file = 'era.nc', variable = 'u10' }", "which is no unit of pressure"),
        ("wind_x = { file = 'era.nc', variable = 'v10' }\nwind_y = 'era.nc'", "both of the wind's components"),
        ("pressure = { file = 'era.nc', crs = 'EPSG:32632' }", "does not cover the grid"),
        ("pressure = 'era.nc'\nambient_pressure = 101325", "must be at most 1100"),
    ];
    for (keys, message) in faults {
        folder.write("s.toml", format!("{LAKE}{keys}"));
        folder.refuses_at_once("water s.toml", message);
    }
    folder.write(
        "s.toml",
        format!("start = 2024-01-31T01:00:00Z{LAKE}pressure = 'era.nc'"),
    );
    folder.refuses_at_once("water s.toml", "and the run from 2024-01-31T01:00:00");
}
