//! The breaches of weirs: where each lies, and the cut that it needs through a levee that the DEM has.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use marsilea_io::text::rounded;

use super::Resolver;
use super::weir_checks::{CREST_ERROR, Entry, Laid, SURVEY_ERROR};
use crate::Result;
use crate::water::Map;
use crate::water::problem::Problem;
use crate::water::scenario::description;
use crate::water::scenario::limits::*;
use crate::water::scenario::site::Site;
use crate::water::weirs::{Breach, Face, Sills, Stretch};

/// In metres. A levee's toe is looked for this far from its line, and two cells more.
const WIDEST_SLOPE: f64 = 50.0;
/// In metres. A line may be drawn beside its levee. A ridge of the DEM with the crest's height is taken
/// for that levee if it starts this near to the line.
const FARTHEST_RIDGE: f64 = 5.0;

/// What a breach changes along one row or column, on one side of its weir.
struct Transect {
    /// The cells that are lowered, and the level that they get.
    cut: Vec<[u32; 2]>,
    floor: f64,
    /// The faces whose sills go.
    opened: Vec<Face>,
    /// The cells from the line outward that water from beyond can now get to more easily, each with the
    /// level that it needed.
    exposed: Vec<([u32; 2], f64)>,
}

impl Resolver<'_> {
    /// The `entries` start with those of the weirs.
    pub(super) fn breaches(
        &mut self,
        entries: &[Entry],
        laid: &Laid,
        site: &Site,
        problem: &mut Problem,
    ) -> Result<()> {
        let (source, mut taken) = (self.source, HashSet::new());
        let mut cuts: HashMap<u32, Vec<(u32, f64)>> = HashMap::new();
        for (entry, stated) in entries.iter().zip(&self.description.weir) {
            let key = format!("{}.breach", entry.key);
            for (key, stated) in source.items(&key, &stated.breach, MAX_BREACHES)? {
                if self.within.is_some() && site.place_inside(stated.at).is_none() {
                    continue;
                }
                let (weir, breach) = self.breach(&key, stated, entry, site, problem)?;
                let own = laid.between(weir, [f64::NEG_INFINITY, f64::INFINITY]);
                let own = own.map(|at| (at, &laid.stretches[at]));
                let mut within = breach.within(&problem.weirs[weir].line, own);
                within.retain(|(at, _)| laid.ground(*at).is_some());
                if !within.iter().all(|(at, _)| taken.insert(*at)) {
                    let cause =
                        "the breach shares a face of the cells with an earlier one; join them";
                    return Err(source.error(&key, cause));
                }
                self.check_width(&key, &breach, &within)?;
                within.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
                let stretches: Vec<_> = within.iter().map(|(at, _)| laid.stretches[*at]).collect();
                let floor = self.cut_through(&key, &breach, &stretches, problem, &mut cuts)?;
                if floor > breach.bottom + SURVEY_ERROR {
                    let [bottom, floor] = [breach.bottom, floor].map(|level| rounded(level, 5));
                    let note = format!(
                        "the breach has its bottom at {bottom}, below the ground, and erodes only to \
                         {floor}"
                    );
                    self.warn(&format!("{key}.bottom"), &note);
                }
                problem.weirs[weir].breaches.push(breach);
            }
        }
        if !cuts.is_empty() {
            let bed = problem.bed.clone();
            problem.bed = Map::Rows(Arc::new(move |row, out| {
                bed.fill(row, out);
                for &(column, floor) in cuts.get(&row).into_iter().flatten() {
                    out[column as usize] = out[column as usize].min(floor);
                }
            }));
        }
        Ok(())
    }

    /// With the weir that it is in.
    fn breach(
        &self,
        key: &str,
        stated: &description::Breach,
        entry: &Entry,
        site: &Site,
        problem: &Problem,
    ) -> Result<(usize, Breach)> {
        let (source, part) = (self.source, |part: &str| format!("{key}.{part}"));
        let level = stated.when.as_ref().map(|when| when.level);
        source.check_each(&part("at"), Some(stated.at), COORDINATE)?;
        source.check(&part("width"), stated.width, LENGTH)?;
        source.check(&part("bottom"), stated.bottom, HEIGHT)?;
        source.check(&part("start"), stated.start, END_TIME)?;
        source.check(&part("duration"), stated.duration, END_TIME)?;
        source.check(&part("when.level"), level, HEIGHT)?;
        source.exactly_one(key, [("start", stated.start), ("when", level)])?;

        let place = site.place(stated.at);
        let each = entry.parts.iter().map(|drawn| {
            let line = &problem.weirs[drawn.weir].line;
            (drawn, line.nearest(place, drawn.stations))
        });
        let nearest = each.min_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let (drawn, (station, distance)) = nearest.expect("a weir has a line");
        let [dx, dy] = problem.cell_size;
        if distance > stated.width.max(dx.hypot(dy)).max(WIDEST_SLOPE) {
            let (at, distance, label) = (stated.at, rounded(distance, 3), &drawn.label);
            let cause = format!("{label} is {distance} m from its breach at {at:?}");
            return Err(source.error(&part("at"), cause));
        }
        let crest = problem.weirs[drawn.weir].line.at(station)[2];
        if stated.bottom >= crest {
            let fault = format!(
                "is {}, and must be below the crest, which is at {}",
                stated.bottom,
                rounded(crest, 5)
            );
            return Err(source.fault(&part("bottom"), &fault));
        }
        let breach = Breach {
            station,
            width: stated.width,
            bottom: stated.bottom,
            duration: stated.duration.unwrap_or(0.0),
            start: stated.start,
            level,
        };
        Ok((drawn.weir, breach))
    }

    fn check_width(
        &mut self,
        key: &str,
        breach: &Breach,
        within: &[(usize, [f64; 2])],
    ) -> Result<()> {
        let reach = breach.width / 2.0;
        let open = (within.iter()).map(|(_, [from, to])| to.min(reach) - from.max(-reach));
        let open: f64 = open.sum();
        if within.is_empty() {
            let cause = "the breach lies outside the grid, on nodata, or under a higher weir";
            return Err(self.source.error(key, cause));
        }
        if open < 0.9 * breach.width {
            let note = format!(
                "the breach can open only {} of its {} m, since its weir ends there, leaves the \
                 data or meets a higher one",
                rounded(open, 3),
                breach.width
            );
            self.warn(key, &note);
        }
        Ok(())
    }

    /// A levee that is in the DEM would block the breach, so it is cut through from the start, and the
    /// weir alone holds the water there. The `stretches` are in order along the breach. Gives the
    /// lowest level at which water can then pass.
    fn cut_through(
        &mut self,
        key: &str,
        breach: &Breach,
        stretches: &[Stretch],
        problem: &mut Problem,
        cuts: &mut HashMap<u32, Vec<(u32, f64)>>,
    ) -> Result<f64> {
        let length_across = |axis: usize| -> f64 {
            let faces = stretches.iter().filter(|it| it.face.axis == axis);
            faces.map(Stretch::length).sum()
        };
        let axis = usize::from(length_across(1) > length_across(0));
        let mut crossed: Vec<_> = stretches.iter().filter(|it| it.face.axis == axis).collect();
        crossed.sort_by_key(|it| it.face.cells()[1][1 - axis]);
        let reach = (WIDEST_SLOPE / problem.cell_size[axis]) as usize + 2;
        let rays = crossed
            .iter()
            .flat_map(|it| [0, 1].map(|side| ray(problem, it.face, side, reach)));
        let rays: Vec<_> = rays.collect();
        let mut beds = (problem.bed.values_at(problem.cells[0], &rays.concat())?).into_iter();

        let (mut lowest, mut count) = (f64::INFINITY, 0);
        let mut exposed: [HashMap<[u32; 2], f64>; 2] = Default::default();
        for (stretch, rays) in crossed.iter().zip(rays.chunks(2)) {
            let mut floor = breach.bottom;
            for (side, cells) in rays.iter().enumerate() {
                let beds: Vec<f64> = beds.by_ref().take(cells.len()).collect();
                let transect = Transect::of(problem, stretch, cells, &beds, breach.bottom);
                (floor, count) = (floor.max(transect.floor), count + transect.cut.len());
                for [column, row] in transect.cut {
                    cuts.entry(row).or_default().push((column, transect.floor));
                }
                transect
                    .opened
                    .iter()
                    .for_each(|face| problem.sills.remove(*face));
                exposed[side].extend(transect.exposed);
            }
            lowest = lowest.min(floor);
        }
        exposed
            .iter()
            .for_each(|cells| wall_in(problem, cells, axis));
        if count > 0 {
            let note = format!(
                "cells that stand in the breach's way are cut down from the start: {count}"
            );
            self.warn(key, &note);
        }
        Ok(lowest)
    }
}

/// At most so many cells in a row, going away from a face: behind it for side 0, and ahead for 1.
fn ray(problem: &Problem, face: Face, side: usize, count: usize) -> Vec<[u32; 2]> {
    let next = |cell: &[u32; 2]| {
        let mut next = *cell;
        next[face.axis] = cell[face.axis].checked_add_signed([-1, 1][side])?;
        (next[face.axis] < problem.cells[face.axis]).then_some(next)
    };
    let cells = std::iter::successors(Some(face.cells()[side]), next);
    cells.take(count).collect()
}

/// Gives the sides of a cut that runs along an axis sills as high as what was taken away, or water would
/// get round the line's ends through it.
fn wall_in(problem: &mut Problem, exposed: &HashMap<[u32; 2], f64>, axis: usize) {
    let mut rows = vec![Vec::new(); problem.cells[1] as usize];
    for (&cell, &level) in exposed {
        let beside = problem
            .neighbours(cell)
            .filter(|next| next[axis] == cell[axis]);
        for face in beside
            .filter(|next| !exposed.contains_key(next))
            .map(|next| Face::between(cell, next))
        {
            rows[face.row as usize].push((face, level as f32));
        }
    }
    problem.sills.overlay(Sills::new(rows), |_| false);
}

impl Transect {
    /// It ends at the first cell beyond the levee that is as low as the breach, or else at the lowest.
    fn of(
        problem: &Problem,
        stretch: &Stretch,
        cells: &[[u32; 2]],
        beds: &[f64],
        bottom: f64,
    ) -> Self {
        let beds = &beds[..beds.iter().take_while(|bed| !bed.is_nan()).count()];
        let floor = beds
            .iter()
            .copied()
            .fold(f64::INFINITY, f64::min)
            .max(bottom);
        let ridge_from = |first: usize| {
            first..first + beds[first..].iter().take_while(|bed| **bed > floor).count()
        };
        let is_crest = |top: f64| (top - stretch.crest.mean).abs() <= CREST_ERROR;
        let is_levee = |ridge: &Range<usize>| {
            ridge.start == 0 || is_crest(beds[ridge.clone()].iter().copied().fold(floor, f64::max))
        };
        let near = 1 + (FARTHEST_RIDGE / problem.cell_size[stretch.face.axis]) as usize;
        let ridge = beds.iter().take(near).position(|bed| *bed > floor);
        let levee = ridge.map(ridge_from).filter(is_levee).unwrap_or(0..0);
        let mut barriers = Vec::from_iter(levee.clone().map(|at| (beds[at], at + 1)));
        let mut opened = Vec::new();
        // A cell that holds a thin levee may be low, and have its sill on the far side.
        for (pair, before) in cells.windows(2).take((levee.end + 2).max(near)).zip(1..) {
            let face = Face::between(pair[0], pair[1]);
            let is_own =
                |level: &f64| *level > floor && (before <= levee.end + 2 || is_crest(*level));
            if let Some(level) = problem.sills.level(face).filter(is_own) {
                opened.push(face);
                barriers.push((level, before));
            }
        }
        let needed = |at: usize| {
            let beyond = barriers.iter().filter(|(_, before)| *before > at);
            let level = beyond.map(|(level, _)| *level).reduce(f64::max)?;
            Some((cells[at], level.min(stretch.crest.highest)))
        };
        Self {
            cut: cells[levee].to_vec(),
            floor,
            opened,
            exposed: (0..cells.len()).map_while(needed).collect(),
        }
    }
}
