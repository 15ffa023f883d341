//! From numbers, rasters and landscapes to a value for each cell of the grid.

use std::sync::Arc;

use marsilea_io::raster::{Crs, CrsKind, Frame, Layer, Quantity, Raster, Relief, Resampling};
use marsilea_io::text::rounded;

use super::Resolver;
use super::rasters::{Entry, Needs};
use crate::Result;
use crate::water::Map;
use crate::water::cell_set::CellSet;
use crate::water::problem::{Problem, Water};
use crate::water::scenario::description::{Description, Spatial};
use crate::water::scenario::limits::*;
use crate::water::scenario::site::Site;

/// Gaps are looked for, and directions found, on a grid of at most this many cells a side.
const PROBE: usize = 512;
const DIRECTIONS: usize = 32;

/// What a map is of.
#[derive(Clone, Copy)]
struct Role {
    key: &'static str,
    bounds: Bounds,
    quantity: Quantity,
    gaps: Gaps,
    set: Setter,
}

/// Puts a map in its place in a problem.
type Setter = fn(&mut Problem, Map);

/// What is made of a raster's nodata.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    Kept,
    /// Nodata is a usual way to say that there is none.
    Zero,
    /// Zero would be a wild guess.
    Mean,
}

const BED: &str = "terrain.bed";

/// Each field that a scenario gives, with its role, the bed first.
#[rustfmt::skip]
fn fields(description: &Description) -> Vec<(Role, &Spatial)> {
    use Quantity::*;
    let (terrain, initial) = (&description.terrain, &description.initial);
    let table: [(_, _, _, _, _, Setter); _] = [
        (BED, &terrain.bed, HEIGHT, Elevation, Gaps::Kept, |p, map| p.bed = map),
        ("initial.level", &initial.level, HEIGHT, Elevation, Gaps::Kept, |p, map| p.water = Water::Level(map)),
        ("initial.depth", &initial.depth, DEPTH, Depth, Gaps::Zero, |p, map| p.water = Water::Depth(map)),
        ("initial.displacement", &initial.displacement, DISPLACEMENT, Elevation, Gaps::Zero, |p, map| p.uplift = Some(map)),
        ("initial.discharge_x", &initial.discharge_x, FLOW, Discharge, Gaps::Zero, |p, map| p.discharge[0] = map),
        ("initial.discharge_y", &initial.discharge_y, FLOW, Discharge, Gaps::Zero, |p, map| p.discharge[1] = map),
        ("terrain.manning", &terrain.manning, MANNING, Roughness, Gaps::Mean, |p, map| p.manning = map),
        ("terrain.infiltration", &terrain.infiltration, RAIN, Rate, Gaps::Zero, |p, map| p.infiltration = map),
        ("rain.pattern", &description.rain.pattern, RAIN, Pattern, Gaps::Zero, |p, map| p.rain_pattern = map),
    ];
    let (losses, soil) = (&description.losses, description.losses.green_ampt.as_ref());
    let of_losses: [(_, _, _, _, _, Setter); _] = [
        ("losses.initial", losses.initial.as_ref(), LOSS, Millimetres, Gaps::Zero, |p, map| p.losses.initial = map),
        ("losses.continuing", losses.continuing.as_ref(), RAIN, Rate, Gaps::Zero, |p, map| p.losses.continuing = map),
        ("losses.curve_number", losses.curve_number.as_ref(), CURVE_NUMBER, Number, Gaps::Mean, |p, map| p.losses.curve_number = map),
        ("losses.green_ampt.conductivity", soil.map(|it| &it.conductivity), RAIN, Rate, Gaps::Zero, |p, map| p.losses.conductivity = map),
        ("losses.green_ampt.suction", soil.map(|it| &it.suction), LOSS, Millimetres, Gaps::Zero, |p, map| p.losses.suction = map),
        ("losses.green_ampt.deficit", soil.map(|it| &it.deficit), FRACTION, Number, Gaps::Zero, |p, map| p.losses.deficit = map),
    ];
    let table = table.map(|(key, field, bounds, quantity, gaps, set)| (key, field.as_ref(), bounds, quantity, gaps, set));
    let given = table.into_iter().chain(of_losses).filter_map(|(key, field, bounds, quantity, gaps, set)| {
        Some((Role { key, bounds, quantity, gaps, set }, field?))
    });
    given.collect()
}

impl Role {
    /// The size in SI of the unit that a scenario has for it.
    fn unit(&self) -> f64 {
        match self.quantity {
            Quantity::Rate => MM_PER_HOUR,
            Quantity::Millimetres => 1e-3,
            _ => 1.0,
        }
    }
}

impl Resolver<'_> {
    /// The grid, and a problem on it with every map set.
    pub(super) fn site_and_maps(&mut self) -> Result<(Site, Problem)> {
        let initial = &self.description.initial;
        let water = [
            ("level", initial.level.as_ref()),
            ("depth", initial.depth.as_ref()),
        ];
        self.source.at_most_one("initial", water)?;
        let (mut given, mut terrain) = (Vec::new(), self.terrain.take());
        for (role, field) in fields(self.description) {
            let mut entries = self.entries(role.key, field, role.quantity, &mut terrain)?;
            if role.key == BED {
                entries = self.within().map_or(entries, |it| it.beds.clone());
                self.bed_entries = entries.clone();
            }
            // A roughness cannot be guessed, so one that misses a nest is refused as on any grid.
            if let Some(within) = self.within()
                && (role.gaps != Gaps::Mean || entries.iter().any(|it| within.meets(it)))
            {
                entries.retain(|it| within.meets(it));
            }
            given.push((role, field, entries));
        }
        self.terrain = terrain;
        let first = given
            .iter()
            .map(|(.., entries)| entries)
            .find(|it| !it.is_empty());
        let site = match self.within() {
            Some(within) => within.site.clone(),
            None => self.site(first.map_or(&[], Vec::as_slice))?,
        };

        let mut problem = Problem::new(site.frame.cells.map(|n| n as u32), site.cell_size());
        problem.sphere = self.sphere(&site)?;
        self.outline(&site, &problem)?;
        for (role, field, entries) in &given {
            let unit = role.unit();
            let (base, shapes) = field.base_and_shapes();
            let mut map = match *base {
                _ if !entries.is_empty() => self.shared_map(role.key, &site, |resolver| {
                    let map = resolver.raster_map(*role, entries, &site)?;
                    let is_resampled = map.raster.frame != map.grid;
                    Ok((resolver.finished(*role, map, &problem.bed)?, is_resampled))
                })?,
                [Spatial::Number(value)] => {
                    self.source.check(role.key, value, role.bounds)?;
                    Map::Constant(value * unit)
                }
                [Spatial::Generated(landscape)] => {
                    let [west, south] = site.frame.origin;
                    problem.map(move |x, y| landscape.at(west + x, south + y) * unit)
                }
                _ if role.gaps == Gaps::Zero => Map::ZERO,
                _ => Map::Constant(f64::NAN),
            };
            if !shapes.is_empty() {
                map = self.overlaid(*role, field, map, &site, &problem)?;
            }
            (role.set)(&mut problem, map);
            if role.key == BED {
                self.clip(&mut problem);
            }
        }
        if self.description.terrain.bed.is_none() {
            self.clip(&mut problem);
        }
        let is_water = |(role, field, _): &(Role, &Spatial, _)| {
            ["initial.level", "initial.depth"].contains(&role.key)
                && field.base_and_shapes().1.is_empty()
        };
        if let Some(at) = given.iter().position(is_water) {
            let (role, _, entries) = given.remove(at);
            let needs = Needs {
                quantity: role.quantity,
                bounds: role.bounds,
                follows_gaps: false,
            };
            self.water_rasters = Some((entries, needs));
        }
        given.retain(|(role, ..)| role.quantity == Quantity::Discharge);
        let flows = given.into_iter().flat_map(|(.., entries)| entries);
        self.turn_discharges(&Vec::from_iter(flows), &site.frame, &mut problem)?;
        Ok((site, problem))
    }

    /// A field's map, with its polygons laid over it.
    fn overlaid(
        &mut self,
        role: Role,
        field: &Spatial,
        mut map: Map,
        site: &Site,
        problem: &Problem,
    ) -> Result<Map> {
        let (base, shapes) = field.base_and_shapes();
        for (shapes, index) in shapes.into_iter().zip(base.len()..) {
            let key = match field {
                Spatial::List(_) => format!("{}.{index}", role.key),
                _ => role.key.to_owned(),
            };
            if index > 0 && shapes.default.is_some() {
                let cause = "`default` would hide the earlier entries of the list; leave it out";
                return Err(self.source.error(&key, cause));
            }
            map = self.with_shapes(&key, shapes, (role.bounds, role.unit()), site, map)?;
        }
        // A checkpoint is to be compared with the whole map, and not with its rasters alone.
        match role.key {
            BED => self.unfilled.bed = None,
            "initial.level" | "initial.depth" => self.unfilled.water = None,
            _ => {}
        }
        if role.gaps == Gaps::Mean && base.is_empty() {
            let bare = CellSet::nodata(&map, problem.cells)?;
            let bare = match bare.is_empty() {
                true => bare,
                false => bare.without(&self.nodata(problem)?).without(&self.outside),
            };
            if let Some((row, columns)) = bare.runs().first() {
                let count: usize = bare.runs().iter().map(|run| run.1.len()).sum();
                let at = [(0, columns.start), (1, *row)];
                let [x, y] = at.map(|(axis, at)| rounded(site.frame.centre(axis, at as usize), 7));
                let cause = format!(
                    "no polygon holds {count} of the cells, such as that at [{x}, {y}]; add a \
                     `default` for them"
                );
                return Err(self.source.error(role.key, cause));
            }
        }
        Ok(map)
    }

    /// Takes away the bed outside the outline.
    fn clip(&mut self, problem: &mut Problem) {
        if !self.outside.is_empty() {
            problem.bed = problem.bed.clone().without(&self.outside);
            self.nodata = None;
        }
    }

    /// The first of the `rasters` sets the coordinates and the cells, and all of them the extent,
    /// where `[grid]` leaves those open.
    fn site(&mut self, rasters: &[Entry]) -> Result<Site> {
        let (source, grid) = (self.source, &self.description.grid);
        source.check_each("grid.cells", grid.cells.map(|it| it.map(f64::from)), SIDE)?;
        source.check_each("grid.cell_size", grid.cell_size, LENGTH)?;
        source.check_each("grid.size", grid.size, LENGTH)?;
        source.check_each("grid.origin", grid.origin, COORDINATE)?;
        let laid = |base: Option<&Frame>, metres| {
            grid.frame(base, metres)
                .map_err(|cause| source.error("grid", cause))
        };
        let Some((
            Entry {
                dataset: terrain, ..
            },
            others,
        )) = rasters.split_first()
        else {
            let (crs, metres) = (Crs::default(), [1.0; 2]);
            return Ok(Site {
                frame: laid(None, metres)?,
                crs,
                metres,
                degrees: None,
            });
        };
        let placed = others.iter().filter(|entry| !entry.is_adrift(&terrain.crs));
        let extents = placed.map(|entry| entry.edges(&entry.dataset.frame));
        let mut all = extents.fold(terrain.frame, Frame::extended_to);
        if grid.outline.is_some() {
            all = self.cropped(all, terrain)?;
        }
        let base = Some(&all).filter(|_| self.has_raster_bed() || !grid.is_complete());
        // The scale is that at the grid's middle, whose place depends a little on the scale.
        let corner = grid.origin.map_or(all, |origin| Frame {
            origin,
            cells: [1; 2],
            ..all
        });
        let rough = terrain
            .ground_scale(&corner)
            .or_else(|_| terrain.ground_scale(&all))?;
        let (metres, notice) = terrain.ground_scale(&laid(base, rough.0)?)?;
        // Degrees that a file states are taken as they are, with nothing assumed.
        self.warnings
            .extend(notice.filter(|_| terrain.crs.kind != CrsKind::Geographic));
        let is_finer = |entry: &&Entry| {
            let (own, [west, _, east, _]) =
                (&entry.dataset.frame, entry.edges(&entry.dataset.frame));
            (east - west) / (own.cells[0] as f64) < 0.7 * all.cell_size[0]
        };
        let has_own_cells = grid.cell_size.is_none() && grid.cells.is_none();
        if let Some(finer) = others.iter().find(is_finer).filter(|_| has_own_cells) {
            let (finer, first) = (&finer.dataset.name, &terrain.name);
            let note = format!(
                "the grid has the cells of {first}; give a `cell_size` to keep the detail of {finer}"
            );
            self.warn("grid", &note);
        }
        Ok(Site {
            frame: laid(base, metres)?,
            crs: terrain.crs.clone(),
            metres,
            degrees: terrain.degrees(),
        })
    }

    fn raster_map(&mut self, role: Role, entries: &[Entry], site: &Site) -> Result<Resampled> {
        let Role {
            key,
            bounds,
            quantity,
            gaps,
            ..
        } = role;
        let follows_gaps = gaps != Gaps::Zero && (key != BED || self.fills_voids());
        let (needs, grid) = (
            Needs {
                quantity,
                bounds,
                follows_gaps,
            },
            site.frame,
        );
        let (mut layers, covered) = self.layers(entries, needs, &grid, &site.crs)?;
        // An average that left the gaps out would spread water over them.
        if gaps == Gaps::Zero {
            let values = layers[0].raster.values.iter_mut();
            values
                .filter(|value| value.is_nan())
                .for_each(|value| *value = 0.0);
        }
        let relief = match quantity {
            Quantity::Depth if self.has_raster_bed() => Some(Relief::Depths),
            _ => (key == BED).then_some(Relief::Heights),
        };
        if key == BED {
            self.keep_dems(&layers, &grid)?;
        }
        let Layer {
            raster,
            whole,
            scale,
            ..
        } = Layer::flattened(layers, &grid, relief)?;
        let scale = scale * role.unit();
        let default = entries.iter().rev().find_map(|it| it.default(quantity));
        let gap = match gaps {
            _ if let Some(default) = default => default * role.unit(),
            Gaps::Kept => f64::NAN,
            Gaps::Zero => 0.0,
            Gaps::Mean => {
                let cause = format!("{} holds nothing but nodata", raster.name);
                scale * (raster.statistics().mean).ok_or_else(|| self.source.error(key, cause))?
            }
        };
        if default.is_none() {
            self.check_cover(role, &raster, &covered, gap, &grid)?;
        }
        Ok(Resampled {
            raster: Arc::new(raster),
            whole,
            grid,
            scale,
            gap,
            relief,
        })
    }

    /// The map, without the voids of a bed or the holes of a lake.
    fn finished(&mut self, role: Role, map: Resampled, bed: &Map) -> Result<Map> {
        let (raster, grid) = (&map.raster, &map.grid);
        let (filled, stated) = match role.key {
            BED => (self.without_voids(raster, grid)?, &mut self.unfilled.bed),
            "initial.level" => (
                self.without_holes(raster, map.scale, bed, grid)?,
                &mut self.unfilled.water,
            ),
            "initial.depth" => (None, &mut self.unfilled.water),
            _ => return Ok(map.into_map()),
        };
        *stated = Some(
            Resampled {
                relief: None,
                ..map.clone()
            }
            .into_map(),
        );
        self.unfilled.had_voids |= role.key == BED && filled.is_some();
        let raster = filled.map_or(map.raster, Arc::new);
        if role.key == BED {
            self.keep_dem(&raster, map.scale, &map.grid);
        }
        Ok(Resampled { raster, ..map }.into_map())
    }

    /// Warns if rasters leave part of the grid without values, unless that is plainly meant.
    fn check_cover(
        &mut self,
        role: Role,
        raster: &Raster,
        covered: &[[f64; 4]],
        gap: f64,
        grid: &Frame,
    ) -> Result<()> {
        let probe = coarsened(grid, PROBE);
        let values = raster.resampled(&probe);
        let is_bed = role.key == BED;
        let mut missing = 0;
        for (index, [x, y]) in centres(&probe)
            .enumerate()
            .filter(|(index, _)| values[*index].is_nan())
        {
            let is_outside = |cell: [usize; 2]| self.outside.contains(cell.map(|at| at as u32));
            let needed = self.coarse_bed.get(index).is_none_or(|bed| !bed.is_nan())
                && !grid.cell_at([x, y]).is_some_and(is_outside);
            let holds =
                |it: &[f64; 4]| (it[0]..=it[2]).contains(&x) && (it[1]..=it[3]).contains(&y);
            let meant = role.gaps != Gaps::Mean && covered.iter().any(holds);
            missing += usize::from(needed && !meant);
        }
        let name = &raster.name;
        if missing > 0 {
            let share = rounded(100.0 * missing as f64 / values.len() as f64, 2);
            let taken = match role.gaps {
                Gaps::Kept if is_bed => "which counts as nodata".to_owned(),
                Gaps::Kept => "which starts dry".to_owned(),
                Gaps::Zero => "which gets 0".to_owned(),
                Gaps::Mean => format!("which gets its mean of {}", rounded(gap, 3)),
            };
            self.warn(
                role.key,
                &format!("{name} does not cover {share}% of the grid, {taken}"),
            );
        }
        if is_bed {
            if values.iter().all(|value| value.is_nan()) {
                let cause = format!("{name} has nothing but nodata on the grid");
                return Err(self.source.error(role.key, cause));
            }
            self.coarse_bed = values;
        }
        Ok(())
    }

    /// Discharges from another system run along its axes, and not along the grid's.
    fn turn_discharges(&self, flows: &[Entry], grid: &Frame, problem: &mut Problem) -> Result<()> {
        let Some(reprojection) = flows.iter().find_map(|flow| flow.reprojection.as_ref()) else {
            return Ok(());
        };
        let (first, initial) = (&flows[0].dataset, &self.description.initial);
        let mut fields = initial.discharge_x.iter().chain(&initial.discharge_y);
        if flows
            .iter()
            .any(|flow| !flow.dataset.crs.is_defined_as(&first.crs))
            || fields.any(|field| !field.is_raster() && *field != Spatial::Number(0.0))
        {
            let cause = "discharges that are not in the terrain's coordinate system are turned to \
                         its axes, so `discharge_x` and `discharge_y` must be rasters in one system";
            return Err(self.source.error("initial", cause));
        }
        let probe = coarsened(grid, DIRECTIONS);
        let [dx, dy] = grid.cell_size;
        let along = problem.discharge.clone();
        problem.discharge = [[dx, 0.0], [0.0, dy]].map(|step| {
            let directions: Vec<_> = centres(&probe)
                .map(|at| reprojection.direction(at, step))
                .collect();
            let shares = [0, 1].map(|axis| {
                let values = directions.iter().map(|it| it[axis] as f32).collect();
                let raster = Arc::new(Raster::new(String::new(), probe, values, Crs::default()));
                Resampled {
                    raster,
                    whole: probe,
                    grid: *grid,
                    scale: 1.0,
                    gap: 0.0,
                    relief: None,
                }
                .into_map()
            });
            let along = along.clone();
            Map::Rows(Arc::new(move |row, out| {
                let [x, y, a, b] = [&along[0], &along[1], &shares[0], &shares[1]]
                    .map(|map| map.row(out.len() as u32, row));
                (out.iter_mut().enumerate()).for_each(|(i, out)| *out = a[i] * x[i] + b[i] * y[i]);
            }))
        });
        Ok(())
    }
}

/// The same extent, in at most so many cells a side.
fn coarsened(grid: &Frame, most: usize) -> Frame {
    let cells = grid.cells.map(|cells| cells.min(most));
    let cell_size = [0, 1].map(|k| grid.cell_size[k] * grid.cells[k] as f64 / cells[k] as f64);
    Frame {
        cells,
        cell_size,
        ..*grid
    }
}

fn centres(frame: &Frame) -> impl Iterator<Item = [f64; 2]> {
    let [nx, ny] = frame.cells;
    (0..ny).flat_map(move |j| (0..nx).map(move |i| [frame.centre(0, i), frame.centre(1, j)]))
}

/// A raster on the grid, a row at a time, so that a fine grid takes no memory of its own.
#[derive(Clone)]
struct Resampled {
    raster: Arc<Raster>,
    whole: Frame,
    grid: Frame,
    scale: f64,
    /// Stands for nodata.
    gap: f64,
    relief: Option<Relief>,
}

impl Resampled {
    fn into_map(self) -> Map {
        let Self {
            raster,
            grid,
            scale,
            gap,
            ..
        } = self;
        let resampling = Resampling::new(&raster.frame, &self.whole, &grid, self.relief);
        Map::Rows(Arc::new(move |row, out| {
            let mut resampled;
            let values = if raster.frame == grid {
                &raster.values[row as usize * grid.cells[0]..]
            } else {
                resampled = vec![0.0; grid.cells[0]];
                resampling.fill(&raster, row as usize, &mut resampled);
                &resampled
            };
            for (out, &value) in out.iter_mut().zip(values) {
                *out = if value.is_nan() {
                    gap
                } else {
                    f64::from(value) * scale
                };
            }
        }))
    }
}
