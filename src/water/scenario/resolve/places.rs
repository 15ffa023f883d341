//! What a scenario puts at places on the grid: regions of water, inflows, gauges and sections.

use std::collections::HashSet;

use super::Resolver;
use super::features::{Features, Kind};
use super::footprints::{footprint, union};
use crate::water::Series;
use crate::water::cell_set::CellSet;
use crate::water::problem::{Gauge, Inflow, Problem, Region, Section, Shape, Water};
use crate::water::scenario::description::{self, Circle, Name, Spatial, given};
use crate::water::scenario::limits::*;
use crate::water::scenario::site::{Site, extent};
use crate::{Error, Result};

/// The names that head the columns of one file.
struct Columns {
    table: &'static str,
    seen: HashSet<String>,
    limit: usize,
}

impl Columns {
    fn new(table: &'static str, limit: usize) -> Self {
        let seen = HashSet::new();
        Self { table, seen, limit }
    }
}

impl Resolver<'_> {
    pub(super) fn regions(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, regions) = (self.source, &self.description.initial.region);
        for (key, region) in source.items("initial.region", regions, MAX_REGIONS)? {
            let shape = self.shape(site, problem, &key, region)?;
            source.check(&format!("{key}.depth"), region.depth, DEPTH)?;
            source.check(&format!("{key}.level"), region.level, HEIGHT)?;
            let (depth, level) = (
                region.depth.map(Water::Depth),
                region.level.map(Water::Level),
            );
            let water = source.exactly_one(&key, [("depth", depth), ("level", level)])?;

            if self.within.is_some() {
                problem.regions.push(Region { shape, water });
                continue;
            }
            let length = |axis: usize| f64::from(problem.cells[axis]) * problem.cell_size[axis];
            if let Some([lower, upper]) = shape.corners()
                && (0..2).any(|axis| upper[axis] <= 0.0 || lower[axis] >= length(axis))
            {
                let extent = extent(&site.frame);
                let cause = format!("the region lies outside the grid, which has {extent}");
                return Err(source.error(&key, cause));
            }
            if (shape.rows(problem)).all(|row| shape.columns(problem, row).is_empty()) {
                let cause = "the region holds no cell's centre, so it would have no effect; make \
                             it larger, or the cells smaller";
                return Err(source.error(&key, cause));
            }
            problem.regions.push(Region { shape, water });
        }
        Ok(())
    }

    fn shape(
        &mut self,
        site: &Site,
        problem: &Problem,
        key: &str,
        region: &description::Region,
    ) -> Result<Shape> {
        let (source, mut circle, mut rectangle) = (self.source, None, None);
        if let Some(Circle { centre, radius }) = region.circle {
            source.check_each(&format!("{key}.circle.centre"), Some(centre), COORDINATE)?;
            source.check(&format!("{key}.circle.radius"), radius, LENGTH)?;
            let centre = site.place(centre);
            circle = Some(Shape::Circle { centre, radius });
        }
        if let Some([west, south, east, north]) = region.rectangle {
            let key = format!("{key}.rectangle");
            source.check_each(&key, region.rectangle, COORDINATE)?;
            if west >= east || south >= north {
                let cause = "the rectangle is empty: its order is [west, south, east, north]";
                return Err(source.error(&key, cause));
            }
            let [lower, upper] =
                [[west, south], [east, north]].map(|it| site.place_with(it, west.midpoint(east)));
            rectangle = Some(Shape::Rectangle { lower, upper });
        }
        let mut cells = None;
        if let Some(shape) = &region.shape {
            let nodata = self.nodata(problem)?;
            let (_, each) = &*self.polygons(&format!("{key}.shape"), shape, site, &nodata)?;
            cells = Some(Shape::Cells(union(each)));
        }
        source.exactly_one(
            key,
            [
                ("circle", circle),
                ("rectangle", rectangle),
                ("shape", cells),
            ],
        )
    }

    pub(super) fn inflow(
        &mut self,
        site: &Site,
        problem: &Problem,
        key: &str,
        stated: &description::Inflow,
        discharge: Series,
    ) -> Result<Inflow> {
        let source = self.source;
        source.check(&format!("{key}.radius"), stated.radius, RADIUS)?;
        let (lines, others): (&[_], &[_]) = (&[Kind::Line], &[Kind::Polygon, Kind::Point]);
        let forms = [
            ("at", given(stated.at).map(|_| None)),
            (
                "line",
                stated.line.as_ref().map(|it| Some(("line", it, lines))),
            ),
            (
                "shape",
                stated.shape.as_ref().map(|it| Some(("shape", it, others))),
            ),
        ];
        let Some((name, geometry, kinds)) = source.exactly_one(key, forms)? else {
            return Ok(Inflow {
                at: self.on_ground(site, problem, &format!("{key}.at"), "the inflow", stated.at)?,
                radius: stated.radius.unwrap_or(0.0),
                cells: CellSet::default(),
                discharge,
            });
        };
        if stated.radius.is_some() {
            return Err(source.error(key, format!("`radius` is for `at`, and not for a `{name}`")));
        }
        let features = self.features(&format!("{key}.{name}"), geometry, kinds, site)?;
        let mut each = self.wettable(site, problem, &features)?;
        for (cells, feature) in each.iter_mut().zip(features.all()) {
            if let [point] = Vec::from_iter(feature.points())[..]
                && let Some([i, j]) = self.cell_for(problem, site.place(point))?
            {
                *cells = CellSet::from_iter([(j, i..i + 1)]);
            } else if name == "line" {
                let pieces = feature
                    .parts
                    .iter()
                    .flat_map(|it| it.points.array_windows());
                let pieces = pieces.map(|ends: &[_; 2]| ends.map(|point| site.place(point)));
                *cells = self.beside_line(problem, cells, &Vec::from_iter(pieces))?;
            } else {
                let own = cells.without(&self.strays(problem, cells)?);
                *cells = if own.is_empty() { cells.clone() } else { own };
            }
        }
        let cells = union(&each);
        let (row, columns) = &cells.runs()[0];
        let first = [columns.start, *row];
        Ok(Inflow {
            at: [0, 1].map(|axis| (f64::from(first[axis]) + 0.5) * problem.cell_size[axis]),
            radius: 0.0,
            cells,
            discharge,
        })
    }

    /// The cells with data of each feature, which must have some. A polygon that is too small to hold
    /// a centre gets the cells that its outline crosses.
    fn wettable(&mut self, site: &Site, problem: &Problem, all: &Features) -> Result<Vec<CellSet>> {
        let nodata = self.nodata(problem)?;
        let cells = all.all().iter().map(|feature| {
            let mut cells = footprint(site, feature);
            if cells.is_empty() {
                let mut outline = feature.clone();
                outline.parts.iter_mut().for_each(|it| it.kind = Kind::Line);
                cells = footprint(site, &outline);
            }
            let fault = match cells.without(&nodata) {
                cells if !cells.is_empty() => return Ok(cells),
                _ if cells.is_empty() => {
                    format!("lies outside the grid, which has {}", extent(&site.frame))
                }
                _ => "lies where the bed has no data, or is solid".to_owned(),
            };
            Err(self.feature_fault(all, feature, &fault))
        });
        cells.collect()
    }

    pub(super) fn gauges(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, mut columns) = (self.source, Columns::new("gauge", MAX_GAUGES));
        for (key, gauge) in source.items("gauge", &self.description.gauge, MAX_GAUGES)? {
            let forms = [
                ("at", given(gauge.at).map(|_| None)),
                ("shape", gauge.shape.as_ref().map(Some)),
            ];
            let Some(shape) = source.exactly_one(&key, forms)? else {
                let name = self.one_name(&key, gauge.naming(), &mut columns)?;
                let what = format!("gauge \"{name}\"");
                let at = self.on_ground(site, problem, &format!("{key}.at"), &what, gauge.at)?;
                problem.gauges.push(Gauge { name, at });
                continue;
            };
            let features = self.features(&format!("{key}.shape"), shape, &[Kind::Point], site)?;
            let names = self.many_names(&key, gauge.naming(), &features, &mut columns)?;
            self.wettable(site, problem, &features)?;
            for (feature, name) in features.all().iter().zip(names) {
                let [point] = Vec::from_iter(feature.points())[..] else {
                    let fault = "has several points, and a gauge has one";
                    return Err(self.feature_fault(&features, feature, fault));
                };
                let at = self.on_grid(site, &features.key, &features.label(feature), point)?;
                problem.gauges.push(Gauge { name, at });
            }
        }
        Ok(())
    }

    pub(super) fn sections(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, mut columns) = (self.source, Columns::new("section", MAX_SECTIONS));
        for (key, section) in source.items("section", &self.description.section, MAX_SECTIONS)? {
            let line = || ("line", section.line.as_ref().map(Some));
            source.exactly_one(&key, [("from", given(section.from).map(|_| None)), line()])?;
            source.exactly_one(&key, [("to", given(section.to).map(|_| None)), line()])?;
            let Some(line) = &section.line else {
                let name = self.one_name(&key, section.naming(), &mut columns)?;
                let what = format!("the end of section \"{name}\"");
                let from = self.on_grid(site, &format!("{key}.from"), &what, section.from)?;
                let to = self.on_grid(site, &format!("{key}.to"), &what, section.to)?;
                if from == to {
                    return Err(source.error(&key, format!("section \"{name}\" has no length")));
                }
                let via = Vec::new();
                problem.sections.push(Section {
                    name,
                    from,
                    via,
                    to,
                });
                continue;
            };
            let features = self.features(&format!("{key}.line"), line, &[Kind::Line], site)?;
            let names = self.many_names(&key, section.naming(), &features, &mut columns)?;
            self.wettable(site, problem, &features)?;
            for (feature, name) in features.all().iter().zip(names) {
                if !(feature.parts.array_windows())
                    .all(|[a, b]| a.points.last() == b.points.first())
                {
                    let fault =
                        "has parts that do not join end to start, and a section is one line";
                    return Err(self.feature_fault(&features, feature, fault));
                }
                let place = |point| site.place_inside(point).unwrap_or(site.place(point));
                let places = Vec::from_iter(feature.points().map(place));
                problem.sections.push(Section {
                    name,
                    from: places[0],
                    via: places[1..places.len() - 1].to_vec(),
                    to: places[places.len() - 1],
                });
            }
        }
        Ok(())
    }

    fn one_name(&self, key: &str, name: Name, columns: &mut Columns) -> Result<String> {
        let key = format!("{key}.name");
        let Name::Text(name) = name else {
            return Err(self
                .source
                .fault(&key, "must be a text, since only features have attributes"));
        };
        self.add_column(&key, &name, columns)?;
        Ok(name)
    }

    fn many_names(
        &self,
        key: &str,
        name: Name,
        features: &Features,
        columns: &mut Columns,
    ) -> Result<Vec<String>> {
        let key = format!("{key}.name");
        let names = self.feature_names(&key, &name, features)?;
        for (name, feature) in names.iter().zip(features.all()) {
            let mut outcome = self.add_column(&key, name, columns);
            if let Err(Error::Input { cause, .. }) = &mut outcome {
                *cause += &format!(", for {}", features.label(feature));
            }
            outcome?;
        }
        Ok(names)
    }

    fn add_column(&self, key: &str, name: &str, columns: &mut Columns) -> Result<()> {
        let Columns { table, seen, limit } = columns;
        if seen.len() == *limit {
            return Err(self
                .source
                .error(key, format!("there may be at most {limit} {table}s")));
        }
        self.check_name(table, key, name, !seen.insert(name.to_owned()))
    }

    /// Refuses a name that cannot head a column of the table's file.
    pub(super) fn check_name(
        &self,
        table: &str,
        key: &str,
        name: &str,
        is_taken: bool,
    ) -> Result<()> {
        let is_too_long = name.chars().count() > MAX_NAME;
        if name.trim().is_empty() || is_too_long || name.contains(char::is_control) {
            let (form, start) = ("must be one line of text", format!("{name:.60}"));
            let fault = format!("{form}, of 1 to {MAX_NAME} characters, not the text {start:?}");
            return Err(self.source.fault(key, &fault));
        }
        if is_taken || name == "time" || (name == "date" && self.description.start.is_some()) {
            let cause = format!("{table}s.csv would have two columns called \"{name}\"");
            return Err(self.source.error(key, cause));
        }
        Ok(())
    }

    /// The solver's place for a point that must be on the grid. `what` names it in a message.
    fn on_grid(&self, site: &Site, key: &str, what: &str, point: [f64; 2]) -> Result<[f64; 2]> {
        self.source.check_each(key, Some(point), COORDINATE)?;
        site.place_inside(point).ok_or_else(|| {
            let hint = match site.place_inside([point[1], point[0]]) {
                Some(_) => "; are x and y the wrong way round?",
                None => "",
            };
            let extent = extent(&site.frame);
            let cause =
                format!("{what} at {point:?} lies outside the grid, which has {extent}{hint}");
            self.source.error(key, cause)
        })
    }

    /// As `on_grid`, for a point that must also have a bed.
    pub(super) fn on_ground(
        &self,
        site: &Site,
        problem: &Problem,
        key: &str,
        what: &str,
        point: [f64; 2],
    ) -> Result<[f64; 2]> {
        let place = self.on_grid(site, key, what, point)?;
        let cell = problem.cell_at(place).unwrap_or_default();
        let refuse = |fault: &str| {
            Err(self
                .source
                .error(key, format!("{what} at {point:?} {fault}")))
        };
        let name = match &self.description.terrain.bed {
            _ if problem.solid.contains(cell) => return refuse("lies in a solid cell"),
            _ if self.outside.contains(cell) => return refuse("lies outside the outline"),
            Some(Spatial::File(name)) => name,
            None | Some(Spatial::Number(_) | Spatial::Generated(_)) => return Ok(place),
            _ => "the bed",
        };
        let beds = (problem.bed).values_at(problem.cells[0], &[cell])?;
        if beds.iter().any(|bed| bed.is_nan()) {
            return refuse(&format!("lies where {name} has no data"));
        }
        Ok(place)
    }
}
