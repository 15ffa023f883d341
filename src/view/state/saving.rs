//! The actions that write a file or a link.

use super::State;
use crate::view::export::{MapExport, csv};
use crate::view::{capture, charts, link, platform};
use crate::{Error, Result};

impl State {
    pub fn save_setup(&mut self) {
        let setup = &self.session.setup;
        let Some(model) = setup.model() else {
            return self.fail(Error::Usage("Results have no set-up to save.".to_owned()));
        };
        let saved = platform::save(&setup.name, |stem| model.files(stem, &setup.settings));
        let command = model.kind().command;
        self.has_unsaved_work &= saved.is_err();
        self.tell(saved.map(|file| match file.ends_with(".zip") {
            true => format!("Saved {file}. The viewer opens it, and `marsilea {command}` runs the scenario in it."),
            false => format!("Saved {file}. `marsilea {command}` runs it."),
        }));
    }

    pub fn copy_link(&mut self) {
        let copied = link::write(&self.session).map(|link| {
            self.context
                .copy_text(format!("{}{link}", self.session.page));
            (self.link, self.has_unsaved_work) = (Some(link), false);
            "A link to this experiment has been copied.".to_owned()
        });
        self.tell(copied);
    }

    /// With every point of every line.
    pub fn save_chart(&mut self, key: &str) {
        let all = self
            .run
            .iter()
            .flat_map(|run| charts::all(&self.session, run, true));
        let table = all
            .filter(|chart| chart.key == key)
            .map(|chart| csv(&chart))
            .next();
        if let Some(table) = table {
            let name = format!("{}-{key}", self.session.setup.name);
            self.tell(capture::save(&name, "csv", table));
        }
    }

    /// Of the quantity on show, in the first picture.
    pub fn save_map(&mut self) {
        let (quantity, side) = (self.session.appearance.quantity, self.session.sides()[0]);
        let export = self
            .run
            .as_ref()
            .map(|run| MapExport::new(&self.device, run, quantity, side));
        match export.transpose() {
            Ok(export) => self.export = export,
            Err(error) => self.fail(error),
        }
    }

    pub(super) fn go_on_exporting(&mut self) {
        let Some((export, run)) = self.export.as_mut().zip(self.run.as_ref()) else {
            return;
        };
        let name = format!("{}-{}", self.session.setup.name, export.name());
        let saved: Option<Result<String>> =
            (export.advance(run).transpose()).map(|file| capture::save(&name, "tif", file?));
        if let Some(saved) = saved {
            self.export = None;
            self.tell(saved);
        }
    }
}
