//! The colours, fonts and small widgets that the panels share.

use std::sync::Arc;

use eframe::egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontId, RichText, ScrollArea,
    TextStyle, Theme, Ui, vec2,
};
use marsilea_io::text::rounded;

pub const BACKGROUND: Color32 = Color32::from_rgb(13, 16, 22);
/// Of menus and dialogs.
const PANEL: Color32 = Color32::from_rgb(24, 28, 37);
pub(super) const CONTROL: Color32 = Color32::from_rgb(42, 48, 61);
pub(super) const ACCENT: Color32 = Color32::from_rgb(24, 110, 160);
pub(super) const TEXT: Color32 = Color32::from_rgb(226, 231, 240);
pub(super) const FAINT: Color32 = Color32::from_rgb(160, 170, 186);
pub(super) const ALARM: Color32 = Color32::from_rgb(120, 36, 40);

pub fn set_style(context: &Context) {
    // One font serves for everything, since each is a twentieth of the browser's download.
    let (mut fonts, name) = (FontDefinitions::empty(), "Ubuntu Light".to_owned());
    (fonts.families.values_mut()).for_each(|family| family.push(name.clone()));
    let font = FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT);
    fonts.font_data.insert(name, Arc::new(font));
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        for (text, size) in [
            (TextStyle::Small, 12.0),
            (TextStyle::Body, 14.0),
            (TextStyle::Button, 14.0),
            (TextStyle::Heading, 20.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(9.0, 5.0);
        style.spacing.interact_size.y = 26.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = BACKGROUND;
        visuals.weak_text_color = Some(FAINT);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (CONTROL, CONTROL);
        widgets.noninteractive.bg_stroke.color = CONTROL;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.inactive.fg_stroke.color = TEXT;
        for state in [
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
        ] {
            state.corner_radius = CornerRadius::same(5);
        }
    });
}

pub(super) fn font(size: f32) -> FontId {
    FontId::proportional(size)
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    let text = RichText::new(text.to_uppercase()).small().color(FAINT);
    ui.label(text.extra_letter_spacing(1.0));
}

/// A scroll area that is as high as its contents, up to `height`.
pub(super) fn scroll_area(height: f32) -> ScrollArea {
    let area = ScrollArea::vertical().auto_shrink([false, true]);
    area.max_height(height).min_scrolled_height(height)
}

/// A rate of cell-steps, for people.
pub(super) fn rate(per_second: f64) -> String {
    let (scale, word) = if per_second >= 1e9 {
        (1e9, "billion")
    } else {
        (1e6, "million")
    };
    format!("{} {word} cell-steps/s", rounded(per_second / scale, 2))
}
