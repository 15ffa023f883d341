//! A raster's values on a grid in another coordinate system.

use rayon::prelude::*;

use super::crests::{Relief, links};
use super::crs::{Datums, Kind, Transform};
use super::units::Doubt;
use super::{Crs, Dataset, Frame, Raster};

/// In the raster's cells. Points are interpolated along a line where that is so near to the truth.
const TOLERANCE: f64 = 0.01;
/// An extent is moved as this many steps along each side, since its sides may bend.
const STEPS: usize = 32;
/// A cell that is no wider than this many of the raster's is interpolated, and not averaged.
const FINE: f64 = 1.5;
/// Along each side of a cell.
const MOST_SAMPLES: f64 = 256.0;

type Point = [f64; 2];

#[derive(Clone)]
pub struct Reprojection {
    to_raster: Transform,
    to_terrain: Transform,
    /// The raster's.
    crs: Crs,
    /// A whole turn of longitude in the raster's x and in the terrain's, or 0 on a map.
    turns: [f64; 2],
}

impl Reprojection {
    /// None if a raster's coordinates are the terrain's. A notice says what is done or assumed.
    pub fn between(
        raster: &Dataset,
        terrain: &Dataset,
    ) -> Result<(Option<Self>, Option<String>), Doubt> {
        Self::between_systems(
            (&raster.name, &raster.crs, &raster.frame),
            (&terrain.name, &terrain.crs),
            "gdalwarp -t_srs CRS IN OUT.tif",
        )
    }

    /// As `between`, for any file with a name, a system and an extent. `command` would reproject it.
    pub(crate) fn between_systems(
        (name, ours, frame): (&str, &Crs, &Frame),
        (terrain, theirs): (&str, &Crs),
        command: &str,
    ) -> Result<(Option<Self>, Option<String>), Doubt> {
        if ours.is_defined_as(theirs) {
            return Ok((None, None));
        }
        let both = format!(
            "its coordinate system is {}, and that of {} is {}",
            ours.name(),
            terrain,
            theirs.name()
        );
        let notice = |text: &str| Some(format!("{name}: {both}; {text}"));
        let refuse = |why: &str, first: &str| {
            let cause = format!("{both}; {why}, so {first}reproject it with `{command}`");
            Err(Doubt::new(cause, [""; 0]))
        };
        let taken = Ok((None, notice("they are taken to be the same")));
        let Some((to_terrain, to_raster)) =
            ours.transform_to(theirs).zip(theirs.transform_to(ours))
        else {
            let is_angular = |crs: &Crs| crs.kind == Kind::Geographic;
            let units_differ = ours.unit.zip(theirs.unit).is_some_and(|(a, b)| a != b);
            let is_alike = !units_differ && is_angular(ours) == is_angular(theirs);
            let is_vague =
                |crs: &Crs| crs.kind == Kind::Local || is_angular(crs) && crs.wkt.is_none();
            if ours.is_none()
                || theirs.is_none()
                || is_alike && (is_vague(ours) || is_vague(theirs) || ours.is_named_as(theirs))
            {
                return taken;
            }
            return refuse(
                "the projection of one is not known",
                "give both the same `crs` if they are alike, or else ",
            );
        };
        let turns = [ours, theirs].map(|crs| match crs.kind {
            Kind::Geographic => 360.0 / crs.unit.unwrap_or(1.0),
            _ => 0.0,
        });
        let [x, y] = frame.middle();
        let x = nearest_longitude(x, 0.0, turns[0]);
        let [dx, dy] = frame.cell_size.map(|size| 0.25 * size);
        let [nx, ny] = frame.cells.map(|count| count as f64);
        let points = [
            [x, y],
            [nearest_longitude(x + dx * nx, 0.0, turns[0]), y + dy * ny],
        ];
        let is_same = points.iter().all(|point| to_terrain.keeps(*point));
        let text = match to_terrain.datums {
            Datums::Unrelated => {
                return refuse(
                    "the shift between their datums needs a grid or is not known",
                    "",
                );
            }
            Datums::Same if is_same => return Ok((None, None)),
            _ if is_same => return taken,
            Datums::Same => "it is reprojected",
            Datums::Shifted => {
                "it is reprojected, and its datum shifted with no grid, which may leave it metres off"
            }
            Datums::TakenAsSame => "it is reprojected, and their datums are taken to be the same",
        };
        let crs = ours.clone();
        Ok((
            Some(Self {
                to_raster,
                to_terrain,
                crs,
                turns,
            }),
            notice(text),
        ))
    }

    /// NaN where either system is not defined.
    pub(crate) fn in_terrain(&self, point: Point) -> Point {
        self.to_terrain.apply(point)
    }

    /// The inverse of that.
    pub fn in_raster(&self, point: Point) -> Point {
        self.to_raster.apply(point)
    }

    /// The edges of what a grid covers, in the raster's coordinates.
    pub fn window(&self, grid: &Frame) -> [f64; 4] {
        bounds(&self.to_raster, grid, self.turns[0])
    }

    /// The edges of what a raster covers, in the terrain's coordinates.
    pub fn extent(&self, raster: &Frame) -> [f64; 4] {
        bounds(&self.to_terrain, raster, self.turns[1])
    }

    /// The way that a short step from a point of the terrain goes on the ground, as shares along
    /// the raster's x and y.
    pub fn direction(&self, [x, y]: Point, [dx, dy]: Point) -> Point {
        let [from, to] = [[x, y], [x + dx, y + dy]].map(|point| self.to_raster.apply(point));
        let metres = self
            .crs
            .ground_axes(from)
            .map_or([1.0; 2], |(metres, _)| metres);
        let east = (nearest_longitude(to[0], from[0], self.turns[0]) - from[0]) * metres[0];
        let north = (to[1] - from[1]) * metres[1];
        [east, north].map(|part| part / east.hypot(north))
    }

    /// Where the south-west corners of a row of a grid lie, in the cells of `source`. The last is
    /// beyond the last column.
    pub(super) fn corners(&self, source: &Frame, grid: &Frame, row: usize) -> Vec<Point> {
        let y = grid.origin[1] + row as f64 * grid.cell_size[1];
        along(grid.cells[0] + 1, |column| {
            let x = grid.origin[0] + column as f64 * grid.cell_size[0];
            let [x, y] = self.to_raster.apply([x, y]);
            [
                source.place(0, nearest_longitude(x, source.middle()[0], self.turns[0])),
                source.place(1, y),
            ]
        })
    }

    /// Each cell is the mean of bilinear values at points about as close as the raster's cells, or
    /// NaN if fewer than half of those have data.
    pub(super) fn resampled(
        &self,
        raster: &Raster,
        grid: &Frame,
        relief: Option<Relief>,
    ) -> Vec<f32> {
        let source = &raster.frame;
        let turn = self.turns[0] / source.cell_size[0];
        let corners = |row: usize| self.corners(source, grid, row);
        let mut values = vec![f32::NAN; grid.len()];
        let rows = values.par_chunks_mut(grid.cells[0]).enumerate();
        let has_fine_cells = rows.map(|(row, out)| {
            let (south, north, mut has_fine_cells) = (corners(row), corners(row + 1), false);
            for (i, out) in out.iter_mut().enumerate() {
                let quad = [south[i], south[i + 1], north[i], north[i + 1]];
                let samples;
                (*out, samples) = mean(
                    raster,
                    quad.map(|[x, y]| [nearest_longitude(x, quad[0][0], turn), y]),
                    turn,
                );
                has_fine_cells |= samples <= 2 && !out.is_nan();
            }
            has_fine_cells
        });
        let is_fine = has_fine_cells.reduce(|| false, |a, b| a || b);
        if let Some(relief) = relief.filter(|_| is_fine) {
            self.keep_crests(raster, grid, relief, &mut values);
        }
        values
    }

    fn keep_crests(&self, raster: &Raster, grid: &Frame, relief: Relief, values: &mut [f32]) {
        let (source, [nx, ny]) = (&raster.frame, grid.cells.map(|count| count as i64));
        // Where the centres of a row lie in the grid, from two columns west of the first.
        let centres = |row: i64| {
            along(source.cells[0] + 4, |column| {
                let x = source.centre(0, column) - 2.0 * source.cell_size[0];
                let y = source.origin[1] + (row as f64 + 0.5) * source.cell_size[1];
                let [x, y] = self.to_terrain.apply([x, y]);
                [
                    grid.place(0, nearest_longitude(x, grid.middle()[0], self.turns[1])),
                    grid.place(1, y),
                ]
            })
        };
        // Where the two meet in a cell, the crest prevails.
        for is_crest in [false, true] {
            for row in -1..source.cells[1] as i64 {
                let centres = [centres(row), centres(row + 1)];
                for link in links(raster, row, relief)
                    .iter()
                    .filter(|it| it.is_crest == is_crest)
                {
                    let ends = link
                        .ends
                        .map(|[i, up]| centres[up as usize][(i + 2) as usize]);
                    // A link across the seam of a map would be drawn all the way round it.
                    let length = (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1]);
                    if length < 0.5 * (nx + ny) as f64 + 4.0 {
                        let cells =
                            ends.map(|end| end.map(|place| place.clamp(-1e9, 1e9).floor() as i64));
                        link.draw(cells, 0..=ny - 1, |[i, j], bound| {
                            if (0..nx).contains(&i) {
                                link.apply(bound, &mut values[(j * nx + i) as usize]);
                            }
                        });
                    }
                }
            }
        }
    }
}

/// The same longitude, within half a `turn` of another. On a map a turn is 0, and x stays as it is.
pub fn nearest_longitude(x: f64, other: f64, turn: f64) -> f64 {
    if turn == 0.0 {
        x
    } else {
        x + turn * ((other - x) / turn).round_ties_even()
    }
}

/// Infinite and the wrong way round if no point can be moved.
fn bounds(transform: &Transform, frame: &Frame, turn: f64) -> [f64; 4] {
    let ([west, south, east, north], middle) = (frame.edges(), transform.apply(frame.middle()));
    let mut bounds = [1.0, 1.0, -1.0, -1.0].map(|sign| sign * f64::INFINITY);
    for [i, j] in (0..=STEPS).flat_map(|j| (0..=STEPS).map(move |i| [i, j])) {
        let [u, v] = [i, j].map(|step| step as f64 / STEPS as f64);
        let [x, y] = transform.apply([west + u * (east - west), south + v * (north - south)]);
        let x = nearest_longitude(x, middle[0], turn);
        bounds = [
            bounds[0].min(x),
            bounds[1].min(y),
            bounds[2].max(x),
            bounds[3].max(y),
        ];
    }
    bounds
}

/// The points of a smooth line, of which few are computed.
fn along(count: usize, exact: impl Fn(usize) -> Point) -> Vec<Point> {
    let mut points = vec![exact(0); count];
    points[count - 1] = exact(count - 1);
    let mut spans = vec![[0, count - 1]];
    while let Some([first, last]) = spans.pop() {
        let (middle, from, to) = ((first + last) / 2, points[first], points[last]);
        if middle == first {
            continue;
        }
        let straight = |index: usize| {
            let share = (index - first) as f64 / (last - first) as f64;
            [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
        };
        points[middle] = exact(middle);
        let [x, y] = straight(middle);
        // A long line may bend both ways, and be straight at its middle.
        if (x - points[middle][0]).hypot(y - points[middle][1]) < TOLERANCE && last - first <= 64 {
            (first + 1..last).for_each(|index| points[index] = straight(index));
        } else {
            spans.extend([[first, middle], [middle, last]]);
        }
    }
    points
}

/// The value of a cell whose corners are given in the raster's cells, and how many points gave it.
fn mean(raster: &Raster, [a, b, c, d]: [Point; 4], turn: f64) -> (f32, usize) {
    let sides = [b, c].map(|end| (end[0] - a[0]).hypot(end[1] - a[1]));
    let cells = raster.frame.cells.map(|count| count as f64);
    let is_near = |axis: usize| {
        (a[axis] - 0.5 * cells[axis]).abs() <= 0.5 * cells[axis] + sides[0] + sides[1]
    };
    if !is_near(0) || !is_near(1) {
        return (f32::NAN, 0);
    }
    let counts = sides.map(|side| {
        if side <= FINE {
            1
        } else {
            side.min(MOST_SAMPLES).ceil() as usize
        }
    });
    let (mut sum, mut found) = (0.0, 0);
    for [i, j] in (0..counts[1]).flat_map(|j| (0..counts[0]).map(move |i| [i, j])) {
        let [u, v] =
            [(i, counts[0]), (j, counts[1])].map(|(k, count)| (k as f64 + 0.5) / count as f64);
        let mix = |from: f64, to: f64, share: f64| from + share * (to - from);
        let [x, y] = [0, 1].map(|k| mix(mix(a[k], b[k], u), mix(c[k], d[k], u), v));
        if let Some(value) = bilinear(raster, [nearest_longitude(x, 0.5 * cells[0], turn), y]) {
            (sum, found) = (sum + value, found + 1);
        }
    }
    let count = counts[0] * counts[1];
    (
        if 2 * found >= count {
            (sum / found as f64) as f32
        } else {
            f32::NAN
        },
        count,
    )
}

/// At a place in a raster's cells, unless the cell there has no data.
fn bilinear(raster: &Raster, place: Point) -> Option<f64> {
    let [nx, ny] = raster.frame.cells;
    let at = |x: f64, y: f64| {
        let is_inside = (0.0..nx as f64).contains(&x) && (0.0..ny as f64).contains(&y);
        let value = is_inside.then(|| raster.values[y as usize * nx + x as usize])?;
        (!value.is_nan()).then_some(f64::from(value))
    };
    at(place[0], place[1])?;
    let [x, y] = place.map(|it| it - 0.5);
    let (mut sum, mut covered) = (0.0, 0.0);
    for [i, j] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
        let (i, j) = (x.floor() + i, y.floor() + j);
        let weight = (1.0 - (x - i).abs()) * (1.0 - (y - j).abs());
        if let Some(value) = at(i, j) {
            (sum, covered) = (sum + weight * value, covered + weight);
        }
    }
    Some(sum / covered)
}
