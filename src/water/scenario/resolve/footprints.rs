//! The cells that features cover, and the notes on those features that cover none.

use std::sync::Arc;

use rayon::prelude::*;

use super::Resolver;
use super::features::{Feature, Features, Kind};
use crate::Result;
use crate::water::cell_set::{CellSet, Point};
use crate::water::problem::Problem;
use crate::water::scenario::description::Geometry;
use crate::water::scenario::site::Site;

/// How many features a note names.
const NAMED: usize = 3;

/// A point of the terrain, in cells from the grid's corner.
fn in_cells(site: &Site, point: [f64; 2]) -> Point {
    [0, 1].map(|axis| {
        let at = (point[axis] - site.frame.origin[axis]) / site.frame.cell_size[axis];
        // Without this, rounding would decide for a point that was snapped to a centre or a face.
        let snapped = (2.0 * at).round() / 2.0;
        if (at - snapped).abs() < 1e-6 {
            snapped
        } else {
            at
        }
    })
}

/// The cells whose centres a feature's polygons hold, that its lines pass through, and that hold its
/// points.
pub(super) fn footprint(site: &Site, feature: &Feature) -> CellSet {
    let cells = site.frame.cells.map(|count| count as u32);
    let of_kind = |kind: Kind| feature.parts.iter().filter(move |part| part.kind == kind);
    let pieces = |kind: Kind| {
        let pieces = of_kind(kind).flat_map(|part| part.points.array_windows::<2>());
        pieces.map(|ends| ends.map(|end| in_cells(site, end)))
    };
    let areas = CellSet::inside(pieces(Kind::Polygon), cells);
    if of_kind(Kind::Polygon).count() == feature.parts.len() {
        return areas;
    }
    let lines = CellSet::along(pieces(Kind::Line), cells);
    let points = of_kind(Kind::Point).flat_map(|part| &part.points);
    let points = points.filter_map(|point| site.frame.cell_at(*point));
    let points = points.map(|[i, j]| (j as u32, i as u32..i as u32 + 1));
    (areas
        .runs()
        .iter()
        .chain(lines.runs())
        .cloned()
        .chain(points))
    .collect()
}

pub(super) fn union<'a>(sets: impl IntoIterator<Item = &'a CellSet>) -> CellSet {
    sets.into_iter().flat_map(CellSet::runs).cloned().collect()
}

impl Resolver<'_> {
    /// The polygons of a key that hold a cell's centre, each with its cells, but for those in
    /// `nodata`. The others are left out with a note, since a map of buildings or of land use is
    /// seldom cut to fit.
    pub(super) fn polygons(
        &mut self,
        key: &str,
        shape: &Geometry,
        site: &Site,
        nodata: &CellSet,
    ) -> Result<Arc<(Features, Vec<CellSet>)>> {
        self.shared(&(key, shape), &["terrain.edit"], site, |resolver| {
            resolver
                .placed_polygons(key, shape, site, nodata)
                .map(Arc::new)
        })
    }

    fn placed_polygons(
        &mut self,
        key: &str,
        shape: &Geometry,
        site: &Site,
        nodata: &CellSet,
    ) -> Result<(Features, Vec<CellSet>)> {
        const FAULTS: [&str; 3] = [
            "lies outside the grid",
            "holds no cell's centre",
            "lies where the bed has no data",
        ];
        let mut features = self.features(key, shape, &[Kind::Polygon], site)?;
        let placed = features.all().par_iter().map(|feature| {
            let all = footprint(site, feature);
            let cells = if nodata.is_empty() {
                all.clone()
            } else {
                all.without(nodata)
            };
            match cells.is_empty() {
                false => Ok(cells),
                true if !all.is_empty() => Err(FAULTS[2]),
                true => Err(FAULTS[usize::from(feature.reaches(&site.frame))]),
            }
        });
        let placed: Vec<_> = placed.collect();
        let mut notes = Vec::new();
        for fault in FAULTS {
            let all = features.all().iter().zip(&placed);
            let faulty = Vec::from_iter(all.filter(|(_, it)| it.as_ref().err() == Some(&fault)));
            let labels = faulty.iter().take(NAMED).map(|it| features.label(it.0));
            let labels = Vec::from_iter(labels).join(", ");
            notes.extend(match faulty.len() {
                0 => None,
                1 => Some(format!("{labels} {fault}")),
                2..=NAMED => Some(format!("each of {labels} {fault}")),
                count => Some(format!(
                    "each of {labels} and {} more {fault}",
                    count - NAMED
                )),
            });
        }
        // What is too small for the main grid may still act on a nest.
        let may_act = |it: &std::result::Result<_, &str>| match it {
            Err(fault) => !self.description.nest.is_empty() && *fault == FAULTS[1],
            Ok(_) => true,
        };
        if self.within.is_some() {
            notes.clear();
        } else if !placed.iter().any(may_act) {
            let cause = format!("this would have no effect: {}", notes.join("; "));
            return Err(self.source.error(key, cause));
        }
        for note in notes {
            let grid = ["", " on the main grid"][usize::from(!self.description.nest.is_empty())];
            self.warn(key, &format!("{note}, and has no effect{grid}"));
        }
        features.retain(placed.iter().map(|it| it.is_ok()));
        Ok((features, placed.into_iter().flatten().collect()))
    }

    /// The cells with no bed. The bed is read once for all keys, so this is to be asked only when its
    /// nodata is settled.
    pub(super) fn nodata(&mut self, problem: &Problem) -> Result<CellSet> {
        if self.nodata.is_none() {
            self.nodata = Some(CellSet::nodata(&problem.bed, problem.cells)?);
        }
        Ok(self.nodata.clone().unwrap_or_default())
    }
}
