//! `report.html`: one page that holds its own pictures, and needs no network and no script.
//!
//! A [`Page`] is sections of maps, charts and tables, which `assets/report/page.html` lays out. The
//! template escapes every text, so a user's names stay text.

mod chart;
mod inputs;
mod map;
mod nests;
mod results;
mod set;
mod table;
#[cfg(test)]
mod tests;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

pub(crate) use self::chart::{Chart, Line};
pub(crate) use self::map::{MapFigure, Maps, SmallMap, Swatch};
pub(crate) use self::results::{MOST_CHARTS, Recorded, TABLES, Traces, run_page, setup_page};
pub(crate) use self::set::{SetSeries, set_page};
pub(crate) use self::table::{Cell, Table, amount, area, figure};

const TEMPLATE: &str = include_str!("../../../assets/report/page.html");
const STYLE: &str = include_str!("../../../assets/report/style.css");

#[derive(Default, Serialize)]
pub(crate) struct Page {
    /// What sort of page it is, above its title.
    pub kind: &'static str,
    pub title: String,
    pub caption: String,
    pub facts: Vec<Fact>,
    pub warnings: Vec<String>,
    /// The picture beneath all the small maps.
    pub relief: Option<String>,
    pub sections: Vec<Section>,
}

/// One of the figures at the head of a page.
#[derive(Serialize)]
pub(crate) struct Fact {
    label: String,
    value: String,
    note: String,
}

#[derive(Default, Serialize)]
pub(crate) struct Section {
    pub heading: &'static str,
    pub text: String,
    pub large_maps: Vec<MapFigure>,
    pub small_maps: Vec<MapFigure>,
    /// What the colours of its charts' lines stand for.
    pub key: Vec<Swatch>,
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
}

impl Fact {
    pub fn new(
        label: impl Into<String>,
        value: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        let (label, value, note) = (label.into(), value.into(), note.into());
        Self { label, value, note }
    }
}

impl Section {
    pub fn new(heading: &'static str) -> Self {
        Self {
            heading,
            ..Self::default()
        }
    }
}

impl Page {
    /// Sections and tables that have nothing to show are left out.
    pub fn html(mut self) -> String {
        for section in &mut self.sections {
            section.tables.retain(|table| !table.is_empty());
        }
        (self.sections).retain(|it| {
            it.large_maps.len() + it.charts.len() + it.tables.len() + it.small_maps.len() > 0
        });
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_global("style", STYLE);
        templates.add_global("version", env!("CARGO_PKG_VERSION"));
        // The ending of the name is what turns the escaping on.
        let html = templates.render_named_str("page.html", TEMPLATE, Serde(&self));
        html.expect("the template fits a page")
    }
}
