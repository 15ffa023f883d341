//! The results of a run's nests. Each has a folder of its own, with the files of any run.

use std::path::Path;

use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_io::results::{Claim, Origin};

use super::report::Report;
use crate::Result;
use crate::run::paths::Paths;
use crate::water::nest::{Columns, MAY_NEST, restore_part, save_part};
use crate::water::results::{self, Files, Plan, Results};
use crate::water::solver::PendingOutput;
use crate::water::{Scenario, Solver};

/// In the order of [`Scenario::nests`].
#[derive(Default)]
pub(super) struct NestResults {
    claims: Vec<Claim>,
    each: Vec<(Results, Columns)>,
}

fn solver_of<'a>(nest: &Scenario, main: &'a mut Solver) -> &'a mut Solver {
    let solver = main.nest_mut(nest.problem.nest_name());
    solver.expect("the solver has the scenario's nests")
}

/// Of a nest's files in a checkpoint.
fn key_of(nest: &Scenario) -> String {
    format!("results of {}", nest.problem.nest_name())
}

impl NestResults {
    /// Claims their folders within `out`.
    pub fn claim(
        scenario: &Scenario,
        out: Option<(&Path, &Origin)>,
        paths: &mut Paths,
    ) -> Result<Self> {
        let mut all = Self::default();
        if let Some((out, origin)) = out.filter(|_| MAY_NEST) {
            for nest in scenario.nests() {
                let folder = out.join(nest.problem.nest_name());
                paths.folder("--out", &folder)?;
                (all.claims).push(paths.claim(&folder, Files::of(nest), origin)?);
            }
        }
        Ok(all)
    }

    /// As `Results::open`.
    pub fn open(
        &mut self,
        scenario: &Scenario,
        solver: &mut Solver,
        mut resumed: Option<&mut Reader>,
    ) -> Result<Vec<std::path::PathBuf>> {
        let mut missing = Vec::new();
        for (at, nest) in scenario.nests().enumerate().filter(|_| MAY_NEST) {
            self.claims.get_mut(at).map(Claim::begin).transpose()?;
            let plan = Plan {
                claim: self.claims.get(at),
                movie: None,
                scenario: nest,
                last_step: u64::MAX,
            };
            let solver = solver_of(nest, solver);
            let (results, lacked) = match &mut resumed {
                Some(reader) => restore_part(reader, &key_of(nest), |it| {
                    Results::open(plan, solver, Some(it))
                }),
                None => Results::open(plan, solver, None),
            }?;
            missing.extend(lacked);
            (self.each).push((results, Columns::new(&nest.problem, &scenario.problem)));
        }
        Ok(missing)
    }

    pub fn cancel(&mut self) {
        self.claims.iter_mut().for_each(Claim::cancel);
    }

    /// Writes their parts of the main grid's output.
    pub fn record(
        &mut self,
        scenario: &Scenario,
        solver: &mut Solver,
        output: &PendingOutput,
    ) -> Result<()> {
        for ((results, columns), nest) in self
            .each
            .iter_mut()
            .zip(scenario.nests())
            .filter(|_| MAY_NEST)
        {
            let mut own = PendingOutput::default();
            own.frame_due = output.frame_due;
            own.samples = output.samples.iter().map(|it| columns.pick(it)).collect();
            results.record(solver_of(nest, solver), &own, u64::MAX)?;
        }
        Ok(())
    }

    /// Waits for the frames that are being written.
    pub fn settle(&mut self) -> Result<()> {
        self.each.iter_mut().try_for_each(|(it, _)| it.settle())
    }

    pub fn save(&mut self, scenario: &Scenario, builder: &mut CheckpointBuilder) -> Result<()> {
        for ((results, _), nest) in self
            .each
            .iter_mut()
            .zip(scenario.nests())
            .filter(|_| MAY_NEST)
        {
            save_part(builder, &key_of(nest), |builder| results.save(builder))?;
        }
        Ok(())
    }

    /// Completes their files, and gives the `main` results their maps to show. It returns any warnings.
    #[cfg_attr(
        target_arch = "wasm32",
        expect(unused, reason = "a browser has no report")
    )]
    pub fn finish(
        &mut self,
        scenario: &Scenario,
        solver: &mut Solver,
        (main, reports): (&mut Results, &[Report]),
    ) -> Result<Vec<String>> {
        let (mut warnings, mut claims) = (Vec::new(), self.claims.iter_mut());
        let nests = self.each.iter_mut().zip(scenario.nests()).zip(reports);
        for (((results, _), nest), report) in nests.filter(|_| MAY_NEST) {
            let mut claim = claims.next();
            results.finish(solver_of(nest, solver), nest, claim.as_deref_mut())?;
            let Some(claim) = claim else { continue };
            #[cfg(not(target_arch = "wasm32"))]
            {
                let exhibits = std::mem::take(&mut results.exhibits);
                main.exhibits.add_nest(nest, &exhibits);
                warnings.extend(exhibits.write(claim, nest, &serde_json::json!(report))?);
            }
            results::write_summary(claim, report)?;
        }
        Ok(warnings)
    }

    pub fn into_claims(self) -> Vec<Claim> {
        self.claims
    }
}
