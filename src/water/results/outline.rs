//! The flood's outline: a polygon along the faces of each connected patch of flooded cells.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use marsilea_io::atomic::{Output, cannot_write};
use serde_json::json;

use crate::Result;
use crate::water::runs::{Run, patches, without};
use crate::water::scenario::Site;
use crate::water::sphere;

/// How the file starts, which tells ours from others.
pub(super) const OPENING: &str = r#"{"type":"FeatureCollection","generator":"marsilea","#;

/// A corner of the cells, by its row and then its column, so that corners sort from the south-west.
type Corner = [u32; 2];

/// Writes GeoJSON in the terrain's coordinates. The runs are in order, row by row from the west.
pub(super) fn write(path: &Path, flooded: &[Run], site: &Site) -> Result<()> {
    let mut file = Output::create(path)?;
    let written = write_features(BufWriter::new(&mut file), flooded, site);
    written.map_err(|source| cannot_write(path, source))?;
    file.commit()
}

fn write_features(mut out: impl Write, flooded: &[Run], site: &Site) -> io::Result<()> {
    let frame = &site.frame;
    // The standard has only degrees, but GDAL still reads the member that once named a system.
    let crs = json!({ "type": "name", "properties": { "name": site.crs.identifier() } });
    write!(out, r#"{OPENING}"crs":{crs},"features":["#)?;
    let place =
        |axis: usize, index: u32| frame.origin[axis] + f64::from(index) * frame.cell_size[axis];
    let cell_areas = sphere::cell_areas(frame, site.degrees.map(|_| &site.crs), site.metres);
    for (index, patch) in patches(flooded, |_, _| true).into_iter().enumerate() {
        let runs: Vec<Run> = patch.into_iter().map(|at| flooded[at].clone()).collect();
        let areas = runs
            .iter()
            .map(|(row, columns)| columns.len() as f64 * cell_areas[*row as usize]);
        let points = |ring: Vec<Corner>| {
            Vec::from_iter(
                (ring.into_iter()).map(|[row, column]| [place(0, column), place(1, row)]),
            )
        };
        let rings: Vec<_> = rings(&runs).into_iter().map(points).collect();
        let (comma, area) = (if index > 0 { "," } else { "" }, json!(areas.sum::<f64>()));
        write!(
            out,
            "{comma}\n{{\"type\":\"Feature\",\"properties\":{{\"area\":{area}}},"
        )?;
        write!(out, r#""geometry":{{"type":"Polygon","coordinates":"#)?;
        serde_json::to_writer(&mut out, &rings)?;
        write!(out, "}}}}")?;
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

/// The closed rings of one patch: the outer one, anticlockwise, and then its holes, clockwise.
fn rings(patch: &[Run]) -> Vec<Vec<Corner>> {
    let edges = edges(patch);
    let (mut is_taken, mut rings) = (vec![false; edges.len()], Vec::new());
    for first in 0..edges.len() {
        let (mut ring, mut at) = (vec![edges[first][0]], first);
        while !std::mem::replace(&mut is_taken[at], true) {
            let (end, [north, east]) = (edges[at][1], heading(edges[at]));
            let start = edges.partition_point(|[from, _]| *from < end);
            // Where the patch meets itself at a corner, two edges go on. Turning right keeps to the
            // same dry land, so that no ring touches itself, which a valid polygon's may not.
            let is_right = |edge: &[Corner; 2]| edge[0] == end && heading(*edge) == [-east, north];
            at = start + usize::from(edges.get(start + 1).is_some_and(is_right));
            if heading(edges[at]) != [north, east] {
                ring.push(end);
            }
        }
        rings.extend((ring.len() > 1).then_some(ring));
    }
    rings
}

/// The stretches of a patch's border, each with the patch on its left, in order of their starts.
fn edges(patch: &[Run]) -> Vec<[Corner; 2]> {
    let columns = |runs: &[Run]| Vec::from_iter(runs.iter().map(|(_, columns)| columns.clone()));
    // A patch has runs in every row from its first to its last.
    let rows = patch.chunk_by(|a, b| a.0 == b.0).map(columns);
    let (mut edges, mut below) = (Vec::new(), Vec::<Range<u32>>::new());
    for (above, row) in rows.chain([Vec::new()]).zip(patch[0].0..) {
        for Range { start, end } in without(&above, &below) {
            edges.push([[row, start], [row, end]]);
        }
        for Range { start, end } in without(&below, &above) {
            edges.push([[row, end], [row, start]]);
        }
        for &Range { start, end } in &above {
            edges.extend([
                [[row + 1, start], [row, start]],
                [[row, end], [row + 1, end]],
            ]);
        }
        below = above;
    }
    edges.sort_unstable();
    edges
}

/// Northwards and eastwards, as -1, 0 or 1.
fn heading([from, to]: [Corner; 2]) -> [i32; 2] {
    [0, 1].map(|axis| to[axis].cmp(&from[axis]) as i32)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::water::runs::runs_where;

    fn runs_of(rows: &[Vec<bool>]) -> Vec<Run> {
        let of_row = |(cells, row): (&Vec<bool>, u32)| {
            let runs = runs_where(cells, |is_wet| *is_wet).into_iter();
            runs.map(move |columns| (row, columns))
        };
        rows.iter().zip(0..).flat_map(of_row).collect()
    }

    /// Positive if it runs anticlockwise.
    fn area(ring: &[Corner]) -> i64 {
        let strip = |pair: &[Corner]| {
            i64::from(pair[0][1]) * (i64::from(pair[1][0]) - i64::from(pair[0][0]))
        };
        ring.windows(2).map(strip).sum()
    }

    #[test]
    fn a_hole_that_touches_the_outside_at_a_corner_is_a_ring_of_its_own() {
        let rows = ["###", "#.#", "##."].map(|row| row.chars().map(|it| it == '#').collect());
        let outer = vec![[0, 0], [0, 3], [2, 3], [2, 2], [3, 2], [3, 0], [0, 0]];
        let hole = vec![[1, 1], [2, 1], [2, 2], [1, 2], [1, 1]];
        assert_eq!(rings(&runs_of(&rows)), [outer, hole]);
    }

    #[test]
    fn the_rings_of_any_patch_are_closed_and_simple_and_enclose_its_cells() {
        let (mut random, mut holes) = (fastrand::Rng::with_seed(1), 0);
        for wet in [30, 55, 70, 90] {
            let row = |_| (0..40).map(|_| random.u8(..100) < wet).collect();
            let flooded = runs_of(&(0..30).map(row).collect::<Vec<_>>());
            for patch in patches(&flooded, |_, _| true) {
                let runs: Vec<Run> = patch.into_iter().map(|at| flooded[at].clone()).collect();
                let rings = rings(&runs);
                for (index, ring) in rings.iter().enumerate() {
                    assert_eq!(ring.first(), ring.last());
                    assert_eq!(HashSet::<&Corner>::from_iter(ring).len(), ring.len() - 1);
                    assert_eq!(area(ring) > 0, index == 0);
                }
                let cells: i64 = runs.iter().map(|(_, columns)| columns.len() as i64).sum();
                assert_eq!(rings.iter().map(|ring| area(ring)).sum::<i64>(), cells);
                holes += rings.len() - 1;
            }
        }
        assert!(holes > 100, "{holes}");
    }
}
