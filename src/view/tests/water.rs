//! The water solver.

use marsilea_kernels::shared::view::DEPTH;

use super::*;
use crate::water::{Field, Options, Scenario, Solver};

/// Rain on a slope on a map in feet, with a hole, and frames that the steps must land on.
pub const HILLSIDE: &str = "end_time = 500.0
[terrain]
bed = 'bed.asc'
nodata = 'outfall'
manning = 0.03
[[initial.region]]
rectangle = [1000.0, 2000.0, 1100.0, 2300.0]
depth = 2.0
[rain]
mm_per_hour = 'rain.csv'
[output]
every = 1.5
";

pub fn hillside() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut bed =
        "ncols 40\nnrows 30\nxllcorner 1000\nyllcorner 2000\ncellsize 10\nNODATA_value -1\n"
            .to_owned();
    for cell in 0..1200 {
        let height = 300.0 - 0.25 * f64::from(cell % 40);
        bed += &format!("{} ", if cell == 35 { -1.0 } else { height });
    }
    let files = [
        ("bed.asc", bed.as_str()),
        ("bed.prj", "EPSG:2263+6360"),
        ("rain.csv", "0,40\n900,60\n"),
        ("hill.toml", HILLSIDE),
    ];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

pub fn open(folder: &tempfile::TempDir, name: &str) -> Session {
    let mut session = Session::new(Setup::read(&[folder.path().join(name)]).unwrap());
    (session.speed, session.message) = (3, None);
    session
}

impl User {
    pub fn depths(&mut self) -> Vec<f32> {
        self.sample_all(DEPTH).iter().map(|it| it.depth).collect()
    }

    pub fn beds(&mut self) -> Vec<f32> {
        self.sample_all(DEPTH).iter().map(|it| it.bed).collect()
    }

    /// A solver on the same device, with no viewer.
    pub fn headless(&mut self, scenario: &Scenario) -> Solver {
        Solver::from_problem(&self.state().device, &scenario.problem, &Options::default()).unwrap()
    }
}

/// The values of the cells that have data. As in the viewer, tiny ones are 0.
pub fn known(solver: &Solver, field: Field) -> Vec<f32> {
    let values = solver.read(field).unwrap().into_iter();
    values
        .filter(|value| !value.is_nan())
        .map(|value| if value > 1e-6 { value as f32 } else { 0.0 })
        .collect()
}

#[test]
fn watching_a_flood_changes_no_bit() {
    let folder = hillside();
    for device in compute_devices() {
        let mut session = open(&folder, "hill.toml");
        session.compute_device = device;
        let mut user = or_skip!(User::new(session, DESKTOP));
        user.click("Step");
        user.click("3-D");
        user.play_until(57);

        let scenario = Scenario::read(folder.path().join("hill.toml")).unwrap();
        let mut headless = user.headless(&scenario);
        let last = headless.advance(57).unwrap();
        assert!(last.time > 4.5, "it must pass several frames");
        let seen = user.live().latest();
        assert_eq!((seen.step, seen.time), (57, last.time));
        assert_eq!(user.depths(), known(&headless, Field::Depth));
        let volume = headless.statistics().unwrap().volume.r#final;
        assert_near(user.run().latest_totals()[0], volume, 1e-5);
    }
}

#[test]
fn water_is_drawn_over_relief_and_poured_on_the_map_and_in_3d() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    let is_blue = |colour: Color32| i32::from(colour.b()) > i32::from(colour.r()) + 25;
    user.state().session.brush = 0.1;
    for place in [vec2(0.6, 0.3), vec2(0.7, 0.7)] {
        assert!(is_blue(user.colour_at(vec2(0.1, 0.5))) && !is_blue(user.colour_at(place)));
        let before = user.run().latest_totals()[0];
        user.drag(&[place]);
        assert!(is_blue(user.colour_at(place)));
        assert!(user.run().latest_totals()[0] > before + 10.0);
        user.click("3-D");
    }
    assert_eq!(user.live().latest().step, 0);
}

#[test]
fn the_lines_of_the_volume_plot_add_up_with_poured_water() {
    let folder = hillside();
    for device in compute_devices() {
        let mut session = open(&folder, "hill.toml");
        (session.compute_device, session.brush) = (device, 0.1);
        let mut user = or_skip!(User::new(session, DESKTOP));
        user.drag(&[vec2(0.7, 0.7)]);
        let poured = user.run().latest_totals()[1];
        assert!(poured > 10.0, "{poured}");
        user.play_until(30);
        user.drag(&[vec2(0.9, 0.9), vec2(0.5, 0.1)]);
        // So many steps at once that the device pauses for a frame among them.
        user.state().seek(130);
        user.wait();

        let [stored, gained, lost] =
            [0, 1, 2].map(|line| user.live().records.totals[line].points.clone());
        assert_eq!(stored[stored.len() - 1][0], user.live().latest().time);
        assert!(lost[lost.len() - 1][1] > 0.1, "{lost:?}");
        for index in 0..stored.len() {
            let initial = stored[index][1] - gained[index][1] + lost[index][1];
            assert_near(initial, stored[0][1], 1e-5);
        }
    }
}

#[test]
fn a_wall_holds_survives_a_reset_is_saved_and_can_be_breached() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    let beyond = vec2(0.6, 0.5);
    user.state().session.brush = 0.25;
    user.click("Wall");
    user.drag(&[vec2(0.4, 0.01), vec2(0.4, 0.5), vec2(0.4, 0.99)]);
    user.click("Gauge");
    user.drag(&[beyond]);
    let built = user.beds();
    user.click("Reset");
    assert_eq!(user.beds(), built);
    user.play_until(120);
    assert!(user.value_at(beyond) < 0.01);

    let other = tempfile::tempdir().unwrap();
    for (name, bytes) in user.saved_files() {
        std::fs::write(other.path().join(name), bytes).unwrap();
    }
    let saved = Scenario::read(other.path().join("saved.toml")).unwrap();
    assert!(saved.gauges().eq(["gauge 1"]));
    let beds = known(&user.headless(&saved), Field::Bed);
    assert_eq!(beds.len(), built.len());
    assert!(beds.iter().zip(&built).all(|(a, b)| (a - b).abs() < 1e-4));

    user.click("Breach");
    user.drag(&[vec2(0.35, 0.5), vec2(0.45, 0.5)]);
    user.play_until(240);
    assert!(user.value_at(beyond) > 0.1);
}

#[test]
fn a_saved_bed_is_moved_by_its_earthquake_only_once() {
    let folder = hillside();
    let text = format!("{HILLSIDE}\n[initial]\ndisplacement = -2.0");
    std::fs::write(folder.path().join("hill.toml"), text).unwrap();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    user.click("Wall");
    user.drag(&[vec2(0.4, 0.2), vec2(0.4, 0.8)]);
    let built = user.beds();
    for (name, bytes) in user.saved_files() {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let saved = Scenario::read(folder.path().join("saved.toml")).unwrap();
    let beds = known(&user.headless(&saved), Field::Bed);
    assert_eq!(beds.len(), built.len());
    assert!(beds.iter().zip(&built).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn a_bare_dem_is_rained_on_at_any_resolution() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "bed.asc"), DESKTOP));
    user.state()
        .start_again(None, |settings| settings.cells = [80, 60]);
    user.play_until(10);
    let totals = user.run().latest_totals();
    let area = 1199.0 * (10.0 * 1200.0 / 3937.0f64).powi(2);
    let rain = 0.05 / 3600.0 * user.live().latest().time * area;
    assert_near(totals[1], rain, 2e-3);
    assert_near(totals[0] + totals[2], totals[1], 1e-3);
}

#[test]
fn of_files_dropped_together_the_scenario_is_opened() {
    let folder = hillside();
    let mut user = or_skip!(User::of("sod"));
    user.drop_files(&["bed.asc", "hill.toml", "rain.csv"].map(|name| folder.path().join(name)));
    assert_eq!(user.state().session.setup.name, "hill");
}

#[test]
fn a_wall_on_a_flat_bed_changes_the_scheme() {
    let mut setup = Setup::built_in("dam-break").unwrap();
    setup.settings.cells = [64, 64];
    let mut user = or_skip!(User::new(Session::new(setup), DESKTOP));
    user.click("Wall");
    user.drag(&[vec2(0.2, 0.2), vec2(0.2, 0.8)]);
    assert_eq!(user.state().session.setup.settings.scheme, "terrain");
    assert_eq!(user.error(), None);
    assert!(user.beds().iter().any(|&bed| bed > 1.0));
}

/// A channel of 100 cells of 10 m, with a dam at its middle.
pub fn channel(more: &str) -> (tempfile::TempDir, Session) {
    let text = format!(
        "end_time = 20.0
        grid = {{ cells = [100, 10], cell_size = 10.0 }}
        initial = {{ depth = 1.0, region = [{{ rectangle = [0, 0, 500, 100], depth = 2.0 }}] }}
        {more}"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("channel.toml"), text).unwrap();
    let session = open(&folder, "channel.toml");
    (folder, session)
}

#[test]
fn gauges_are_the_runs_own_at_every_step_even_between_two_cells() {
    let (folder, session) = channel("gauge = [{ name = 'line', at = [530.0, 50.0] }]");
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(7);
    // Placing another must change no bit, though it takes a new solver.
    user.click("Gauge");
    user.drag(&[vec2(0.2, 0.5)]);
    user.click("Play");

    let mut headless = user.headless(&Scenario::read(folder.path().join("channel.toml")).unwrap());
    headless.advance(u64::MAX).unwrap();
    let rows = headless.take_samples().into_iter();
    let expected: Vec<_> = rows.map(|row| [row.time, row.levels[0]]).collect();
    let lines = user.chart("gauges").lines;
    assert_eq!(lines[0].points, expected);
    assert_eq!(lines[1].points.len(), expected.len() - 8);
}

#[test]
fn a_line_out_has_stokers_solution() {
    let (_folder, session) = channel("");
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.click("Play");
    let lines = user.chart("line").lines;
    assert_near(lines[1].points[50][1], 1.453_840_892, 1e-8);
    let errors = lines[0]
        .points
        .iter()
        .zip(&lines[1].points)
        .map(|(a, b)| (a[1] - b[1]).abs());
    assert!(errors.sum::<f64>() / 100.0 < 0.01);
}

#[test]
fn runoff_only_tints_the_ground_and_a_metre_has_a_colour_of_its_own() {
    let folder = hillside();
    let pond = |y: u32, depth| {
        format!(
            "{{ rectangle = [1000, {y}, 1400, {}], depth = {depth} }}",
            y + 60
        )
    };
    let ponds = [
        pond(2060, 0.015),
        pond(2120, 0.15),
        pond(2180, 1.0),
        pond(2240, 8.0),
    ]
    .join(",");
    let text = format!(
        "steps = 1\nterrain = {{ bed = 'bed.asc', manning = 0 }}\ninitial.region = [{ponds}]"
    );
    std::fs::write(folder.path().join("ponds.toml"), text).unwrap();
    let mut session = open(&folder, "ponds.toml");
    session.appearance.lit = false;
    let mut user = or_skip!(User::new(session, DESKTOP));
    let [dry, runoff, shallow, deep] = [0.1, 0.3, 0.5, 0.7].map(|y| user.colour_at(vec2(0.5, y)));
    let apart = |a: Color32, b: Color32| (0..3).map(|k| a[k].abs_diff(b[k])).max().unwrap();
    assert!((1..20).contains(&apart(runoff, dry)), "{runoff:?} {dry:?}");
    assert!(
        apart(shallow, dry) > 40 && apart(shallow, deep) > 25,
        "{shallow:?} {deep:?}"
    );
}

#[test]
fn tracers_drift_with_the_water_and_arrows_are_drawn() {
    let (_folder, mut session) = channel("");
    session.setup.settings.cells = [400, 40];
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(50);
    let is_white = |pixel: &&Color32| **pixel == Color32::WHITE;
    let plain = user.screenshot().pixels().iter().filter(is_white).count();
    user.click("Arrows");
    assert!(user.screenshot().pixels().iter().filter(is_white).count() > plain + 30);

    user.click("Tracers");
    let at_dam = |user: &mut User| {
        let all = user.run().tracers.sides[0].iter().map(|it| it.place);
        all.filter(|place| (place.x - 0.5).abs() < 0.008)
            .collect::<Vec<_>>()
    };
    let before = at_dam(&mut user)[0];
    user.click("Step");
    let after = at_dam(&mut user)
        .into_iter()
        .find(|it| (it.y - before.y).abs() < 1e-6)
        .unwrap();
    // Stoker's velocity between the rarefaction and the bore.
    assert_near(
        1000.0 * (after.x - before.x),
        1.3058 * user.live().latest().dt,
        0.02,
    );
}
