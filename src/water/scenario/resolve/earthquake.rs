//! Moves the ground by an earthquake, with the water and all else that is on it.

use marsilea_io::text::rounded;

use super::Resolver;
use crate::Result;
use crate::water::Map;
use crate::water::conduit::ConduitKind;
use crate::water::earthquake::{self, Fault, Units};
use crate::water::problem::Problem;
use crate::water::scenario::site::{Site, extent};
use crate::water::structure::Discharge;
use crate::water::weirs::Line;

/// In metres. Faults that move no cell as far are not where they were meant to be.
const LEAST_UPLIFT: f64 = 1e-3;

impl Resolver<'_> {
    /// Adds the uplift of the faults that slip at time 0 to any that is `stated`, and leaves the others to the
    /// solver. It gives the magnitude of all.
    pub(super) fn earthquake(
        &mut self,
        site: &Site,
        stated: Option<Map>,
        problem: &mut Problem,
    ) -> Result<Option<f64>> {
        let (faults, mut uplift) = (self.faults(site)?, stated);
        if !faults.is_empty() {
            let units = site
                .degrees
                .map_or(Units::Metres(site.metres), Units::Degrees);
            let (later, at_once): (Vec<_>, Vec<_>) =
                faults.iter().copied().partition(Fault::has_times);
            let mut greatest = 0.0;
            if !at_once.is_empty() {
                let make = |_: &mut Self| earthquake::uplift(&at_once, &site.frame, units);
                let own;
                (own, greatest) = self.shared(&at_once, &[], site, make)?;
                uplift = uplift.into_iter().chain([own]).reduce(Map::plus);
            }
            if !later.is_empty() {
                let make = |_: &mut Self| earthquake::rupture(&later, &site.frame, units);
                let (rupture, most) = self.shared(&later, &[], site, make)?;
                let stop = rupture.end();
                if problem.end_time.is_some_and(|end| end < stop) {
                    let text = format!(
                        "the faults slip until {} s, which is after `end_time`; the magnitude and the \
                         map of the displacement are of the whole earthquake",
                        rounded(stop, 4)
                    );
                    self.warn("fault.0", &text);
                }
                (problem.rupture, greatest) = (Some(rupture), greatest.max(most));
            }
            if greatest < LEAST_UPLIFT && self.within.is_none() {
                let (at, extent) = (faults[0].at, extent(&site.frame));
                let cause = format!(
                    "the earthquake moves no cell by a millimetre; it is at {at:?}, and the grid has {extent}"
                );
                return Err(self.source.error("fault.0", cause));
            }
        }
        if let Some(uplift) = uplift {
            raise_structures(problem, &uplift)?;
            problem.bed = problem.bed.clone().plus(uplift.clone());
            problem.uplift = Some(uplift);
        }
        Ok((!faults.is_empty()).then(|| earthquake::magnitude(&faults)))
    }
}

/// A sea wall sinks with its coast.
fn raise_structures(problem: &mut Problem, uplift: &Map) -> Result<()> {
    let (cells, size) = (problem.cells, problem.cell_size);
    let at_points = |points: &[[f64; 3]]| {
        let nearest =
            |point: &[f64; 3]| [0, 1].map(|k| ((point[k] / size[k]) as u32).min(cells[k] - 1));
        uplift.values_at(cells[0], &Vec::from_iter(points.iter().map(nearest)))
    };
    problem.sills.raise(|row| uplift.row(cells[0], row));
    let points = Vec::from_iter(
        problem
            .weirs
            .iter()
            .flat_map(|it| it.line.points())
            .copied(),
    );
    let mut rises = at_points(&points)?.into_iter();
    for weir in &mut problem.weirs {
        let raised = weir.line.points().iter().zip(&mut rises);
        let line = Line::new(raised.map(|(&[x, y, z], rise)| [x, y, z + rise]).collect());
        let rise = |station: f64| line.at(station)[2] - weir.line.at(station)[2];
        for breach in &mut weir.breaches {
            breach.bottom += rise(breach.station);
            breach.level = breach.level.map(|level| level + rise(breach.station));
        }
        if let Some(bridge) = &mut weir.bridge {
            bridge.soffit += rise(0.5 * line.length());
        }
        weir.line = line;
    }
    for structure in &mut problem.structures {
        if let Discharge::Conduit(conduit) = &mut structure.discharge {
            let rises = uplift.values_at(cells[0], &conduit.ends)?;
            match &mut conduit.kind {
                ConduitKind::Culvert(culvert) => {
                    culvert.inverts = [0, 1].map(|end| culvert.inverts[end] + rises[end])
                }
                ConduitKind::Pump(pump) => {
                    pump.levels = pump.levels.map(|both| both.map(|level| level + rises[0]))
                }
            }
        }
    }
    Ok(())
}
