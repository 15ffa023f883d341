//! `marsilea view`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use marsilea_device::testing::skip;
use serde_json::json;

use crate::user::{Folder, Ran, Running, assert_holds};

/// The top of the Inferno colour map.
const DENSEST: [u8; 3] = [252, 255, 164];

/// Skips the test on a machine where wgpu finds no adapter.
fn folder() -> Option<Folder> {
    let folder = Folder::new();
    let ran = folder.run("view default --screenshot probe.png --window 320x320");
    if ran.err.contains("the viewer cannot draw") {
        skip(&ran.err);
        return None;
    }
    ran.done();
    Some(folder)
}

fn count(pixels: &[[u8; 3]], colour: [u8; 3]) -> usize {
    pixels.iter().filter(|pixel| **pixel == colour).count()
}

#[test]
fn a_screenshot_and_a_movie_need_no_display_and_show_the_headless_run() {
    let Some(folder) = folder() else { return };
    let mut command = folder
        .command("view circle_walls --steps 12 --screenshot a.png --movie a.gif --window 500x600");
    let ran = Ran::of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    folder.write_deck("short.in", "circle_walls", "end_step=12");
    let time = folder.report("hydro short.in")["time"].as_f64().unwrap();
    ran.ended(0, &format!("step 12, time {time:.6}"));

    let (size, pixels) = folder.pixels("a.png");
    assert_eq!(size, [500, 600]);
    assert!(pixels.iter().collect::<HashSet<_>>().len() > 200);
    let frames = folder.gif_frames("a.gif");
    assert_eq!(frames.len(), 13);
    assert!(frames[12].buffer.iter().collect::<HashSet<_>>().len() > 20);
}

#[test]
fn mistakes_are_explained() {
    let Some(folder) = folder() else { return };
    folder.write_deck("my.in", "sod", "");
    for (arguments, message) in [
        ("view bubbel", "did you mean the built-in `bubble`"),
        (
            "view sod --show depth",
            "density, energy, pressure, speed, schlieren",
        ),
        ("view sod --window 10x10", "from 320 to 8192"),
        ("view sod --screenshot nowhere/a.png", "cannot be written"),
        ("view my.in --screenshot my.in", "would be replaced"),
    ] {
        folder.run(arguments).ended(2, message);
    }
    if cfg!(target_os = "linux") {
        let mut command = folder.command("view sod");
        Ran::of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
            .ended(3, "needs no display");
    }
}

#[test]
fn results_are_drawn_at_a_time_and_compared() {
    let Some(folder) = folder() else { return };
    let scenario = |depth| {
        format!(
            "end_time = 4.0\ngrid = {{ cells = [20, 10], cell_size = 5 }}\ninitial.depth = {depth}\noutput.every = 1"
        )
    };
    for (name, depth) in [("valley", 1), ("deeper", 2)] {
        folder.write(&format!("{name}.toml"), scenario(depth));
        folder.run(&format!("water {name}.toml")).done();
    }
    let view =
        |words: &str| folder.run(&format!("view {words} --window 400x400 --screenshot a.png"));
    view("valley").ended(0, "step 0, time 0");
    view("valley/ --time 2.2").ended(0, "frame 2, time 2");
    view("valley/ deeper --difference --show max_depth").ended(0, "frame 4");
    // The top of the diverging colour map.
    assert!(count(&folder.pixels("a.png").1, [103, 0, 31]) > 10_000);
    view("deeper --difference").ended(2, "two runs");
    view("sod --time 1").ended(2, "is for results");
    view("deeper missing").ended(2, "missing");
    view("#link1-AAAA").ended(2, "The link is damaged");
}

#[test]
fn the_drawing_benchmark_checks_its_picture() {
    let Some(folder) = folder() else { return };
    let rows = folder.report("bench view --size 256 --count 1");
    assert_holds(&rows[1], json!({"name": "view/picture", "verified": true}));
}

/// Runs another program, and gives its output.
fn tool(folder: &Folder, line: &str) -> String {
    let (program, arguments) = line.split_once(' ').unwrap();
    Ran::of(&mut folder.program(program, arguments)).out
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "never: {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[test]
#[ignore = "needs an X display of its own, xdotool and ImageMagick: .ci/viewer runs it"]
fn window_draws_and_obeys_the_mouse_and_keys() {
    let folder = Folder::new();
    let mut command = folder.command("view circle_walls --steps 0 --window 800x740");
    let _window = Running(command.env_remove("WAYLAND_DISPLAY").spawn().unwrap());
    let screen = || {
        tool(&folder, "import -window root png24:screen.png");
        folder.pixels("screen.png")
    };
    eventually("the dense disc", || count(&screen().1, DENSEST) > 5000);

    let id = tool(&folder, "xdotool search --name circle_walls");
    let id = id.trim();
    tool(
        &folder,
        &format!("xdotool windowfocus --sync {id} mousemove --window {id} 500 400 click 1"),
    );
    // A key is obeyed before a click of the same frame, so the first deck may lack the blast.
    let saved = |end: &'static str| {
        folder
            .names()
            .into_iter()
            .filter(move |name| name.ends_with(end))
    };
    let blasted =
        || saved(".in").find(|name| folder.read(name).contains("state 3 geometry=circle"));
    eventually("a deck with the blast", || {
        tool(&folder, "xdotool sleep 1 key e sleep 1");
        blasted().is_some()
    });
    folder.run(&format!("hydro {}", blasted().unwrap())).done();
    tool(&folder, "xdotool key p");
    let picture = || saved(".png").find(|name| name.starts_with("circle_walls"));
    eventually("a picture", || picture().is_some());
    assert!(count(&folder.pixels(&picture().unwrap()).1, DENSEST) > 5000);

    // In the rows between the caption and the legend, since buttons are blue too.
    let water = || {
        let is_water = |[red, _, blue]: &&[u8; 3]| blue.saturating_sub(*red) > 50;
        let ([width, _], pixels) = screen();
        let rows = pixels.chunks(width as usize).take(400).skip(150);
        rows.flatten().filter(is_water).count()
    };
    assert!(water() < 500);
    tool(&folder, "xdotool key Right");
    eventually("the reservoir", || water() > 1000);
    let at_first = water();
    eventually("the flood to spread", || water() > at_first + 20);
    assert_eq!(tool(&folder, "xdotool search --name valley").trim(), id);

    // The key that left the deck has not lost its blast.
    let decks = saved(".in").count();
    tool(&folder, "xdotool key ctrl+z");
    eventually("the deck", || {
        tool(&folder, "xdotool search --name circle_walls").trim() == id
    });
    tool(&folder, "xdotool key e");
    eventually("another deck", || saved(".in").count() > decks);
    let last = folder.read(&format!("circle_walls-{}.in", decks + 2));
    assert!(last.contains("state 3 geometry=circle"));
}
