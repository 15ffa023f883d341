//! Phones, the keyboard and screen readers.

use eframe::egui::Role;
use egui_kittest::kittest::NodeT;

use super::water::{hillside, open};
use super::*;

#[test]
fn everything_can_be_reached_on_a_phone_and_nothing_covers_its_picture() {
    let folder = hillside();
    for (size, least) in [
        (PHONE, PHONE.y / 2.0),
        (vec2(844.0, 390.0), 300.0),
        (vec2(932.0, 430.0), 340.0),
    ] {
        // The harness leaves a margin round the program, which a real window does not.
        let (margin, session) = (8.0, open(&folder, "hill.toml"));
        let mut user = or_skip!(User::new(session, size + Vec2::splat(2.0 * margin)));
        let (screen, picture) = (
            user.harness.ctx.content_rect().shrink(margin),
            user.state().pointer.picture,
        );
        assert!(picture.height() >= least, "{picture}");
        let hint = "Press and hold to pour water";
        for label in [
            "Examples", "Show", "Menu", "Tool", "Undo", "Reset", "3-D", "Time", hint,
        ] {
            let rect = user.harness.get_by_label(label).rect();
            assert!(
                screen.contains_rect(rect) && !rect.intersects(picture),
                "{label}: {rect}"
            );
        }
        for label in ["Show", "Speed", "Close"] {
            user.click(label);
        }
        assert_eq!(user.state().session.appearance.quantity.key, "speed");
    }
}

#[test]
fn every_control_has_a_name_and_tab_reaches_it() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), vec2(1000.0, 1700.0)));
    user.click("Step");
    user.click("Gauge");
    user.drag(&[vec2(0.5, 0.5)]);
    for label in [
        "Levee",
        "Change while it runs",
        "Colours and view",
        "Scheme and resolution",
        "Fixed range",
    ] {
        user.click(label);
    }
    let roles = [
        Role::Button,
        Role::Slider,
        Role::SpinButton,
        Role::ComboBox,
        Role::CheckBox,
        Role::Image,
    ];
    let controls = user
        .harness
        .query_all_by(|node| roles.contains(&node.role()) && !node.is_disabled());
    let mut unreached: Vec<_> = controls
        .map(|it| (it.accesskit_node().id(), it.accesskit_node().label()))
        .collect();
    assert!(unreached.len() > 45);
    assert!(
        unreached
            .iter()
            .all(|(_, name)| name.as_ref().is_some_and(|it| !it.is_empty())),
        "{unreached:?}"
    );
    for _ in 0..unreached.len() + 20 {
        user.harness.key_press(Key::Tab);
        user.harness.step();
        user.harness.step();
        let focused = user
            .harness
            .query_by(|node| node.is_focused() && node.role() != Role::Window);
        let focused = focused.map(|it| (it.accesskit_node().id(), it.accesskit_node().label()));
        assert!(
            focused.as_ref().is_none_or(|(_, name)| name.is_some()),
            "{focused:?}"
        );
        unreached.retain(|(id, _)| focused.as_ref().is_none_or(|(focused, _)| focused != id));
    }
    assert_eq!(unreached, []);
    assert_eq!(user.state().session.setup.settings.changes().count(), 0);
}

#[test]
fn tab_crosses_the_top_bar_from_left_to_right() {
    let wide = ["Open", "Save", "Copy a link", "Benchmark", "Keys"];
    for (size, labels) in [(DESKTOP, &wide[..]), (PHONE, &["Examples", "Show", "Menu"])] {
        let mut user = or_skip!(User::new(example("sod"), size));
        user.harness.get_by_label(labels[0]).focus();
        user.wait();
        let mut right = 0.0;
        for label in labels {
            let button = user.harness.get_by_label(label);
            assert!(
                button.is_focused() && button.rect().left() > right,
                "{label}"
            );
            right = button.rect().right();
            user.press(Key::Tab);
        }
        // The margins of the harness and of the panel.
        assert!((size.x - 20.0 - right).abs() <= 1.0, "{right}");
    }
}

#[test]
fn a_wall_is_built_and_read_with_the_keyboard_alone() {
    let folder = hillside();
    let mut user = or_skip!(User::new(open(&folder, "hill.toml"), DESKTOP));
    let before = user.beds();
    user.harness.get_by_label("The flow").focus();
    user.wait();
    for key in [
        Key::Num2,
        Key::ArrowRight,
        Key::Enter,
        Key::ArrowUp,
        Key::ArrowUp,
        Key::Enter,
    ] {
        user.press(key);
    }
    assert_eq!(user.state().session.setup.name, "hill");
    // From the middle, one twentieth to the east and then two to the north.
    let raised = |cell: usize, beds: &[f32]| beds[cell] > before[cell];
    let beds = user.beds();
    assert!(
        raised(15 * 40 + 22, &beds) && raised(17 * 40 + 22, &beds) && !raised(22 * 40 + 22, &beds)
    );
    let value = user.harness.get_by_label("The flow").value().unwrap();
    assert!(value.contains("at (1220.0, 2180.0)"), "{value}");
}

#[test]
fn a_menu_is_opened_and_used_with_the_keyboard() {
    let mut user = or_skip!(User::new(example("sod"), PHONE));
    user.harness.get_by_label("Menu").focus();
    user.wait();
    user.press(Key::Enter);
    for _ in 0..20 {
        if user.harness.get_by_label("Keys").is_focused() {
            break;
        }
        user.press(Key::Tab);
    }
    user.press(Key::Enter);
    user.harness.get_by_label("Play or pause");
}
