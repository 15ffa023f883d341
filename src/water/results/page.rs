//! Writing `report.html`, and gathering what a run's shows while the other results are written.

use marsilea_io::atomic;
use marsilea_io::background::Job;
use marsilea_io::results::Claim;
use serde_json::Value;

pub(crate) use super::file_set::REPORT;
use super::file_set::{FINE_DEPTH, SUMMARY};
use super::{fine_depth, maps};
use crate::Result;
use crate::water::report::{MapFigure, Maps, Page, Traces, run_page};
use crate::water::{Scenario, Solver};

#[derive(Default)]
pub(crate) struct Exhibits {
    maps: Maps,
    traces: Traces,
    /// The large map of each nest.
    nests: Vec<MapFigure>,
}

impl Exhibits {
    /// One writes the maps, and one reads the tables, which have every row by now.
    pub(super) fn jobs<'a>(
        &'a mut self,
        claim: &'a mut Claim,
        solver: &'a Solver,
        scenario: &'a Scenario,
    ) -> Result<Vec<Job<'a>>> {
        let (Self { maps, traces, .. }, output) = (self, &scenario.description.output);
        let mut jobs: Vec<Job> = Vec::new();
        if output.has_report() {
            let (folder, end) = (claim.path(SUMMARY).with_file_name(""), solver.latest().time);
            let read = move || Traces::read(&folder, scenario, end).map(|it| *traces = it);
            jobs.push(Box::new(read));
        }
        if output.has_maps() {
            let view = solver.view_after_waiting()?;
            if let Some(dem) = &scenario.mapped_dem {
                let path = claim.path(FINE_DEPTH);
                jobs.push(Box::new(move || {
                    fine_depth::write(&path, view, scenario, dem)
                }));
            }
            let write = move || maps::write(claim, view, scenario).map(|it| *maps = it);
            jobs.push(Box::new(write));
        }
        Ok(jobs)
    }

    pub fn add_nest(&mut self, nest: &Scenario, own: &Self) {
        let titled = |map: &MapFigure| map.clone().of_nest(nest.problem.nest_name());
        self.nests.extend(own.maps.large.iter().map(titled));
    }

    /// As `write_report`, for a run with this JSON.
    pub fn write(
        self,
        claim: &mut Claim,
        scenario: &Scenario,
        json: &Value,
    ) -> Result<Option<String>> {
        if !scenario.description.output.has_report() {
            return Ok(None);
        }
        write_report(claim, || {
            Ok(run_page(
                scenario,
                json,
                (self.maps, self.nests),
                self.traces,
            ))
        })
    }
}

/// If the folder has a report that is not ours to replace, this gives a warning instead.
pub(crate) fn write_report(
    claim: &mut Claim,
    page: impl FnOnce() -> Result<Page>,
) -> Result<Option<String>> {
    claim.give_up_if_taken(REPORT)?;
    if !claim.allows(REPORT) {
        return Ok(Some(format!(
            "the folder's {REPORT} is not as marsilea wrote it, so it is left, and says nothing of \
             these results; rename it to have a new one"
        )));
    }
    atomic::write(&claim.path(REPORT), page()?.html().as_bytes()).map(|()| None)
}
