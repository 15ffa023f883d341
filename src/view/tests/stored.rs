//! Results that are opened from files.

use std::path::Path;

use marsilea_io::raster::Raster;
use marsilea_kernels::shared::view::{
    DENSITY, DEPTH, ENERGY, FLOW_X, FLOW_Y, GAS_SPEED, PRESSURE, SCHLIEREN, WATER_LEVEL,
    WATER_SPEED,
};

use super::water::{HILLSIDE, hillside, open};
use super::*;
use crate::hydro::Deck;
use crate::run::{Run, Settings};
use crate::view::model::Side;
use crate::water::Scenario;
use crate::{Device, Precision};

fn processor() -> Device {
    Device::open(compute_devices()[1].as_ref().unwrap()).unwrap()
}

/// Runs the hillside for 6 s, into a folder of this name and a checkpoint beside it.
fn run_flood(folder: &Path, name: &str, change: [&str; 2]) {
    let gauge = "[[gauge]]\nname = 'toe'\nat = [1155.0, 2155.0]";
    let text = HILLSIDE
        .replace("500.0", "6.0")
        .replace(change[0], change[1])
        + gauge;
    let path = folder.join(format!("{name}.toml"));
    std::fs::write(&path, text).unwrap();
    let mut settings = Settings::default();
    (settings.out, settings.checkpoint) =
        (Some(folder.join(name)), Some(path.with_extension("cp")));
    let scenario = Scenario::read(&path).unwrap();
    let mut run = Run::water(&processor(), &scenario, &Default::default(), &settings).unwrap();
    run.advance(u64::MAX).unwrap();
    run.finish().unwrap();
}

#[track_caller]
fn assert_same(a: &[f32], b: &[f32]) {
    let scale = a.iter().fold(1e-9, |most: f32, it| most.max(it.abs()));
    assert!(a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-5 * scale));
}

fn computed(mut session: Session) -> Option<User> {
    session.compute_device = compute_devices()[1].clone();
    User::new(session, DESKTOP)
}

#[test]
fn a_folder_its_files_and_a_checkpoint_show_what_the_run_had() {
    let folder = hillside();
    run_flood(folder.path(), "a", ["", ""]);
    let mut user = or_skip!(computed(open(&folder, "a.toml")));
    let first = user.depths();
    user.click("Play");
    let codes = [DEPTH, WATER_LEVEL, WATER_SPEED, FLOW_X, FLOW_Y];
    let (last, gauge) = (
        codes.map(|code| user.values(code)),
        user.chart("gauges").lines.remove(0),
    );
    user.click("Max depth");
    let greatest = user.value_at(vec2(0.31, 0.51));

    for name in ["a", "a/fields.nc", "a/summary.json", "a.cp"] {
        user.drop_files(&[folder.path().join(name)]);
        assert_eq!(
            (user.error(), user.run().time()),
            (None, Some(6.0)),
            "{name}"
        );
        (codes.iter().zip(&last))
            .for_each(|(code, values)| assert_same(&user.values(*code), values));
        assert_near(
            user.state().session.setup.settings.gauges[0].at[0],
            1155.0,
            1e-12,
        );
        user.click("Greatest depth");
        assert_eq!(user.value_at(vec2(0.31, 0.51)), greatest);
    }
    user.undo();
    user.click("Depth");
    let stored = user.chart("gauges").lines.remove(0);
    assert_eq!(stored.points.len(), gauge.points.len());
    assert_near(stored.points[9][1], gauge.points[9][1], 1e-7);
    user.harness.get_by_label("Time").click();
    user.wait();
    assert_eq!(user.run().time(), Some(3.0));
    (0..2).for_each(|_| user.press(Key::Comma));
    assert_eq!(user.depths(), first);
    user.click("Play");
    assert_eq!(user.run().time(), Some(6.0));
}

#[test]
fn a_map_of_ours_is_never_rained_on() {
    let folder = hillside();
    run_flood(folder.path(), "a", ["", ""]);
    let path = |name: &str| folder.path().join(name);
    let mut user = or_skip!(User::of("sod"));
    user.drop_files(&[path("a/arrival_time.tif")]);
    assert_eq!(user.state().session.appearance.quantity.key, "arrival_time");
    assert!(user.beds()[0] > 90.0, "it lies on its run's terrain");

    user.click("Speed");
    std::fs::write(path("mine.tif"), user.exported_map(Side::First)).unwrap();
    std::fs::copy(path("a/max_depth.tif"), path("renamed.tif")).unwrap();
    for (name, description) in [("mine.tif", "speed"), ("renamed.tif", "greatest depth")] {
        user.drop_files(&[path(name)]);
        let quantity = user.state().session.appearance.quantity;
        assert_eq!(
            (quantity.description, user.state().session.is_computed()),
            (description, false)
        );
        let values = Raster::read(&path(name)).unwrap().values.into_iter();
        assert!(
            values
                .filter(|it| !it.is_nan())
                .eq(user.values(quantity.code))
        );
    }
}

#[test]
fn two_runs_are_shown_side_by_side_and_as_their_difference_even_on_other_grids() {
    let folder = hillside();
    run_flood(folder.path(), "a", ["", ""]);
    run_flood(
        folder.path(),
        "b",
        ["depth = 2.0", "depth = 2.5\n[grid]\ncells = [80, 60]"],
    );
    let mut user = or_skip!(User::of("sod"));
    user.drop_files(&["a", "b"].map(|name| folder.path().join(name)));
    user.seek(0);
    let [left, right] = ["a", "b"].map(|name| {
        user.harness
            .get_by_role_and_label(eframe::egui::Role::Image, name)
            .rect()
    });
    assert!(left.size() == right.size() && !left.intersects(right));
    let lines = user.chart("line").lines;
    assert_eq!([lines[0].points[3][1], lines[1].points[3][1]], [2.0, 2.5]);
    assert_eq!(user.chart("gauges").lines[1].name, "toe, b");

    user.click("Difference");
    assert_eq!(
        [user.value_at(vec2(0.1, 0.5)), user.run().range[0]],
        [0.5, -0.5]
    );
    let colour = user.colour_at(vec2(0.1, 0.5));
    assert_eq!(colour, crate::view::palette::Palette::Diverging.colour(1.0));
    let map = Raster::from_bytes("map.tif", &user.exported_map(Side::Difference)).unwrap();
    assert_eq!(
        (map.frame.cells, map.values[0], map.values[79]),
        ([80, 60], 0.5, 0.0)
    );
}

#[test]
fn a_decks_frames_and_its_checkpoint_show_what_the_run_had() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = or_skip!(computed(example("circle_walls")));
    user.play_until(20);
    let codes = [
        DENSITY, ENERGY, PRESSURE, GAS_SPEED, SCHLIEREN, FLOW_X, FLOW_Y,
    ];
    let expected = codes.map(|code| user.values(code));
    let deck = Deck::built_in("circle_walls").unwrap();
    for (name, precision) in [("f.pvd", Precision::F64), ("f.nc", Precision::F64)] {
        let (path, mut settings) = (folder.path().join(name), Settings::default());
        (settings.fields, settings.fields_every, settings.stop_after) =
            (Some(path.clone()), Some(10), Some(20));
        settings.checkpoint = Some(folder.path().join(format!("{name}.saved")));
        let options = crate::hydro::Options {
            precision,
            ..Default::default()
        };
        let mut run = Run::hydro(&processor(), &deck, &options, &settings).unwrap();
        run.advance(20).unwrap();
        run.finish().unwrap();
        for (path, last) in [(path, 2), (settings.checkpoint.unwrap(), 0)] {
            user.drop_files(&[path]);
            assert_eq!((user.error(), user.state().last_position()), (None, last));
            (codes.iter().zip(&expected))
                .for_each(|(code, values)| assert_same(&user.values(*code), values));
        }
    }
}

#[test]
fn damaged_and_incomplete_results_are_explained() {
    let folder = hillside();
    run_flood(folder.path(), "a", ["", ""]);
    let path = |name: &str| folder.path().join(name);
    let refusal = |names: &[&str]| {
        let error = Setup::read(&Vec::from_iter(names.iter().map(|it| path(it)))).err();
        error.map(|error| error.to_string()).unwrap_or_default()
    };
    assert!(refusal(&["a.cp", "hill.toml"]).contains("another problem"));
    std::fs::remove_file(path("a.toml")).unwrap();
    assert!(refusal(&["a.cp"]).contains("together with its scenario"));
    std::fs::write(
        path("f.pvd"),
        r#"<a><DataSet timestep="0" file="f_0.vti"/></a>"#,
    )
    .unwrap();
    assert!(refusal(&["f.pvd"]).contains("f_0.vti is missing"));
    let map = (
        "depth.tif".to_owned(),
        std::fs::read(path("a/max_depth.tif")).unwrap(),
    );
    std::fs::write(path("a.zip"), marsilea_io::archive::pack(&[map]).unwrap()).unwrap();
    assert!(refusal(&["a.zip"]).contains("unpack it"));
    std::fs::create_dir(path("empty")).unwrap();
    assert!(refusal(&["empty"]).contains("no file"));

    let (whole, mut random) = (
        std::fs::read(path("a/fields.nc")).unwrap(),
        fastrand::Rng::with_seed(3),
    );
    std::fs::write(path("a/fields.nc"), &whole[..whole.len() - 1]).unwrap();
    assert!(refusal(&["a"]).contains("truncated"));
    // A change in the header is refused or is harmless, and never a panic.
    let refused = (0..200).filter(|_| {
        let mut bytes = whole.clone();
        bytes[random.usize(..400)] = random.u8(..);
        std::fs::write(path("a/fields.nc"), bytes).unwrap();
        !refusal(&["a"]).is_empty()
    });
    assert!(refused.count() > 100);
}

#[test]
fn a_comparisons_folder_and_maps_on_no_coordinate_system_keep_their_size() {
    let folder = hillside();
    std::fs::remove_file(folder.path().join("bed.prj")).unwrap();
    run_flood(folder.path(), "a", ["", ""]);
    std::fs::remove_file(folder.path().join("a/summary.json")).unwrap();
    let map = Raster::read(&folder.path().join("a/max_depth.tif")).unwrap();
    std::fs::create_dir(folder.path().join("change")).unwrap();
    std::fs::write(folder.path().join("change/change.png"), b"\x89PNG").unwrap();
    for (stem, name, unit) in crate::water::results::CHANGE_MAPS {
        let bytes = marsilea_io::raster::geotiff(&map.frame, &map.crs, name, unit, &map.values);
        std::fs::write(
            folder.path().join(format!("change/{stem}.tif")),
            bytes.unwrap(),
        )
        .unwrap();
    }
    assert_eq!(open(&folder, "a").setup.domain().size, vec2(400.0, 300.0));
    let change = open(&folder, "change").setup;
    assert_eq!(change.domain().size, vec2(400.0, 300.0));
    assert!(change.quantities()[2].name.starts_with("Newly dry -1"));
}
