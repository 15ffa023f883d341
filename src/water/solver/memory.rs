//! What a run keeps on the device.
//!
//! A run goes on from its current state, the maxima, the tables and the progress here, and from the
//! host's `Log`. The other state differs from the current one only in active tiles, and nothing
//! else changes but by an edit.

use std::ops::Range;
use std::sync::Arc;

use marsilea_device::{Buffer, Device, Element, Precision, Real, Storage};

use super::boundary::{Boundaries, Outfalls};
use super::breaches::{BreachTables, Breaches};
use super::cell_records::CellRecords;
use super::conduits::{ConduitTables, Conduits};
use super::encoding::{Depths, Encoding, Sample};
use super::forcing::{Sources, fed_series};
use super::gauge_cells::GaugeCells;
use super::ground::{Ground, Planes, widened};
use super::nests::Rim;
use super::outline::Outline;
use super::rain_feed::{RainFeed, Ring};
use super::rupture::MovingGround;
use super::shared::{
    DrivenFace, Forcing, GatherSlot, Model, Progress, Segment, TableRow, TileRecord,
};
use super::sites::Sites;
use super::tables::Tables;
use super::tiling::{HALO, Tiles};
use super::weather::Atmosphere;
use super::weirs::Weirs;
use crate::Result;
use crate::grid::{Extent, Field, Layout, RECORDS, balanced_partition, parallel_map};
use crate::water::nest::MAY_NEST;
use crate::water::problem::{Inflow, Problem};
use crate::water::{Options, Tiling};

pub(super) type Quad = [Real; 4];

pub(super) struct Memory {
    /// Of one value a cell.
    pub layout: Arc<Layout>,
    pub tiles: Tiles,
    pub model: Model,
    /// A launch reads one and writes the other.
    pub states: [Field<Real>; 2],
    pub ground: Arc<Ground>,
    /// It holds all the `cell_records`.
    pub maxima: Option<Field<Quad>>,
    pub cell_records: CellRecords,
    pub rain_feed: Option<RainFeed>,
    pub moving_ground: Option<MovingGround>,
    pub atmosphere: Option<Atmosphere>,
    pub gauge_cells: GaugeCells,
    /// Bound in place of a field that the run does not have.
    pub nothing: Buffer<Quad>,
    pub tables: Buffer<TableRow>,
    pub tile_records: Buffer<TileRecord>,
    pub boundary_faces: usize,
    pub weirs: Weirs,
    pub breaches: Option<Breaches>,
    /// As in `Tables`.
    pub reported: Vec<(u32, GatherSlot)>,
    /// Likewise.
    pub stacks: Vec<u32>,
    pub sources: Sources,
    pub conduits: Option<Conduits>,
    pub forcings: Buffer<Forcing>,
    pub is_forced: bool,
    pub has_driven_faces: bool,
    pub segments: Buffer<Segment>,
    pub driven_faces: Buffer<DrivenFace>,
    /// These three are as in `Boundaries`.
    pub far_field_speed_over_width: f64,
    pub outfalls: Outfalls,
    pub leaks: bool,
    pub progress: Buffer<Progress>,
    pub records: Buffer<Progress>,
    pub readings: Buffer<Real>,
    /// If this grid is a nest, and those of the nests that it feeds.
    pub rim: Option<Arc<Rim>>,
    pub nest_rims: Vec<Arc<Rim>>,
    pub bytes: u64,
}

fn extent(problem: &Problem, options: &Options) -> Extent {
    let records = CellRecords::of(problem, options).planes().max(1);
    let widest = Planes::of(problem).count.max(4 * records);
    Extent {
        cells: problem.cells,
        staggered: false,
        halo: HALO,
        element_bytes: widest * Real::size(options.precision),
    }
}

fn cell_bytes(problem: &Problem, options: &Options, depths: Depths) -> u64 {
    let records = CellRecords::of(problem, options).planes();
    let values = 2 * depths.planes() + Planes::of(problem).count + 4 * records;
    (values * Real::size(options.precision)) as u64
}

/// The bytes of the fields, if the grid is one slab.
pub(super) fn field_bytes(problem: &Problem, options: &Options, depths: Depths) -> u64 {
    extent(problem, options).elements() * cell_bytes(problem, options, depths)
        + Ring::of(problem).bytes(options.precision)
        + Atmosphere::bytes(problem, options.precision)
        + MovingGround::bytes(problem, options.precision)
}

/// Divides the grid into slabs, and refuses one that does not fit.
fn slab_layout(
    device: &Device,
    problem: &Problem,
    options: &Options,
    depths: Depths,
) -> Result<Layout> {
    // Kernels count single values with an i32, and a cell may have four in one buffer.
    let mut info = device.info().clone();
    let countable = i32::MAX as u64 * Real::size(options.precision) as u64;
    info.limits.binding_bytes = info.limits.binding_bytes.min(countable);
    let ring = Ring::of(problem).bytes(options.precision);
    info.limits.binding_bytes = info.limits.binding_bytes.saturating_sub(ring);
    let too_thin = problem.is_periodic(1) && problem.cells[1] < 2 * HALO;
    let slabs = options
        .slabs
        .map(|slabs| if too_thin { slabs.min(1) } else { slabs });
    let shares = shares(problem, if too_thin { 1 } else { info.ranks })?;
    let mut layout = Layout::with_partition(extent(problem, options), &info, slabs, shares)?;
    if problem.is_periodic(1) {
        layout.wrap_around(HALO);
    }
    device.require_memory(layout.elements() * cell_bytes(problem, options, depths))?;
    Ok(layout)
}

/// The rows of each rank, such that all have about as many cells with data.
fn shares(problem: &Problem, ranks: usize) -> Result<Vec<Range<u32>>> {
    let is_plain = ranks == 1 || problem.bed.constant().is_some();
    let with_data = |row| {
        let beds = problem.bed.row(problem.cells[0], row);
        Ok(beds.iter().filter(|bed| !bed.is_nan()).count() as u64)
    };
    let weights = match is_plain {
        true => vec![1; problem.cells[1] as usize],
        false => parallel_map(0..problem.cells[1], with_data)?,
    };
    Ok(balanced_partition(&weights, ranks))
}

/// A buffer of depths and discharges for each slab.
pub(super) fn new_state(
    device: &Device,
    layout: &Layout,
    encoding: &Encoding,
) -> Result<Field<Real>> {
    let layout = Arc::new(widened(layout, encoding.depths.planes()));
    Field::new(device, "state", &layout, encoding.precision)
}

/// Whether water can leave a cell other than through its faces.
pub(super) fn has_sinks(problem: &Problem) -> bool {
    let is_pump = |inflow: &Inflow| inflow.discharge.points.iter().any(|[_, flow]| *flow < 0.0);
    problem.inflows.iter().any(is_pump) || infiltrates(problem) || problem.losses.takes_rain()
}

pub(super) fn infiltrates(problem: &Problem) -> bool {
    (problem.infiltration.constant()).is_none_or(|rate| rate > 0.0) || problem.losses.has_soil()
}

impl Memory {
    /// The fields are left as zeros. A grid that does not fit is refused before any map is read.
    pub fn new(device: &Device, problem: &Problem, options: &Options) -> Result<(Self, Sites)> {
        // First without halos, since an absurd grid has too many slabs to list.
        device.require_memory(field_bytes(problem, options, Depths::Plain))?;
        let sample = Sample::of(problem);
        let depths = sample.depths(problem, options);
        let precision = options.precision;
        let layout = Arc::new(slab_layout(device, problem, options, depths)?);
        let tuned = (problem.scheme.tuning()).tile(device.info(), precision, problem.cells);
        let tiling = (options.tiling)
            .or(tuned.map(|[lanes, rows]| Tiling::unstacked(lanes, rows)))
            .unwrap_or_else(|| Tiling::choose(device.info(), problem));
        let tiles = Tiles::new(tiling, problem, &layout);

        let mut sites = Sites::new(problem, depths)?;
        let outline = Outline::scan(problem)?;
        let encoding = Encoding::new(problem, options, &sample, &outline);
        let mut boundaries = Boundaries::new(problem, &outline, &encoding)?;
        let weirs = Weirs::new(problem, &layout, encoding.datum, &mut sites);
        let breaches = BreachTables::new(problem, &weirs, &encoding, &mut sites);
        let driven = &boundaries.driven;
        let conduits = ConduitTables::new(problem, &sites, &encoding, &tiles)?;
        let inflow_areas = sites.inflows.iter().map(|runs| problem.area_of(runs));
        let fed_areas = Vec::from_iter(inflow_areas.chain(conduits.pump_areas.iter().copied()));
        let sources = Sources::new(problem, encoding.datum, &fed_areas, driven);
        let forcings = sources.forcings(problem);
        let model = model(problem, &boundaries, &tiles);
        let mut tables = Tables::new(problem, &boundaries, &weirs, &sites, &tiles, &layout);
        let (beds, marks) = (std::mem::take(&mut boundaries.coded_beds), weirs.marks());
        let ground = Ground::new(device, problem, encoding, beds, marks, &layout)?;
        let cell_records = CellRecords::of(problem, options);
        let mut allocator = Allocator {
            device,
            precision,
            bytes: Ring::of(problem).bytes(precision) * layout.slabs.len() as u64,
        };
        let faces = boundaries.conditions.len();
        let nesting = problem.nesting.as_ref().filter(|_| MAY_NEST);
        let rim = nesting.map(|it| Rim::new(device, problem, it, &encoding).map(Arc::new));
        let mut memory = Self {
            conduits: Conduits::new(problem, &conduits, &mut tables, faces, &mut allocator)?,
            rim: rim.transpose()?,
            nest_rims: Vec::new(),
            states: [
                new_state(device, &layout, &encoding)?,
                new_state(device, &layout, &encoding)?,
            ],
            ground: Arc::new(ground),
            maxima: cell_records.allocate(device, &layout, precision)?,
            cell_records,
            rain_feed: RainFeed::start(problem, &forcings)?,
            nothing: allocator.zeros("nothing", 1)?,
            tables: allocator.holding("tables", &tables.rows)?,
            tile_records: allocator.holding("tiles", &tables.tiles)?,
            boundary_faces: boundaries.conditions.len(),
            weirs,
            breaches: breaches.on(device, precision)?,
            reported: tables.reported,
            stacks: tables.stacks,
            moving_ground: None,
            atmosphere: Atmosphere::new(problem, &boundaries, &mut allocator)?,
            gauge_cells: sites.gauge_cells.clone(),
            forcings: allocator.holding("forcings", &forcings.forcings)?,
            is_forced: forcings.any,
            has_driven_faces: !forcings.faces.is_empty(),
            segments: allocator.holding("segments", &forcings.segments)?,
            driven_faces: allocator.holding("driven faces", &forcings.faces)?,
            far_field_speed_over_width: boundaries.far_field_speed_over_width,
            outfalls: boundaries.outfalls,
            leaks: boundaries.leaks,
            progress: allocator.zeros("progress", 1)?,
            records: allocator.zeros("records", RECORDS)?,
            readings: allocator.zeros("readings", RECORDS * sites.readings.len())?,
            bytes: layout.elements() * cell_bytes(problem, options, depths),
            sources,
            layout,
            tiles,
            model,
        };
        memory.moving_ground = MovingGround::new(problem, &memory, &conduits, &mut allocator)?;
        memory.bytes += allocator.bytes;
        Ok((memory, sites))
    }

    /// Puts the `sources` on the device again. True if a launch must be recorded anew, because a
    /// buffer has grown, or because the controller now has forcings to follow.
    pub fn renew_forcings(&mut self, device: &Device, problem: &Problem) -> Result<bool> {
        let mut forcings = self.sources.forcings(problem);
        (self.rain_feed.iter()).for_each(|feed| feed.go_on_with(&mut forcings));
        let (had, precision) = (self.segments.len(), self.ground.encoding.precision);
        if forcings.segments.len() > had {
            let length = 2 * forcings.segments.len();
            self.segments = device.buffer("segments", length, precision)?;
            self.bytes += ((length - had) * Segment::size(precision)) as u64;
        }
        self.segments.write(0, &forcings.segments)?;
        self.forcings.write(0, &forcings.forcings)?;
        // It stays on, since it is what sets the rain back to zero.
        let is_newly_forced = forcings.any && !self.is_forced;
        self.is_forced |= forcings.any;
        Ok(is_newly_forced || self.segments.len() > had)
    }

    /// The buffers that are not fields, by their names in WGSL.
    pub fn bindings(&self) -> [(&'static str, &Storage); 8] {
        [
            ("progress", self.progress.storage()),
            ("tables", self.tables.storage()),
            ("tiles", self.tile_records.storage()),
            ("records", self.records.storage()),
            ("readings", self.readings.storage()),
            ("forcings", self.forcings.storage()),
            ("segments", self.segments.storage()),
            ("driven_faces", self.driven_faces.storage()),
        ]
    }

    /// A slab's ground and maxima.
    pub fn field_bindings(&self, slab: usize) -> [(&'static str, &Storage); 2] {
        let nothing = self.nothing.storage();
        let ground = (self.ground.field.as_ref()).map_or(nothing, |field| field.slab(slab));
        let maxima = (self.maxima.as_ref()).map_or(nothing, |field| field.slab(slab));
        [("ground", ground), ("maxima", maxima)]
    }
}

/// Makes the buffers that are not fields, and counts their bytes.
pub(super) struct Allocator<'a> {
    device: &'a Device,
    precision: Precision,
    bytes: u64,
}

impl Allocator<'_> {
    /// An empty buffer cannot be bound, so it has one element at least.
    pub fn zeros<T: Element>(&mut self, label: &str, length: usize) -> Result<Buffer<T>> {
        let length = length.max(1);
        self.bytes += (length * T::size(self.precision)) as u64;
        self.device.buffer(label, length, self.precision)
    }

    pub fn holding<T: Element>(&mut self, label: &str, values: &[T::Value]) -> Result<Buffer<T>> {
        let buffer = self.zeros(label, values.len())?;
        buffer.write(0, values)?;
        Ok(buffer)
    }
}

fn model(problem: &Problem, boundaries: &Boundaries, tiles: &Tiles) -> Model {
    Model {
        inverse_width: problem.finest_cell_size().map(f64::recip),
        cells: problem.cells.map(|cells| cells as i32),
        periodic: [0, 1].map(|axis| problem.is_periodic(axis).into()),
        gravity: problem.gravity,
        inverse_gravity: problem.gravity.recip(),
        root_gravity: problem.gravity.sqrt(),
        tiles: tiles.count() as i32,
        has_budget: (boundaries.leaks || has_sinks(problem) || !problem.inflows.is_empty()).into(),
        inflows: fed_series(problem).count() as i32,
    }
}

#[test]
fn ranks_get_as_many_cells_with_data_however_many_rows_that_takes() {
    let mut problem = Problem::new([10, 60], [1.0; 2]);
    assert_eq!(shares(&problem, 3).unwrap(), [0..20, 20..40, 40..60]);
    problem.bed = problem.map(|x, y| if y < 40.0 && x > 1.0 { f64::NAN } else { 0.0 });
    assert_eq!(shares(&problem, 3).unwrap(), [0..44, 44..52, 52..60]);
}
