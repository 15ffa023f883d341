//! The panel of settings and plots.

use eframe::egui::{
    Button, CollapsingHeader, ComboBox, DragValue, Grid, Slider, SliderClamping, Ui,
};
use marsilea_io::text::rounded;

use super::style::{heading, rate};
use super::{Room, controls, plots};
use crate::Precision;
use crate::view::draw::Appearance;
use crate::view::model::{Change, resolutions};
use crate::view::palette::Palette;
use crate::view::state::State;

pub(super) fn show(state: &mut State, ui: &mut Ui) {
    if !Room::of(ui.ctx().content_rect().size()).caption {
        ui.small(&state.session.setup.caption);
    }
    heading(ui, "Show");
    what_to_show(state, ui);
    if state.session.is_computed() {
        CollapsingHeader::new("Change while it runs").show(ui, |ui| dials(state, ui));
    }
    plots::show(state, ui);
    ui.add_space(4.0);
    ui.collapsing("Colours and view", |ui| colours_and_view(state, ui));
    if state.session.is_computed() {
        ui.collapsing("Scheme and resolution", |ui| solver(state, ui));
    }
    ui.separator();
    status(state, ui);
}

fn what_to_show(state: &mut State, ui: &mut Ui) {
    let (quantities, has_two_runs) = (
        state.session.setup.quantities(),
        state.session.setup.has_two_runs(),
    );
    let (has_flow, appearance) = (state.session.can_show_flow(), &mut state.session.appearance);
    ui.horizontal_wrapped(|ui| {
        for quantity in quantities {
            let button = Button::new(quantity.name).selected(appearance.quantity == quantity);
            if ui.add(button).clicked() {
                appearance.show(quantity);
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.add_enabled_ui(has_flow, |ui| {
            ui.checkbox(&mut appearance.tracers, "Tracers");
            ui.checkbox(&mut appearance.arrows, "Arrows");
        });
        let mut is_difference = appearance.is_difference;
        if has_two_runs && ui.checkbox(&mut is_difference, "Difference").changed() {
            appearance.show_difference(is_difference);
        }
    });
}

fn dials(state: &mut State, ui: &mut Ui) {
    let Some(live) = state.live() else { return };
    // A change takes a few frames to be made.
    let (time, asked) = (live.latest().time, state.settings_now());
    let values = live.simulation.dials.iter().map(|dial| {
        let value = asked
            .value_of(&dial.control)
            .unwrap_or_else(|| (dial.value)(time));
        (
            dial.control.clone(),
            dial.label.clone(),
            dial.range.clone(),
            value,
        )
    });
    ui.spacing_mut().slider_width = 76.0;
    ui.spacing_mut().interact_size.y = 20.0;
    for (control, label, range, before) in Vec::from_iter(values) {
        let mut value = controls::held(state, &Some(control.clone())).unwrap_or(before);
        // A value may be typed that lies beyond the slider's ends.
        let slider = Slider::new(&mut value, range)
            .clamping(SliderClamping::Never)
            .update_while_editing(false);
        let slider = slider
            .custom_formatter(|value, _| rounded(value, 3))
            .text(label);
        let response = ui.add_enabled(state.can_edit(), slider);
        // Its field gives back the digits that it showed whenever the focus passes through it.
        let is_new =
            value.is_finite() && value != before && rounded(before, 3).parse() != Ok(value);
        if controls::is_let_go(state, &response, Some(control.clone()), value) && is_new {
            state.make(Change::Set(control, value), false);
        }
    }
}

fn status(state: &State, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let ([nx, ny], info) = (state.session.setup.settings.cells, state.device.info());
    let Some(run) = state.live() else {
        ui.small(format!("{nx} × {ny} cells"));
        return;
    };
    let usual = state.session.kind().precision;
    let lack = if info.supports(usual) {
        ""
    } else {
        " (it has no f64)"
    };
    ui.small(format!("{}, through {}", state.device_name(), info.backend));
    ui.small(format!("{nx} × {ny} cells in {}{lack}", run.precision));
    if state.is_playing() {
        ui.small(rate(run.steps_per_second * f64::from(nx) * f64::from(ny)));
    }
}

fn colours_and_view(state: &mut State, ui: &mut Ui) {
    let Some(view) = state.projection() else {
        return;
    };
    let (range, exaggeration) = (view.range(), view.exaggeration());
    let has_terrain = state.session.kind().has_terrain;
    let appearance = &mut state.session.appearance;
    let name = |palette: Palette| format!("{palette:?}");
    ComboBox::from_label("Colours")
        .selected_text(name(appearance.palette))
        .show_ui(ui, |ui| {
            for palette in Palette::ALL {
                ui.selectable_value(&mut appearance.palette, palette, name(palette));
            }
        });
    let mut is_fixed = appearance.fixed_range.is_some();
    if ui.checkbox(&mut is_fixed, "Fixed range").changed() {
        appearance.fixed_range = is_fixed.then_some(range);
    }
    if let Some([low, high]) = &mut appearance.fixed_range {
        let speed = (range[1] - range[0]) / 200.0;
        ui.horizontal(|ui| {
            for (word, end) in [("from", low), ("to", high)] {
                let label = ui.label(word).id;
                let value = DragValue::new(end).speed(speed);
                ui.add(value.custom_formatter(|value, _| rounded(value, 4)))
                    .labelled_by(label);
            }
        });
    }
    ui.checkbox(&mut appearance.interpolated, "Blend between cells");
    if has_terrain {
        ui.checkbox(&mut appearance.lit, "Light the water");
    }
    if appearance.in_3d {
        let slider = Slider::new(&mut appearance.height, Appearance::HEIGHTS)
            .logarithmic(true)
            .show_value(false);
        ui.add(slider.text(format!("Height × {}", rounded(exaggeration.into(), 2))));
    }
    if ui.button("Fit the view").clicked() {
        appearance.fit();
    }
    controls::brush(state, ui);
}

fn solver(state: &mut State, ui: &mut Ui) {
    let Some(model) = state.session.setup.model().cloned() else {
        return;
    };
    let settings = &state.session.setup.settings;
    let (mut scheme, mut cells, mut endless) = (settings.scheme, settings.cells, settings.endless);
    let (before, has_changes) = ((scheme, cells), settings.changes().next().is_some());
    let precision = state.live().map_or(Precision::F32, |live| live.precision);
    let mut new_precision = precision;
    let mut precisions = vec![Precision::F32, Precision::F64];
    precisions.retain(|&each| state.device.info().supports(each));

    Grid::new("solver").show(ui, |ui| {
        let (label, schemes) = (model.kind().scheme_label, model.schemes());
        choice(ui, label, &mut scheme, schemes, <&str>::to_string);
        let sizes = resolutions(model.settings().cells);
        let size = |[nx, ny]: &[u32; 2]| format!("{nx} × {ny}");
        choice(ui, "Cells", &mut cells, sizes, size);
        let name = Precision::to_string;
        choice(ui, "Precision", &mut new_precision, precisions, name);
    });
    if (scheme, cells) != before {
        state.start_again(state.session.precision, |it| {
            (it.scheme, it.cells) = (scheme, cells)
        });
    } else if new_precision != precision {
        state.start_again(Some(new_precision), |_| {});
    }
    ui.weak("A change to those starts the run again.");
    if ui.checkbox(&mut endless, "Go on past the end").changed() {
        state.adjust(|settings| settings.endless = endless);
    }
    if has_changes && ui.button("Remove all my changes").clicked() {
        state.start_again(state.session.precision, |it| it.start.clear());
    }
}

fn choice<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: Vec<T>,
    name: impl Fn(&T) -> String,
) {
    let label_id = ui.label(label).id;
    let list = ComboBox::from_id_salt(label)
        .width(130.0)
        .selected_text(name(value));
    let list = list.show_ui(ui, |ui| {
        for each in all {
            let text = name(&each);
            ui.selectable_value(value, each, text);
        }
    });
    list.response.labelled_by(label_id);
    ui.end_row();
}
