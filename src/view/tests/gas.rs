//! The hydro solver, and what all solvers share.

use marsilea_kernels::shared::view::{DENSITY, FLOW_Y, PRESSURE};

use super::*;
use crate::hydro::{Deck, Field, Options, Solver};
use crate::view::palette::Palette;

/// In `circle_walls`: the middle of the hot gas, and a corner that is far from it.
const HOT: Vec2 = vec2(0.37, 0.59);
const COLD: Vec2 = vec2(0.9, 0.1);

#[test]
fn watching_changes_no_bit_on_the_drawing_device_or_another() {
    for device in compute_devices() {
        let mut session = example("circle_walls");
        session.speed = 3;
        session.compute_device = device;
        let mut user = or_skip!(User::new(session, DESKTOP));
        assert_eq!(user.colour_at(HOT), Palette::Inferno.colour(1.0));
        assert_eq!(user.colour_at(COLD), Palette::Inferno.colour(0.0));
        user.click("Step");
        for control in ["Schlieren", "Tracers", "Arrows"] {
            user.click(control);
        }
        user.play_until(41);

        let (device, precision) = (user.state().device.clone(), user.live().precision);
        let deck = Deck::built_in("circle_walls").unwrap();
        let options = Options {
            precision,
            ..Options::default()
        };
        let mut headless = Solver::new(&device, &deck, &options).unwrap();
        let last = headless.advance(41).unwrap();
        let seen = user.live().latest();
        assert_eq!((seen.step, seen.time), (41, last.time));
        assert_eq!(user.run().latest_totals()[2], last.summary.kinetic_energy);

        let seen = user
            .sample_all(DENSITY)
            .into_iter()
            .map(|sample| sample.value);
        let density = headless.read(Field::Density).unwrap();
        assert!(seen.eq(density.iter().map(|&value| value as f32)));
    }
}

#[test]
fn the_pointer_reads_each_quantity() {
    let mut user = or_skip!(User::of("collide"));
    let speed = 1.5f64.hypot(0.25);
    for (name, expected) in [
        ("Density", 2.0),
        ("Energy", 0.1),
        ("Pressure", 0.08),
        ("Speed", speed),
    ] {
        user.click(name);
        assert_near(user.value_at(vec2(0.25, 0.45)), expected, 1e-6);
    }
    // The body's last cell: a jump of 1.5 over two cells of 1/12, where the density is 2.
    user.click("Schlieren");
    assert_near(user.value_at(vec2(35.5 / 96.0, 0.45)), 4.5, 1e-5);
}

#[test]
fn a_blast_adds_its_energy_shortens_the_step_and_is_saved() {
    let mut user = or_skip!(User::of("circle_walls"));
    user.state().session.brush = 0.08;
    user.click("Step");
    let (before, energy) = (user.live().latest(), user.run().latest_totals()[0]);
    user.drag(&[COLD]);
    // Six times the highest pressure, over a disc of radius 0.8.
    let added = (6.0 * 1.2 * 4.0 - 0.3) * std::f64::consts::PI * 0.64;
    assert_near(user.run().latest_totals()[0] - energy, added, 0.05);
    user.click("Step");
    assert!(user.live().latest().time - before.time < before.time / 2.0);
    user.play_until(30);
    assert_eq!((user.live().latest().step, user.error()), (30, None));

    let files = user.saved_files();
    let deck = Deck::parse("saved", str::from_utf8(&files[0].1).unwrap()).unwrap();
    assert_near(deck.problem.states[2].energy, 96.0, 1e-12);

    user.click("Reset");
    assert_eq!(user.live().latest().step, 0);
    assert_near(user.value_at(COLD), 0.3, 1e-6);
}

#[test]
fn gauges_and_the_line_follow_the_pointer() {
    let mut user = or_skip!(User::of("circle_walls"));
    user.click("Line");
    user.drag(&[HOT, vec2(0.6, 0.3), COLD]);
    let line = user.run().readback.as_ref().unwrap().sides[0].line.clone();
    assert_eq!([line[0].value, line[line.len() - 1].value], [1.2, 0.3]);

    user.click("Gauge");
    user.drag(&[HOT]);
    user.play_until(40);
    let points = user.live().records.gauges["gauge 1"].points.clone();
    assert_eq!(points.len(), 41, "one for each step");
    assert_near(points[0][1], 0.4 * 1.2 * 4.0, 1e-6);
    let [time, pressure] = points[points.len() - 1];
    assert_eq!(time, user.live().latest().time);
    assert!(pressure < 0.5, "{pressure}");
    user.drag(&[HOT]);
    assert!(user.live().records.gauges.is_empty());
}

#[test]
fn a_paused_viewer_asks_for_no_frames() {
    let mut user = or_skip!(User::of("sod"));
    user.harness.key_press(Key::Space);
    user.frames_until(|state| state.run.as_ref().unwrap().step() > 3);
    user.harness.key_press(Key::Space);
    user.wait();
    assert!(user.live().latest().step < 200);
    assert!(user.harness.try_run().is_ok());
}

#[test]
fn errors_are_shown_and_lose_nothing() {
    let mut user = or_skip!(User::of("sod"));
    user.play_until(5);
    let bad = Deck::parse("bad.in", "*clover\nx_cells=none\n*endclover");
    user.state()
        .events
        .opened(bad.map(Setup::of_deck), Purpose::Show);
    user.wait();
    user.harness.get_by_label_contains("bad.in:2");
    user.click("Dismiss");

    user.state()
        .start_again(None, |settings| settings.cells = [1 << 22; 2]);
    assert!(user.error().is_some());
    assert_eq!(user.state().session.setup.settings.cells, [200, 3]);
    user.play_until(9);
    assert_eq!(user.live().latest().step, 9);
}

#[test]
fn gamma_and_gravity_change_as_it_runs_and_are_saved() {
    let mut user = or_skip!(User::of("sod"));
    user.play_until(20);
    let (density, before) = (user.values(DENSITY), user.values(PRESSURE));
    user.set("γ", "1.8");
    assert_eq!(
        (user.live().latest().step, user.values(DENSITY)),
        (20, density)
    );
    assert_near(user.values(PRESSURE)[0], 2.0 * f64::from(before[0]), 1e-6);
    user.set("Gravity, down", "3");
    user.play_until(21);
    // The middle row falls freely until it hears of the walls.
    let fall = -3.0 * user.live().latest().dt;
    assert_near(user.values(FLOW_Y)[200], fall, 0.02);

    user.set("γ", "0.5");
    assert!(user.error().unwrap().contains("greater than 1"));
    let files = user.saved_files();
    let saved = Deck::parse("saved", str::from_utf8(&files[0].1).unwrap()).unwrap();
    let physics = saved.problem.physics;
    assert_eq!((physics.gamma, physics.gravity), (1.8, [0.0, -3.0]));
    (0..2).for_each(|_| user.undo());
    assert_eq!(user.values(PRESSURE), before);
}

#[test]
fn a_line_out_has_the_exact_solution_until_the_gas_is_disturbed() {
    let mut user = or_skip!(User::of("sod"));
    user.play_until(200);
    let [run, exact] = <[_; 2]>::try_from(user.chart("line").lines).ok().unwrap();
    // Sod's own densities on either side of the contact.
    assert_near(exact.points[120][1], 0.42632, 1e-4);
    assert_near(exact.points[155][1], 0.26557, 1e-4);
    assert_near(run.points[155][1], exact.points[155][1], 0.01);
    for (quantity, behind_the_shock) in [
        ("Energy", 2.8535),
        ("Speed", 0.92745),
        ("Pressure", 0.30313),
    ] {
        user.click(quantity);
        let [run, exact] = <[_; 2]>::try_from(user.chart("line").lines).ok().unwrap();
        assert_near(exact.points[155][1], behind_the_shock, 1e-4);
        assert_near(run.points[155][1], behind_the_shock, 0.01);
    }
    user.drag(&[vec2(0.9, 0.5)]);
    assert_eq!(user.chart("line").lines.len(), 1);
}

#[test]
fn a_plot_shows_its_values_under_the_pointer() {
    let mut user = or_skip!(User::of("sod"));
    let title = user
        .harness
        .get_by_label("Density across the middle")
        .rect();
    user.harness
        .hover_at(title.left_bottom() + vec2(80.0, 60.0));
    user.wait();
    user.harness.get_by_label("— density: 1.000");
    user.harness
        .hover_at(title.left_bottom() + vec2(250.0, 60.0));
    user.wait();
    user.harness.get_by_label("— density: 0.1250");
}

#[test]
#[ignore = "two billion cell-steps"]
fn the_benchmark_verifies_every_case() {
    let mut session = example("sod");
    session.compute_device = Some(Request::default().on(Some(Backend::Cpu)));
    let mut user = or_skip!(User::new(session, DESKTOP));
    user.click("Benchmark");
    let mut shares = Vec::new();
    while let Some((case, share)) = user.state().benchmark.progress() {
        shares.extend((case == "water/force").then_some(share));
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    user.wait();
    assert!(shares.is_sorted() && shares.iter().any(|share| (0.1..0.9).contains(share)));
    let verified = user.harness.get_all_by_label("verified").count();
    assert_eq!(verified, 4, "{:?}", user.state().benchmark.results);
    let rates = user.harness.get_all_by_label_contains("cell-steps/s");
    assert_eq!(rates.count(), 2);
}
