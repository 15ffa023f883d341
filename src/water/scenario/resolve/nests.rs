//! `[[nest]]`: where each lies, and which grid is its parent.

use std::collections::HashSet;

use marsilea_io::raster::{Dataset, Frame, Quantity};
use marsilea_io::text::{quoted, rounded};

use super::rasters::Entry;
use super::within::Within;
use super::{Resolved, Resolver};
use crate::Result;
use crate::water::nest::{MAY_NEST, Nesting, in_nest};
use crate::water::scenario::description::{Grid, Nest};
use crate::water::scenario::events::folder_fault;
use crate::water::scenario::limits::{Bounds, COORDINATE, LENGTH};
use crate::water::scenario::site::{Site, extent};

const MAX_NESTS: usize = 200;
const RATIO: Bounds = Bounds::new(1.0, 1000.0);
/// In the parent's cells. A nest may stick out of its parent, or into another nest, by this much.
pub(super) const SLACK: f64 = 0.01;

/// A nest before it has a parent.
struct Wanted<'a> {
    key: String,
    stated: &'a Nest,
    bed: Vec<Entry>,
    /// The cells of its rasters, in the terrain's coordinates.
    raster: Option<Frame>,
    /// One cell that covers what it asks for.
    area: Frame,
}

/// A nest that has its cells.
struct Placed<'a> {
    wanted: Wanted<'a>,
    site: Site,
    /// Its place among the others, or none for the main grid.
    parent: Option<usize>,
}

impl<'a> Resolver<'a> {
    /// Gives the main grid its nests, and their warnings.
    pub(super) fn nests(&mut self, main: &mut Resolved) -> Result<()> {
        let (source, description) = (self.source, self.description);
        if description.nest.is_empty() {
            return Ok(());
        }
        if !MAY_NEST {
            return Err(source.error("nest.0", "a browser cannot run a scenario with nests"));
        }
        if description.rain.grid.is_some() {
            let cause = "a grid of rain cannot go with nests; give a series, and a `pattern`";
            return Err(source.error("rain.grid", cause));
        }
        let (mut all, mut names) = (Vec::new(), HashSet::new());
        for (key, stated) in source.items("nest", &description.nest, MAX_NESTS)? {
            self.check_nest(&key, stated, &mut names)?;
            all.push(self.wanted(key, stated)?);
        }
        // A parent is placed before its nests, wherever the scenario has it.
        let area = |it: &Wanted| it.area.cell_size[0] * it.area.cell_size[1];
        all.sort_by(|a, b| area(b).total_cmp(&area(a)));
        let mut placed = Vec::new();
        for wanted in all {
            placed.push(self.placed(wanted, &main.site, &placed)?);
        }
        let mut warnings = std::mem::take(&mut main.warnings);
        for warning in self.warnings.drain(..) {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        let beds = self.bed_entries.clone();
        let nests = self.nests_of(None, (main, main), &beds, &placed, &mut warnings)?;
        main.adopt(nests);
        main.warnings = warnings;
        Ok(())
    }

    fn check_nest(&self, key: &str, nest: &Nest, names: &mut HashSet<String>) -> Result<()> {
        let (source, name) = (self.source, &nest.name);
        let part = |part: &str| format!("{key}.{part}");
        let is_safe = |c: char| c.is_alphanumeric() || " _-".contains(c);
        let fault = match name {
            _ if name.is_empty() => return Err(source.fault(key, "needs a `name`")),
            _ if !name.chars().all(is_safe) => {
                Some("it may have only letters, digits, spaces, _ and -")
            }
            // Windows and macOS take names that differ only in case for the same.
            _ if !names.insert(name.to_lowercase()) => Some("another nest has that name"),
            _ => folder_fault(name),
        };
        if let Some(why) = fault {
            let cause = format!("a nest's folder cannot be called {}: {why}", quoted(name));
            return Err(source.error(&part("name"), cause));
        }
        source.check_each(&part("origin"), nest.origin, COORDINATE)?;
        source.check_each(&part("size"), nest.size, LENGTH)?;
        source.check_each(&part("cell_size"), nest.cell_size, LENGTH)?;
        source.check(&part("ratio"), nest.ratio.map(f64::from), RATIO)?;
        let cells = [
            ("cell_size", nest.cell_size.map(drop)),
            ("ratio", nest.ratio.map(drop)),
        ];
        let is_complete = source
            .at_most_one(key, cells)?
            .and(nest.origin)
            .and(nest.size)
            .is_some();
        match &nest.bed {
            None if is_complete => Ok(()),
            None => Err(source.fault(
                key,
                "needs a `bed`, or else `origin`, `size`, and `ratio` or `cell_size`",
            )),
            Some(bed) if !bed.is_raster() || !bed.base_and_shapes().1.is_empty() => {
                let fault =
                    "must be a raster, or a list of them; polygons go in `[[terrain.edit]]`";
                Err(source.fault(&part("bed"), fault))
            }
            Some(_) if self.description.terrain.bed.is_none() => {
                Err(source.fault(&part("bed"), "needs a `bed` under [terrain] too"))
            }
            Some(_) => Ok(()),
        }
    }

    fn wanted(&mut self, key: String, stated: &'a Nest) -> Result<Wanted<'a>> {
        let (bed_key, mut terrain) = (format!("{key}.bed"), self.terrain.clone());
        let bed = match &stated.bed {
            Some(bed) => self.entries(&bed_key, bed, Quantity::Elevation, &mut terrain)?,
            None => Vec::new(),
        };
        let extents = bed.iter().map(|it| it.edges(&it.dataset.frame));
        let raster = (bed.first()).map(|first| extents.fold(own_cells(first), Frame::extended_to));
        let edges = raster.map_or([0.0; 4], |it| it.edges());
        let origin = stated.origin.unwrap_or([edges[0], edges[1]]);
        let size = (stated.size).unwrap_or([0, 1].map(|k| edges[k + 2] - origin[k]));
        let area = Frame {
            cells: [1; 2],
            origin,
            cell_size: size,
        };
        if !size.iter().all(|side| *side > 0.0 && side.is_finite()) {
            let cause = format!("the nest has no area: it has {}", extent(&area));
            return Err(self.source.error(&key, cause));
        }
        Ok(Wanted {
            key,
            stated,
            bed,
            raster,
            area,
        })
    }

    /// `others` are the nests that are no smaller.
    fn placed(&self, wanted: Wanted<'a>, main: &Site, others: &[Placed]) -> Result<Placed<'a>> {
        let name = quoted(&wanted.stated.name);
        let refuse = |fault: String| {
            self.source
                .error(&wanted.key, format!("the nest {name} {fault}"))
        };
        let parent = others.iter().rposition(|it| holds(&it.site, &wanted.area));
        let outer = parent.map_or(main, |at| &others[at].site);
        let call = |at: Option<usize>| {
            let nest = |at: usize| format!("the nest {}", quoted(&others[at].wanted.stated.name));
            at.map_or("the main grid".to_owned(), nest)
        };
        let outside = |frame: &Frame| {
            refuse(format!(
                "has {}, and so is not inside {}, which has {}; crop it with `origin` and `size`",
                extent(frame),
                call(parent),
                extent(&outer.frame)
            ))
        };
        if !holds(outer, &wanted.area) {
            return Err(outside(&wanted.area));
        }
        let site = site_of(&wanted, outer, self.terrain.as_ref())
            .map_err(|cause| refuse(format!("cannot be laid out: {cause}")))?;
        if !holds(outer, &site.frame) {
            return Err(outside(&site.frame));
        }
        if (0..2).any(|k| site.frame.cell_size[k] > 1.001 * outer.frame.cell_size[k]) {
            let [own, theirs] = [&site, outer].map(|it| it.cell_size().map(|d| rounded(d, 4)));
            return Err(refuse(format!(
                "has cells of {} m, and so is coarser than {}, which has {} m; give it a `ratio`, or \
                 a smaller `cell_size`",
                own.join(" x "),
                call(parent),
                theirs.join(" x ")
            )));
        }
        let [low, high] = corners(outer, &site.frame);
        for (at, other) in others.iter().enumerate() {
            let [from, to] = corners(outer, &other.site.frame);
            let overlaps = (0..2).all(|k| high[k].min(to[k]) - low[k].max(from[k]) > SLACK);
            if overlaps && other.parent == parent {
                return Err(refuse(format!(
                    "has {}, and so overlaps {}, which has {}; one must lie inside the other, or \
                     beside it",
                    extent(&site.frame),
                    call(Some(at)),
                    extent(&other.site.frame)
                )));
            }
        }
        Ok(Placed {
            wanted,
            site,
            parent,
        })
    }

    /// Resolves the nests of one grid, in the scenario's order. `beds` are that grid's rasters.
    fn nests_of(
        &self,
        place: Option<usize>,
        (main, parent): (&Resolved, &Resolved),
        beds: &[Entry],
        all: &[Placed],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Resolved>> {
        let stated = self.description.nest.iter();
        let places =
            stated.filter_map(|it| all.iter().position(|own| own.wanted.stated.name == it.name));
        let mut nests = Vec::new();
        for at in places.filter(|at| all[*at].parent == place) {
            let Placed { wanted, site, .. } = &all[at];
            let name = &wanted.stated.name;
            let within = Within {
                main,
                parent,
                origin: self.source.origin(&wanted.key),
                site,
                nesting: Nesting {
                    name: name.clone(),
                    parent: parent.problem.nesting.as_ref().map(|it| it.name.clone()),
                    parent_cells: parent.problem.cells,
                    corner: corners(&parent.site, &site.frame)[0],
                    scale: [0, 1].map(|k| site.frame.cell_size[k] / parent.site.frame.cell_size[k]),
                    is_shut: Vec::new(),
                },
                beds: [beds, &wanted.bed].concat(),
            };
            if !wanted.bed.is_empty() && !wanted.bed.iter().any(|it| within.meets(it)) {
                let fault = format!("lies outside its nest, which has {}", extent(&site.frame));
                return Err(self.source.fault(&format!("{}.bed", wanted.key), &fault));
            }
            let mut resolver = Resolver::new(self.description, self.source, self.files);
            (resolver.within, resolver.terrain) = (Some(&within), self.terrain.clone());
            let mut nest = resolver.grid().map_err(|error| in_nest(name, error))?;
            for warning in std::mem::take(&mut nest.warnings) {
                if !warnings.contains(&warning) {
                    warnings.push(format!("{warning} (in the nest {name})"));
                }
            }
            let inner = self.nests_of(Some(at), (main, &nest), &within.beds, all, warnings)?;
            nest.adopt(inner);
            nests.push(nest);
        }
        Ok(nests)
    }
}

impl Resolved {
    fn adopt(&mut self, nests: Vec<Self>) {
        self.problem.nests = nests.iter().map(|it| it.problem.clone()).collect();
        self.nests = nests;
    }
}

/// A raster's cells, or as many over its extent if it is in another coordinate system.
fn own_cells(entry: &Entry) -> Frame {
    let frame = entry.dataset.frame;
    if entry.reprojection.is_none() {
        return frame;
    }
    let edges = entry.edges(&frame);
    Frame {
        origin: [edges[0], edges[1]],
        cell_size: [0, 1].map(|k| (edges[k + 2] - edges[k]) / frame.cells[k] as f64),
        ..frame
    }
}

fn site_of(
    wanted: &Wanted,
    outer: &Site,
    terrain: Option<&Dataset>,
) -> std::result::Result<Site, String> {
    let metres = |frame: &Frame| match terrain {
        Some(terrain) => (terrain.ground_scale(frame).map(|it| it.0)).map_err(|it| it.to_string()),
        None => Ok(outer.metres),
    };
    let Wanted { stated, area, .. } = wanted;
    // With a ratio the nest is a crop of its parent's cells, divided. It keeps its own longitudes.
    let divided = stated.ratio.map(|ratio| {
        let (corner, cell) = (corners(outer, area)[0], outer.frame.cell_size);
        Frame {
            cells: outer.frame.cells.map(|count| count * ratio as usize),
            origin: [0, 1].map(|k| area.origin[k] - corner[k] * cell[k]),
            cell_size: cell.map(|side| side / f64::from(ratio)),
        }
    });
    let grid = Grid {
        origin: Some(area.origin),
        size: Some(area.cell_size),
        cell_size: stated.cell_size,
        ..Grid::default()
    };
    let frame = grid.frame(divided.or(wanted.raster).as_ref(), metres(area)?)?;
    Ok(Site {
        frame,
        metres: metres(&frame)?,
        ..outer.clone()
    })
}

/// A frame's south-west and north-east corners, in the cells of a grid.
pub(super) fn corners(grid: &Site, frame: &Frame) -> [[f64; 2]; 2] {
    corners_of(grid, frame.edges())
}

/// As `corners`, for some edges.
pub(super) fn corners_of(grid: &Site, [west, south, east, north]: [f64; 4]) -> [[f64; 2]; 2] {
    let in_cells = |place: [f64; 2]| [0, 1].map(|k| place[k] / grid.cell_size()[k]);
    [[west, south], [east, north]].map(|it| in_cells(grid.place_with(it, west.midpoint(east))))
}

fn holds(grid: &Site, frame: &Frame) -> bool {
    let [low, high] = corners(grid, frame);
    (0..2).all(|k| low[k] >= -SLACK && high[k] <= grid.frame.cells[k] as f64 + SLACK)
}
