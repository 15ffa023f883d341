//! Links, archives, tables and maps.

use base64::Engine;
use marsilea_io::raster::Raster;
use marsilea_kernels::shared::view::DEPTH;

use super::water::{hillside, open};
use super::*;
use crate::view::export::{MapExport, csv};
use crate::view::link;
use crate::view::model::Side;

#[test]
fn a_link_opens_the_same_experiment_with_its_own_files() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    user.click("Wall");
    user.drag(&[vec2(0.4, 0.1), vec2(0.4, 0.9)]);
    user.click("Reset");
    user.play_until(12);
    user.set("Roughness n", "0.08");
    user.play_until(25);
    user.click("Pour");
    user.drag(&[vec2(0.7, 0.7), vec2(0.8, 0.7)]);
    for key in [Key::Q, Key::Plus, Key::A, Key::L] {
        user.press(key);
    }
    let (link, appearance) = (
        user.state().link.clone().unwrap(),
        user.state().session.appearance.clone(),
    );
    user.play_until(40);
    drop(folder);

    let setup = link::read(&format!("https://example.org/{link}.")).unwrap();
    let mut pupil = or_skip!(User::new(Session::new(setup), DESKTOP));
    assert_eq!(
        (
            pupil.live().latest().step,
            &pupil.state().session.appearance
        ),
        (25, &appearance)
    );
    pupil.play_until(40);
    assert_eq!(pupil.depths(), user.depths());

    // Its files are on no disk, so they are saved with it.
    let (other, files) = (tempfile::tempdir().unwrap(), pupil.saved_files());
    assert_eq!((files.len(), files[0].0.as_str()), (1, "saved.zip"));
    std::fs::write(other.path().join("saved (1).zip"), &files[0].1).unwrap();
    let mut later = or_skip!(User::new(open(&other, "saved (1).zip"), DESKTOP));
    assert!((later.beds().iter().zip(user.beds())).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn a_link_of_version_1_still_opens() {
    let setup = link::read(include_str!("../../../tests/data/link-1.txt")).unwrap();
    let mut user = or_skip!(User::new(Session::new(setup), DESKTOP));
    assert_eq!((user.error(), user.live().latest().step), (None, 9));
    let (made, session) = (user.live().in_force.clone(), &user.state().session);
    assert_eq!(
        (made.start.len(), made.edits.len(), made.gauges.len()),
        (2, 9, 2)
    );
    assert_eq!(
        (session.appearance.quantity.key, session.appearance.arrows),
        ("speed", true)
    );
}

#[test]
fn a_damaged_or_oversized_link_is_refused_and_changes_nothing() {
    let good = link::write(&example("sod")).unwrap();
    let refusal = |link: &str| link::read(link).err().map(|error| error.to_string());
    for length in 7..good.len() - 2 {
        assert!(refusal(&good[..length]).unwrap().contains("damaged"));
    }
    let settings = link::read(&good).unwrap().settings;
    for at in 7..good.len() {
        let changed = format!("{}_{}", &good[..at], &good[at + 1..]);
        assert!(link::read(&changed).map_or(true, |it| it.settings == settings));
    }
    assert!(
        refusal(&good.replace("#link1", "#link7"))
            .unwrap()
            .contains("version 7")
    );
    assert!(
        refusal(&(good.clone() + &"A".repeat(60_000)))
            .unwrap()
            .contains("limit of 60000")
    );

    let codec = base64::prelude::BASE64_URL_SAFE_NO_PAD;
    let files = marsilea_io::archive::unpack("", &codec.decode(&good[7..]).unwrap(), 9999).unwrap();
    let json = String::from_utf8(files[0].1.clone()).unwrap();
    let blast = |place| {
        format!(
            r#""edits":[{{"step":1,"change":{{"paint":[{{"tool":"blast","from":[0,0],"to":{place},"radius":1,"amount":0}}]}}}}]"#
        )
    };
    let with = |old: &str, new: &str| {
        assert!(json.contains(old));
        let packed =
            marsilea_io::archive::pack(&[(files[0].0.clone(), json.replace(old, new).into())]);
        refusal(&format!("#link1-{}", codec.encode(packed.unwrap())))
    };
    assert_eq!(with(r#""edits":[]"#, &blast("[1,1]")), None);
    for (old, new) in [
        (r#""edits":[]"#, blast("[1,1e39]").as_str()),
        (
            r#""edits":[]"#,
            r#""edits":[{"step":1,"change":{"paint":[]}}]"#,
        ),
        ("[200,3]", "[0,3]"),
        (r#""sod""#, r#""../sod""#),
    ] {
        assert!(with(old, new).unwrap().contains("damaged"), "{new}");
    }

    let mut user = or_skip!(User::of("noh"));
    user.harness.event(Event::Paste(good[..200].to_owned()));
    user.wait();
    assert!(user.error().unwrap().contains("damaged"));
    assert_eq!(user.state().session.setup.name, "noh");
}

#[test]
fn a_dem_that_is_too_large_for_a_link_gets_a_message() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let heights: String = (0..40_000).map(|_| format!("{} ", random.f32())).collect();
    let text =
        format!("ncols 200\nnrows 200\nxllcorner 5000\nyllcorner 5000\ncellsize 10\n{heights}");
    std::fs::write(folder.path().join("rough.asc"), text).unwrap();
    let error = link::write(&open(&folder, "rough.asc"))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("the limit is 60000") && error.contains("Save the set-up"),
        "{error}"
    );
}

impl User {
    pub fn exported_map(&mut self, side: Side) -> Vec<u8> {
        let state = self.state();
        let (run, quantity) = (
            state.run.as_ref().unwrap(),
            state.session.appearance.quantity,
        );
        let mut export = MapExport::new(&state.device, run, quantity, side).unwrap();
        std::iter::repeat_with(|| export.advance(run).unwrap())
            .flatten()
            .next()
            .unwrap()
    }
}

#[test]
fn a_map_is_saved_on_its_own_grid_and_a_plot_with_every_step() {
    let folder = hillside();
    let mut session = open(&folder, "hill.toml");
    let (name, at) = ("=cmd, x".to_owned(), [1055.0, 2155.0]);
    session
        .setup
        .settings
        .gauges
        .push(crate::view::model::Gauge { name, at });
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(30);
    let map = Raster::from_bytes("depth.tif", &user.exported_map(Side::First)).unwrap();
    assert_eq!(
        (map.frame.origin, map.frame.cell_size),
        ([1000.0, 2000.0], [10.0; 2])
    );
    assert!(map.crs.name().contains("EPSG:2263") && map.unit.as_deref() == Some("m"));
    assert!(map.values[29 * 40 + 35].is_nan());
    assert!(
        map.values
            .into_iter()
            .filter(|it| !it.is_nan())
            .eq(user.values(DEPTH))
    );

    let table = csv(&user.chart("gauges"));
    assert!(table.starts_with(b"time (s),\"'=cmd, x\"\n0.0,"));
    let columns = marsilea_io::table::read_columns("gauges.csv", &table).unwrap();
    assert_eq!(columns[0].1.len(), 31);
    assert_near(
        columns[0].1[30][1],
        user.chart("gauges").lines[0].points[30][1],
        1e-7,
    );
}
