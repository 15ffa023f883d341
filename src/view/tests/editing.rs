//! Changing a flood as it runs, undoing, and rewinding.

use marsilea_kernels::shared::view::{DEPTH, MAX_DEPTH, WATER_LEVEL, WATER_SPEED};

use super::water::{HILLSIDE, channel, hillside, known, open};
use super::*;
use crate::view::model::{Change, Stroke, Tool};
use crate::water::{Field, Scenario};

fn small(name: &str, cells: [u32; 2]) -> Session {
    let mut session = example(name);
    (session.setup.settings.cells, session.speed) = (cells, 4);
    session.show_in_3d(false);
    session
}

impl User {
    fn saved_scenario(&mut self) -> Scenario {
        let files = self.saved_files();
        Scenario::parse("saved", str::from_utf8(&files[0].1).unwrap()).unwrap()
    }

    /// What has come and gone accounts for what is there.
    fn assert_balance(&mut self) {
        let [stored, gained, lost] = self.run().latest_totals()[..] else {
            panic!()
        };
        let first = self.live().records.totals[0].points[0][1];
        assert_near(stored + lost, first + gained, 1e-5);
    }
}

#[test]
fn no_key_click_drop_or_setting_loses_work_that_undo_cannot_bring_back() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    user.play_until(10);
    user.click("Wall");
    user.drag(&[vec2(0.4, 0.1), vec2(0.4, 0.5), vec2(0.4, 0.9)]);
    user.click("Pour");
    user.drag(&[vec2(0.7, 0.7)]);
    user.play_until(30);
    let work = (user.beds(), user.depths());
    type Action<'a> = &'a dyn Fn(&mut User);
    let losses: [(Action, usize); 6] = [
        (&|user| user.press(Key::R), 1),
        (
            &|user| user.state().start_again(None, |it| it.cells = [20, 15]),
            1,
        ),
        (&|user| user.state().open_example("sod"), 1),
        (&|user| user.harness.key_press(Key::ArrowLeft), 1),
        (
            &|user| {
                ["sod", "noh", "sod"]
                    .iter()
                    .for_each(|it| user.state().open_example(it))
            },
            3,
        ),
        (
            &|user| {
                user.state()
                    .events
                    .opened(Setup::read(&[folder.path().join("bed.asc")]), Purpose::Show)
            },
            1,
        ),
    ];
    for (lose, count) in losses {
        lose(&mut user);
        user.harness.step();
        user.state().session.playing = false;
        user.wait();
        assert!(user.state().session.setup.settings.edits.is_empty());
        (0..count).for_each(|_| user.undo());
        assert_eq!(user.state().session.setup.name, "hill");
        assert_eq!((user.beds(), user.depths()), work);
    }
}

#[test]
fn undo_takes_back_a_whole_drag_and_redo_gives_the_same_bits() {
    let folder = hillside();
    for device in compute_devices() {
        let mut session = open(&folder, "hill.toml");
        session.compute_device = device;
        let mut user = or_skip!(User::new(session, DESKTOP));
        user.play_until(70);
        let before = (user.beds(), user.depths());
        user.click("Wall");
        user.drag(&[vec2(0.4, 0.1), vec2(0.4, 0.5), vec2(0.4, 0.9)]);
        user.play_until(90);
        user.set("Roughness n", "0.1");
        user.play_until(140);
        let after = (user.beds(), user.depths(), user.values(MAX_DEPTH));

        user.undo();
        assert_eq!(
            (user.live().latest().step, user.beds()),
            (90, after.0.clone())
        );
        user.undo();
        assert_eq!((user.beds(), user.depths()), before);
        (0..2).for_each(|_| user.click("Redo"));
        assert_eq!((user.beds(), user.depths(), user.values(MAX_DEPTH)), after);
        user.assert_balance();
    }
}

#[test]
fn a_rewind_gives_the_bits_of_the_first_time_and_a_new_edit_replaces_the_later_ones() {
    // With a driven boundary, a culvert, a breach and soil, which all remember something.
    let more = "boundary.east = { level = [[0, 1.0], [60, 1.6]] }
        terrain.manning = 0.02
        losses.green_ampt = { conductivity = 20, suction = 100, deficit = 0.3 }
        culvert = [{ name = 'pipe', from = [405, 55], to = [705, 55], diameter = 2 }]
        [[weir]]
        line = [[600, 0], [600, 100]]
        crest = 3.0
        breach = [{ at = [600, 50], width = 40, bottom = 0.5, when = { level = 1.3 }, duration = 60 }]";
    let (_folder, mut session) = channel(more);
    session.setup.settings.endless = true;
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(130);
    let early = user.depths();
    user.play_until(150);
    user.drag(&[vec2(0.2, 0.5)]);
    user.play_until(260);
    let (late, flows) = (
        user.depths(),
        user.chart("discharges").lines[0].points.clone(),
    );
    for start in [130, 40] {
        user.seek(start);
        user.seek(130);
        assert_eq!(user.depths(), early);
        user.play_until(260);
        assert_eq!(
            (&user.depths(), &user.chart("discharges").lines[0].points),
            (&late, &flows)
        );
    }
    user.seek(130);
    user.drag(&[vec2(0.8, 0.5)]);
    assert_eq!(
        user.state()
            .session
            .setup
            .settings
            .edits
            .last()
            .unwrap()
            .step,
        130
    );
    user.undo();
    user.seek(260);
    assert_eq!(user.depths(), late);
}

#[test]
fn the_time_slider_rewinds() {
    let mut user = or_skip!(User::of("circle_walls"));
    user.play_until(40);
    user.harness.get_by_label("Time").click();
    user.wait();
    assert_eq!(user.live().latest().step, 20);
}

#[test]
fn going_on_past_the_end_keeps_the_flow() {
    let (_folder, water) = channel("");
    for session in [water, small("sod", [200, 3])] {
        let mut user = or_skip!(User::new(session, DESKTOP));
        user.click("Play");
        let (end, before) = (user.live().latest(), user.values(0));
        assert!(user.state().has_stopped());
        user.state().session.playing = false;
        user.click("Scheme and resolution");
        user.click("Go on past the end");
        assert_eq!(
            (user.live().latest().time, user.values(0)),
            (end.time, before)
        );
        user.play_until(end.step + 5);
        assert!(user.live().latest().time > end.time);
    }
}

#[test]
fn rain_an_inflow_and_gravity_change_from_now_on_and_are_saved() {
    let (_folder, mut session) = channel("");
    session.setup.settings.endless = true;
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(5);
    let (depths, start) = (user.depths(), user.live().latest());
    user.set("Rain (mm/h)", "360");
    user.click("Inflow");
    user.drag(&[vec2(0.8, 0.5)]);
    user.set("Inflow 1 (m³/s)", "25");
    user.set("Gravity (m/s²)", "1.62");
    assert_eq!((user.error(), user.depths()), (None, depths));
    user.play_until(15);
    let latest = user.live().latest();
    assert!(latest.dt > 1.5 * start.dt);
    // 0.1 mm a second on ten hectares.
    let gained = (10.0 + 25.0) * (latest.time - start.time);
    assert_near(user.run().latest_totals()[1], gained, 1e-4);

    user.set("Rain (mm/h)", "0");
    user.set("Inflow 1 (m³/s)", "0");
    user.play_until(20);
    assert_near(user.run().latest_totals()[1], gained, 1e-4);
    user.assert_balance();
    (0..2).for_each(|_| user.undo());
    let saved = user.saved_scenario().problem;
    assert_eq!(
        (saved.gravity, saved.inflows[0].discharge.at(0.0, false)),
        (1.62, 25.0)
    );
    assert_near(saved.rain.at(0.0, false), 1e-4, 1e-12);
}

#[test]
fn a_levee_holds_and_a_culvert_drains_it_as_the_saved_scenario_does() {
    let (_folder, mut session) = channel("");
    session.setup.settings.endless = true;
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(1);
    user.click("Levee");
    let across = |tool, from, to, amount| {
        let stroke = Stroke {
            tool,
            from,
            to,
            radius: 10.0,
            crest: None,
            amount,
        };
        Change::Add(stroke)
    };
    user.state().make(
        across(Tool::Levee, vec2(0.6, 0.0), vec2(0.6, 1.0), 3.0),
        false,
    );
    user.play_until(100);
    assert_eq!(user.value_at(vec2(0.7, 0.5)), 1.0);
    user.click("Culvert");
    user.drag(&[vec2(0.555, 0.55), vec2(0.6, 0.55), vec2(0.645, 0.55)]);
    user.play_until(200);
    assert!(user.value_at(vec2(0.7, 0.5)) > 1.001);
    user.assert_balance();

    let saved = user.saved_scenario();
    assert!(
        saved.structures().eq(["levee 1", "culvert 1"])
            || saved.structures().eq(["culvert 1", "levee 1"])
    );
    user.click("Reset");
    user.play_until(12);
    let mut headless = user.headless(&saved);
    headless.advance(12).unwrap();
    assert_eq!(user.depths(), known(&headless, Field::Depth));
}

#[test]
fn an_earthquake_lifts_the_sea_where_it_is_and_the_sea_level_rises_from_the_edges() {
    let mut user = or_skip!(User::new(small("tsunami", [113, 75]), DESKTOP));
    user.play_until(3);
    let (beds, depths) = (user.beds(), user.depths());
    user.click("Earthquake");
    user.drag(&[vec2(0.15, 0.3), vec2(0.15, 0.5), vec2(0.15, 0.7)]);
    assert_eq!((user.error(), user.depths()), (None, depths));
    let saved = user.saved_scenario();
    let uplift = saved.problem.uplift.unwrap().row(113, 37);
    assert!(uplift[19] > 1.0, "the east rises, which is on the right");
    assert_near(
        user.beds()[37 * 113 + 19] - beds[37 * 113 + 19],
        uplift[19],
        1e-3,
    );
    user.play_until(10);
    assert!(user.values(WATER_SPEED)[37 * 113 + 25] > 0.01);

    user.undo();
    user.set("Sea-level rise (m)", "2");
    user.play_until(30);
    assert!(user.values(WATER_LEVEL)[38 * 113 - 1] > 0.8);
    user.click("Reset");
    assert_near(user.values(WATER_LEVEL)[38 * 113 - 1], 2.0, 1e-4);
}

#[test]
fn a_change_that_cannot_be_made_is_explained_and_taken_back() {
    let folder = hillside();
    std::fs::write(folder.path().join("hill.toml"), HILLSIDE).unwrap();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    user.play_until(5);
    let (before, hole) = (user.values(DEPTH), vec2(35.5 / 40.0, 29.5 / 30.0));
    user.click("Levee");
    user.drag(&[vec2(0.5, 0.5), vec2(0.6, 0.6), hole]);
    assert!(user.error().unwrap().contains("where the terrain has data"));
    user.set("Roughness n", "-1");
    assert!(user.error().unwrap().contains("manning"));
    assert!(user.state().session.history.past.is_empty());
    assert_eq!(user.values(DEPTH), before);
    user.play_until(8);
    assert_eq!(user.live().latest().step, 8);
}

#[test]
fn a_wall_in_an_ocean_takes_the_place_of_water_and_raises_no_wave() {
    let folder = tempfile::tempdir().unwrap();
    let text = "steps = 9\ngrid = { cells = [60, 40], cell_size = 1e5 }\nterrain.bed = -4000\ninitial.level = 0";
    std::fs::write(folder.path().join("ocean.toml"), text).unwrap();
    let mut user = or_skip!(User::new(open(&folder, "ocean.toml"), DESKTOP));
    user.click("Step");
    user.click("Wall");
    user.drag(&[vec2(0.5, 0.2), vec2(0.5, 0.5), vec2(0.5, 0.8)]);
    user.click("Play");
    assert_eq!(user.beds().into_iter().fold(f32::MIN, f32::max), 100.0);
    assert!(user.values(WATER_SPEED).iter().all(|speed| *speed < 1e-3));
    assert!(user.run().latest_totals()[2] > 1e15);
    user.assert_balance();
}

#[test]
fn a_wall_that_stays_under_water_leaves_no_hole_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let text = "steps = 9\ngrid = { cells = [160, 120], cell_size = 10 }\nterrain.bed = -40\ninitial.level = 0";
    std::fs::write(folder.path().join("lake.toml"), text).unwrap();
    for device in compute_devices() {
        let mut session = open(&folder, "lake.toml");
        session.compute_device = device;
        let mut user = or_skip!(User::new(session, DESKTOP));
        user.click("Step");
        // The second raises the first further, and each has more cells than one row of lanes.
        let wall = |amount| Stroke {
            tool: Tool::Wall,
            from: vec2(0.5, 0.0),
            to: vec2(0.5, 1.0),
            radius: 200.0,
            amount,
            crest: None,
        };
        let walls = Change::Paint(vec![wall(4.0), wall(10.0)]);
        user.state().make(walls, false);
        user.click("Play");
        let depths = user.values(DEPTH);
        let over_wall = depths.iter().filter(|it| (**it - 30.0).abs() < 1e-4);
        assert_eq!(over_wall.count(), 40 * 120);
        assert!(user.values(WATER_SPEED).iter().all(|speed| *speed < 1e-3));
        assert_near(
            user.run().latest_totals()[2],
            40.0 * 120.0 * 100.0 * 10.0,
            1e-6,
        );
        user.assert_balance();
    }
}

#[test]
fn changes_that_a_rewind_has_passed_are_kept_and_one_can_be_made_on_the_way() {
    let (_folder, session) = channel("");
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.play_until(20);
    user.set("Roughness n", "0.1");
    // A tap that begins and ends within one frame.
    let pos = user.harness.get_by_label("Time").rect().center();
    user.harness.hover_at(pos);
    user.wait();
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let tap = [true, false].map(|pressed| Event::PointerButton {
        pos,
        button,
        pressed,
        modifiers,
    });
    user.harness.input_mut().events.extend(tap);
    user.wait();
    assert_eq!(user.live().latest().step, 10);
    assert_eq!(user.saved_scenario().problem.manning.constant(), Some(0.1));
    user.click("Reset");
    assert_eq!(user.live().in_force.start.len(), 1);

    user.play_until(20);
    user.state().seek(7);
    let rain = Change::Set(crate::view::model::Control::Rain, 9.0);
    user.state().make(rain, false);
    user.wait();
    assert_eq!(
        [
            user.live().latest().step,
            user.live().in_force.edits[0].step
        ],
        [7, 7]
    );
}

#[test]
fn a_straight_drag_builds_a_straight_wall_though_it_dismisses_an_error() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    user.click("Wall");
    user.state().session.message = Some(Message::Error("That file is empty.".to_owned()));
    user.wait();
    user.drag(&[0.2, 0.4, 0.6, 0.8].map(|x| vec2(x, 0.8)));
    let changes = user.state().session.setup.settings.changes();
    let ends = Vec::from_iter(changes.flat_map(Change::strokes).map(|it| it.to));
    assert_near(ends[ends.len() - 1].x, 0.8, 1e-3);
    ends.iter().for_each(|end| assert_near(end.y, 0.8, 1e-3));
    assert!(user.harness.query_by_label("Dismiss").is_none());
}
