//! When a deck's probes and line-outs are taken, and where they go.

use marsilea_io::checkpoint::{CheckpointBuilder, Reader};

use crate::hydro::tables::{Kind, Table};
use crate::hydro::{Deck, Solver};
use crate::run::context::Context;
use crate::{Error, Result};

/// Each is kept only if a file takes it, or a checkpoint from which a later run might write one.
#[derive(Default)]
pub(super) struct Tables {
    probes: Option<Table>,
    line_outs: Option<Table>,
}

impl Tables {
    pub fn open(deck: &Deck, context: &mut Context) -> Result<Self> {
        let (settings, wanted) = (context.settings.clone(), &deck.measurements);
        let mut open = |kind, word: &str, option: &str, count: usize, path: Option<_>| {
            if count == 0 && path.is_some() {
                let cause = format!("`{option}` needs a deck that has a `{word}` line");
                return Err(Error::Usage(cause));
            }
            if count > 0 && path.is_none() && settings.out.is_some() {
                context.note(format!(
                    "`{option} FILE.csv` would write the deck's `{word}`"
                ));
            }
            let file = context.paths.picture(option, path, "CSV")?;
            let is_saved = count > 0 && context.checkpoints.is_some();
            Ok((is_saved || file.is_some()).then(|| Table::new(kind, file)))
        };
        let (probes, line_outs) = (settings.probes.as_deref(), settings.line_outs.as_deref());
        Ok(Self {
            probes: open(
                Kind::Probe,
                "probe",
                "--probes",
                wanted.probes.len(),
                probes,
            )?,
            line_outs: open(
                Kind::LineOut,
                "line_out",
                "--line-outs",
                wanted.line_outs.len(),
                line_outs,
            )?,
        })
    }

    pub fn has_probes(&self) -> bool {
        self.probes.is_some()
    }

    /// Adds the probes' new readings, and the line-outs if they are due.
    pub fn follow(
        &mut self,
        solver: &mut Solver,
        deck: &Deck,
        takes_line_outs: bool,
    ) -> Result<()> {
        if let Some(table) = &mut self.probes {
            table.add_readings(solver, deck);
        }
        match self.line_outs.as_mut().filter(|_| takes_line_outs) {
            Some(table) => table.add_line_outs(solver, deck),
            None => Ok(()),
        }
    }

    pub fn save(&self, builder: &mut CheckpointBuilder) {
        (self.probes.iter().chain(&self.line_outs)).for_each(|table| table.save(builder));
    }

    /// A table that this run does not keep is passed over.
    pub fn restore(&mut self, reader: &mut Reader) -> Result<()> {
        for (kind, kept) in [
            (Kind::Probe, &mut self.probes),
            (Kind::LineOut, &mut self.line_outs),
        ] {
            kept.as_mut()
                .unwrap_or(&mut Table::new(kind, None))
                .restore(reader)?;
        }
        Ok(())
    }

    pub fn commit(&mut self, solver: &Solver, deck: &Deck) -> Result<()> {
        let mut tables = self.probes.iter_mut().chain(&mut self.line_outs);
        tables.try_for_each(|table| table.commit(deck, solver.options.precision))
    }
}
