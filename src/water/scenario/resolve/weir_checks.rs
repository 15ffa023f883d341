//! Names the weirs and bridges that cannot act as they were drawn: off the grid, on nodata, under the
//! ground or under another.

use std::ops::Range;

use marsilea_io::text::rounded;

use super::Resolver;
use crate::Result;
use crate::water::problem::Problem;
use crate::water::scenario::site::Site;
use crate::water::weirs::{Stretch, stretches};

/// In metres. A surveyed crest and a DEM of the same levee may differ by this much.
pub(super) const SURVEY_ERROR: f64 = 0.1;
/// A ridge of the DEM whose top differs from a crest by more than this is not the same levee.
pub(super) const CREST_ERROR: f64 = 0.5;
/// A table gets at most so many warnings, and then a count of the rest.
const MOST_WARNINGS: usize = 10;

/// A `[[weir]]` or a `[[bridge]]`.
pub(super) struct Entry {
    pub key: String,
    pub parts: Vec<Drawn>,
}

/// A line of one of its features.
pub(super) struct Drawn {
    /// What to call it in a message.
    pub label: String,
    /// Which of the problem's it is part of, and where.
    pub weir: usize,
    pub stations: [f64; 2],
}

/// The problem's weirs on its faces.
pub(super) struct Laid {
    pub stretches: Vec<Stretch>,
    /// Of the two cells of each, or of the sill under a bridge.
    beds: Vec<f64>,
}

struct Fault {
    text: String,
    /// Whether it leaves the line with no effect on any grid.
    is_total: bool,
}

impl Laid {
    pub fn of(problem: &Problem) -> Result<Self> {
        let stretches = stretches(problem);
        let cells: Vec<_> = stretches.iter().flat_map(|it| it.face.cells()).collect();
        let mut beds = problem.bed.values_at(problem.cells[0], &cells)?;
        for (stretch, beds) in stretches.iter().zip(beds.chunks_mut(2)) {
            let under_deck = problem.weirs[stretch.weir]
                .bridge
                .and(problem.sills.level(stretch.face));
            under_deck.into_iter().for_each(|sill| beds.fill(sill));
        }
        Ok(Self { stretches, beds })
    }

    /// The stretches of a weir that lie between some stations, or across one.
    pub fn between(&self, weir: usize, [from, to]: [f64; 2]) -> Range<usize> {
        let all = &self.stretches;
        let first = all.partition_point(|it| (it.weir, it.stations[1]) <= (weir, from));
        first
            ..all
                .partition_point(|it| (it.weir, it.stations[0]) < (weir, to))
                .max(first)
    }

    /// The lower and the higher bed beside a stretch, unless either cell has no data.
    pub fn ground(&self, stretch: usize) -> Option<[f64; 2]> {
        let [a, b] = [self.beds[2 * stretch], self.beds[2 * stretch + 1]];
        (!(a + b).is_nan()).then_some([a.min(b), a.max(b)])
    }
}

impl Resolver<'_> {
    /// Refuses a table none of whose lines can act, and warns of any other fault.
    pub(super) fn check_weir(
        &mut self,
        entry: &Entry,
        laid: &Laid,
        site: &Site,
        problem: &Problem,
    ) -> Result<()> {
        let with_label = |part: &Drawn| {
            let Fault { text, is_total } = fault(part, laid, site, problem)?;
            Some((format!("{} {text}", part.label), is_total))
        };
        let faults: Vec<_> = entry.parts.iter().filter_map(with_label).collect();
        // A wall that the main grid's ground buries may stand clear of a nest's.
        let is_idle =
            faults.len() == entry.parts.len() && faults.iter().all(|(_, is_total)| *is_total);
        if is_idle && self.description.nest.is_empty() {
            return Err(self.source.error(&entry.key, faults[0].0.clone()));
        }
        for (text, _) in faults.iter().take(MOST_WARNINGS) {
            self.warn(&entry.key, text);
        }
        if let Some(more @ 1..) = faults.len().checked_sub(MOST_WARNINGS) {
            self.warn(&entry.key, &format!("more lines have such faults: {more}"));
        }
        Ok(())
    }
}

fn fault(part: &Drawn, laid: &Laid, site: &Site, problem: &Problem) -> Option<Fault> {
    let (weir, [from, to]) = (&problem.weirs[part.weir], part.stations);
    let fault = |text: String, is_total| Some(Fault { text, is_total });
    let own = laid.between(part.weir, part.stations);
    let overlap = |[a, b]: [f64; 2]| (b.min(to) - a.max(from)).max(0.0);
    let length_of = |at: usize| overlap(laid.stretches[at].stations);
    let length: f64 = own.clone().map(length_of).sum();
    let on_grid = weir.line.parts_within(part.stations, problem.extent());
    let on_grid: f64 = on_grid.into_iter().map(overlap).sum();
    if on_grid == 0.0 {
        return fault("lies outside the grid".to_owned(), true);
    }
    if own.is_empty() {
        let text = "has no effect: it passes between no two cells' centres, or only where a higher \
                    weir does";
        return fault(text.to_owned(), false);
    }

    let (name, level) = match weir.bridge {
        Some(bridge) => ("soffit", Some(bridge.soffit)),
        None => ("crest", None),
    };
    let level = |at: usize| level.unwrap_or(laid.stretches[at].crest.highest);
    let has_no_data = |at: usize| laid.ground(at).is_none();
    let is_under = |at: usize, bed: usize| {
        (laid.ground(at)).is_some_and(|ground| ground[bed] > level(at) + SURVEY_ERROR)
    };
    let is_idle = |at: &usize| has_no_data(*at) || is_under(*at, 1);
    // A line should run into high ground at its ends, or out of the data.
    let inner = own
        .clone()
        .find(|at| !is_idle(at))
        .zip(own.clone().rfind(|at| !is_idle(at)));
    let inner = inner.and_then(|(first, last)| (first..last).find(is_idle));
    let idle: f64 = own.clone().filter(is_idle).map(length_of).sum();
    let much = own.clone().find(is_idle).filter(|_| idle > 0.25 * length);
    let Some(at) = inner.or(much) else {
        let lowered = |stretch: &Stretch| {
            let sill = problem
                .sills
                .level(stretch.face)
                .filter(|_| weir.bridge.is_none())?;
            (sill > stretch.crest.highest + CREST_ERROR).then_some((sill, *stretch))
        };
        if let Some((sill, stretch)) = laid.stretches[own].iter().find_map(lowered) {
            let [x, y, crest] = weir.line.at(stretch.stations[0]);
            let (place, [crest, sill]) = (
                site.describe([x, y]),
                [crest, sill].map(|it| rounded(it, 5)),
            );
            return fault(
                format!(
                    "lowers the DEM's levee, as at {place}, from {sill} to its own crest of {crest}"
                ),
                false,
            );
        }
        let text = format!(
            "stands for only {} of its {} m, since it shares faces of the cells with a higher weir, \
             with itself or with the grid's edge",
            rounded(length, 3),
            rounded(on_grid, 3)
        );
        return fault(text, false).filter(|_| length < 0.5 * on_grid && !weir.line.is_closed());
    };

    let is_like = |other: &usize| is_idle(other) && has_no_data(*other) == has_no_data(at);
    let alike = rounded(own.clone().filter(is_like).map(length_of).sum(), 3);
    let [first, last] = laid.stretches[at].stations;
    let [x, y, _] = weir.line.at(first.midpoint(last).clamp(from, to));
    let (length, place) = (rounded(length, 3), site.describe([x, y]));
    let text = match laid.ground(at) {
        None => {
            format!("lies where the bed has no data for {alike} of its {length} m, as at {place}")
        }
        Some([_, ground]) => format!(
            "has its {name} below the ground for {alike} of its {length} m, as at {place}, where the \
             {name} is at {} and the ground at {}",
            rounded(level(at), 5),
            rounded(ground, 5)
        ),
    };
    fault(
        text,
        own.clone().all(|at| has_no_data(at) || is_under(at, 0)),
    )
}
