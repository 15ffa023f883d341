//! What the tables of `shaders/water/tables.wgsl` hold at the start of a run.

use marsilea_device::Element;

use super::boundary::Boundaries;
use super::shared::{
    ALWAYS, BOUNDARY_FACES, GatherSlot, INNER_CELL_SLOT, NO_SITES, PROBE_SLOT, PROBES_PER_READING,
    RowGeometry, Site, TableRow, TileRecord, WEIR_FACES,
};
use super::sites::Sites;
use super::stacks::stacks;
use super::tiling::Tiles;
use super::weirs::Weirs;
use crate::grid::Layout;
use crate::water::problem::Problem;
use crate::water::runs::Run;

/// The `GridRecord` takes the place of one `TileRecord`, before those of the tiles.
pub(super) const FIRST_TILE: usize = 1;

const END_OF_LIST: Site = Site {
    row: i32::MIN,
    first_column: 0,
    end_column: 0,
    index: 0,
};

pub(super) struct Tables {
    pub rows: Vec<TableRow>,
    pub tiles: Vec<TileRecord>,
    /// The entries that a tile writes and the controller reads, each after the row of its cell.
    pub reported: Vec<(u32, GatherSlot)>,
    /// How many stacks each of the layout's ranges of rows has.
    pub stacks: Vec<u32>,
}

impl Tables {
    pub fn new(
        problem: &Problem,
        boundaries: &Boundaries,
        weirs: &Weirs,
        sites: &Sites,
        tiles: &Tiles,
        layout: &Layout,
    ) -> Self {
        let mut records = vec![TileRecord::zeroed(); tiles.count()];
        let mut lists = vec![END_OF_LIST];
        let sources = (sites.inflows.iter().enumerate())
            .flat_map(|(inflow, runs)| runs.iter().map(move |run| (inflow, run.clone())));
        for (tile, first) in add_lists(&mut lists, tiles, sources) {
            records[tile].first_source = first;
        }
        let probed = (sites.probes()).map(|(index, &([i, j], _))| (index, (j, i..i + 1)));
        for (tile, first) in add_lists(&mut lists, tiles, probed) {
            records[tile].first_probe = first;
        }
        for (cell, _) in &boundaries.coded_beds {
            (tiles.near(problem, *cell))
                .for_each(|tile| records[tile].special_faces = BOUNDARY_FACES);
        }
        (weirs.tiles(problem, tiles)).for_each(|tile| records[tile].special_faces |= WEIR_FACES);
        keep_active(&mut records, boundaries, tiles, layout);
        // Its parent may bring water to any face of a nest's edges.
        for face in problem
            .nesting
            .iter()
            .flat_map(|it| it.faces(problem.cells))
        {
            records[tiles.of(face.cell)].active_until = ALWAYS;
        }

        let probes = sites.readings.len() * PROBES_PER_READING as usize;
        let length = boundaries.conditions.len().max(lists.len()).max(probes);
        let stacked = if problem.scheme.is_flat() {
            0
        } else {
            tiles.count()
        };
        let geometry = geometry(problem);
        let length = length
            .max(stacked)
            .max(weirs.faces.len())
            .max(geometry.len());
        let mut rows = vec![TableRow::zeroed(); length];
        (rows.iter_mut().zip(geometry)).for_each(|(row, geometry)| row.geometry = geometry);
        let launches = layout.row_ranges().into_iter();
        let stacks = launches.map(|range| {
            let own = tiles.of_rows(&range.rows);
            match problem.scheme.is_flat() {
                true => own.len() as u32,
                false => set_stacks(&mut rows[own.clone()], &records[own], tiles),
            }
        });
        let stacks = stacks.collect();
        let faces = boundaries.conditions.iter().zip(&boundaries.far_fields);
        for (row, (&condition, &far_field)) in rows.iter_mut().zip(faces) {
            (row.condition, row.far_field) = (condition, far_field);
        }
        (rows.iter_mut().zip(&weirs.faces)).for_each(|(row, face)| row.weir = *face);
        (rows.iter_mut().zip(lists)).for_each(|(row, site)| row.site = site);
        (sites.probes()).for_each(|(index, &(_, probe))| rows[index].probe = probe);
        Self {
            rows,
            tiles: [vec![TileRecord::zeroed(); FIRST_TILE], records].concat(),
            reported: [reported(boundaries, sites), weirs.reported().collect()].concat(),
            stacks,
        }
    }
}

/// Empty unless the grid is on the sphere. The rows beyond the edges mirror those inside, so that the two
/// agree on the length of the faces between them.
fn geometry(problem: &Problem) -> Vec<RowGeometry> {
    let (Some(sphere), ny) = (&problem.sphere, problem.cells[1]) else {
        return Vec::new();
    };
    let of_row = |(row, way): (u32, f64)| RowGeometry {
        inverse_width: problem.cell_size_in(row).map(f64::recip),
        widening: way * sphere.widening(row),
        coriolis: sphere.coriolis(row),
        area: problem.relative_area(row),
    };
    let rows = [(0, -1.0)].into_iter().chain((0..ny).map(|row| (row, 1.0)));
    rows.chain([(ny - 1, -1.0)]).map(of_row).collect()
}

/// Fills in the stacks of one launch, and gives their number.
fn set_stacks(rows: &mut [TableRow], records: &[TileRecord], tiles: &Tiles) -> u32 {
    let across = tiles.across as usize;
    let is_slow = |(tile, record): (usize, &TileRecord)| {
        let at_side = [0, across - 1].contains(&(tile % across));
        let at_end = tile < across || tile + across >= records.len();
        at_side || at_end || has_sites(record) || record.special_faces != 0
    };
    let is_slow: Vec<bool> = records.iter().enumerate().map(is_slow).collect();
    let stacks = stacks(&is_slow, across, tiles.tiling);
    (rows.iter_mut().zip(&stacks)).for_each(|(row, stack)| row.stack = *stack);
    stacks.len() as u32
}

fn has_sites(record: &TileRecord) -> bool {
    record.first_source != NO_SITES || record.first_probe != NO_SITES
}

/// Appends a list for each tile that some runs of cells cross. Each run comes after the index of its
/// inflow or probe. Returns those tiles, each with the position of its list.
fn add_lists(
    lists: &mut Vec<Site>,
    tiles: &Tiles,
    runs: impl Iterator<Item = (usize, Run)>,
) -> Vec<(usize, i32)> {
    let mut sites = Vec::new();
    for (index, (row, columns)) in runs {
        let site = Site {
            row: row as i32,
            first_column: columns.start as i32,
            end_column: columns.end as i32,
            index: index as i32,
        };
        let [first, last] = [columns.start, columns.end - 1].map(|at| tiles.of([at, row]));
        sites.extend((first..=last).map(|tile| (tile, site)));
    }
    sites.sort_by_key(|&(tile, site)| (tile, site.row, site.first_column, site.end_column));
    let add = |same_tile: &[(usize, Site)]| {
        let first = lists.len() as i32;
        lists.extend(same_tile.iter().map(|&(_, site)| site).chain([END_OF_LIST]));
        (same_tile[0].0, first)
    };
    sites.chunk_by(|a, b| a.0 == b.0).map(add).collect()
}

/// A dry tile must still run if it has sites or a driven boundary. So must one beside another
/// rank's slab, since that rank cannot activate it.
fn keep_active(
    records: &mut [TileRecord],
    boundaries: &Boundaries,
    tiles: &Tiles,
    layout: &Layout,
) {
    for record in records.iter_mut() {
        if has_sites(record) {
            record.active_until = ALWAYS;
        }
    }
    let edges = (layout.row_ranges().into_iter()).filter(|range| range.is_edge);
    let across = |row| (0..tiles.across).map(move |tile| [tile * tiles.size[0], row]);
    let beside_ranks = edges.flat_map(|edge| edge.rows).flat_map(across);
    let driven = boundaries.driven.iter().flat_map(|each| &each.cells);
    for cell in beside_ranks.chain(driven.copied()) {
        records[tiles.of(cell)].active_until = ALWAYS;
    }
}

fn reported(boundaries: &Boundaries, sites: &Sites) -> Vec<(u32, GatherSlot)> {
    let slot = |table, index| GatherSlot { table, index };
    let faces = (boundaries.driven.iter()).flat_map(|each| each.faces.iter().zip(&each.cells));
    let inner_cells = faces.map(|(face, [_, row])| (*row, slot(INNER_CELL_SLOT, face.number)));
    let probes = (sites.probes()).map(|(at, ([_, row], _))| (*row, slot(PROBE_SLOT, at as i32)));
    let probes = probes.chain(sites.gauge_cells.reported());
    inner_cells.chain(probes).collect()
}
