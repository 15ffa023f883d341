//! Faults that slip during the run. Kernels of their own move the bed and all that stands on it, and leave
//! the steps once the last fault has stopped.
//!
//! Where the ground is follows from the time alone, so a checkpoint holds nothing of that.

use marsilea_device::{Buffer, Device, Element, Precision, Real, Storage};
use marsilea_kernels::BUILT_IN;

use super::Solver;
use super::conduits::ConduitTables;
use super::memory::{Allocator, Memory};
use super::shared::{
    self, BLOCK_NODES, GROUPS_ACROSS, MovedHeight, ROWS_OF_BED, RuptureLaunch, TableRow,
    UpliftBlock,
};
use super::step::AroundSweep;
use crate::Result;
use crate::water::earthquake::Rupture;
use crate::water::problem::Problem;
use crate::water::weirs::Face;

/// As in `shaders/water/rupture/blocks.wgsl`.
const LANES: usize = 128;
/// The `datum` of a height that is measured from no other.
const ABSOLUTE: [i32; 2] = [-1; 2];

pub(super) struct MovingGround {
    /// What its launches share.
    launch: RuptureLaunch,
    blocks: Buffer<UpliftBlock>,
    nodes: Buffer<[Real; 2]>,
    times: Buffer<[Real; 2]>,
    uplifts: Buffer<Real>,
    heights: Vec<(Table, Buffer<MovedHeight>)>,
}

/// A buffer that holds heights of structures.
#[derive(Clone, Copy)]
enum Table {
    /// A slab's ground.
    Sills(usize),
    Weirs,
    Breaches,
    Conduits,
    PatchMembers,
}

/// Just after the last fault stops, whatever the rounding of the device's times.
fn end_of(rupture: &Rupture) -> f64 {
    rupture.end() * (1.0 + 1e-5)
}

impl MovingGround {
    /// The device memory that it takes, but for the cells' records and the structures.
    pub fn bytes(problem: &Problem, precision: Precision) -> u64 {
        let blocks = problem.rupture.iter().flat_map(|it| &it.blocks);
        let nodes = BLOCK_NODES as usize;
        let values = blocks.map(|it| 2 * nodes + 3 + it.slips.len() * (nodes + 2));
        (values.sum::<usize>() * Real::size(precision)) as u64
    }

    /// `memory` must have all else.
    pub fn new(
        problem: &Problem,
        memory: &Memory,
        conduits: &ConduitTables,
        allocator: &mut Allocator,
    ) -> Result<Option<Self>> {
        let Some(rupture) = &problem.rupture else {
            return Ok(None);
        };
        let (mut blocks, mut times, mut uplifts) = (Vec::new(), Vec::new(), Vec::new());
        for block in &rupture.blocks {
            blocks.push(UpliftBlock {
                first_slip: times.len() as i32,
                end_slip: (times.len() + block.slips.len()) as i32,
                quarters: block.quarters as i32,
            });
            times.extend(block.slips.iter().map(|it| it.times));
            uplifts.extend(block.slips.iter().flat_map(|it| it.nodes).map(f64::from));
        }
        let (records, pitch) = (memory.cell_records, memory.layout.pitch);
        let launch = RuptureLaunch {
            end: end_of(rupture),
            cells: problem.cells.map(|count| count as i32),
            side: rupture.side as i32,
            across: rupture.across as i32,
            ground_pitch: (memory.ground.planes.count * pitch) as i32,
            maxima_pitch: (records.planes() * pitch) as i32,
            records_at: (records.rupture_plane().unwrap_or(0) * pitch) as i32,
            ..RuptureLaunch::zeroed()
        };
        let slabs = 0..memory.layout.slabs.len();
        let sills = slabs.map(|slab| (Table::Sills(slab), sills(problem, memory, slab)));
        let lists = sills.chain(structures(problem, memory, conduits));
        let heights = (lists.filter(|(_, list)| !list.is_empty()))
            .map(|(table, list)| Ok((table, allocator.holding("moved heights", &list)?)));
        Ok(Some(Self {
            launch,
            heights: heights.collect::<Result<_>>()?,
            blocks: allocator.holding("uplift's blocks", &blocks)?,
            nodes: allocator.zeros("uplift's nodes", blocks.len() * BLOCK_NODES as usize)?,
            times: allocator.holding("slips' times", &times)?,
            uplifts: allocator.holding("slips' uplifts", &uplifts)?,
        }))
    }

    pub fn moves(
        &self,
        device: &Device,
        memory: &Memory,
        is_restoring: bool,
    ) -> Result<AroundSweep> {
        let precision = memory.ground.encoding.precision;
        let choices = [("precision", precision.name())];
        let compile =
            |name: &str| -> Result<_> { device.compile(BUILT_IN.compose(name, &choices)?) };
        let launch = RuptureLaunch {
            is_restoring: is_restoring.into(),
            ..self.launch
        };
        let bytes = |launch| RuptureLaunch::to_bytes(&[launch], precision);
        let common = [
            ("progress", memory.progress.storage()),
            ("blocks", self.blocks.storage()),
            ("nodes", self.nodes.storage()),
            ("times", self.times.storage()),
            ("uplifts", self.uplifts.storage()),
        ];
        let groups_for = |lanes: usize| {
            let groups = lanes.div_ceil(LANES) as u32;
            [groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS), 1]
        };

        let (slips, bed) = (
            compile("water/rupture/slips")?,
            compile("water/rupture/bed")?,
        );
        let mut moves = AroundSweep::default();
        (moves.before).push(slips.launch(bytes(launch), &common, groups_for(self.nodes.len()))?);
        for (number, slab) in memory.layout.slabs.iter().enumerate() {
            let buffers = [&common[..], &memory.field_bindings(number)].concat();
            let across = (launch.cells[0] as usize).div_ceil(LANES);
            let groups = [across, slab.height().div_ceil(ROWS_OF_BED as usize), 1];
            for (list, is_after) in [(&mut moves.before, 0), (&mut moves.after, 1)] {
                let own = RuptureLaunch {
                    first_stored_row: slab.first_stored_row(),
                    stored_rows: slab.height() as i32,
                    is_after,
                    ..launch
                };
                list.push(bed.launch(bytes(own), &buffers, groups.map(|it| it as u32))?);
            }
        }
        if !self.heights.is_empty() {
            let kernel = compile("water/rupture/structures")?;
            for (table, list) in &self.heights {
                let own = [("moved", list.storage()), ("heights", table.of(memory))];
                let buffers = [&common[..], &own].concat();
                (moves.before).push(kernel.launch(
                    bytes(launch),
                    &buffers,
                    groups_for(list.len()),
                )?);
            }
        }
        Ok(moves)
    }
}

impl Table {
    fn of(self, memory: &Memory) -> &Storage {
        let conduits = || memory.conduits.as_ref().expect("some were listed");
        match self {
            Self::Sills(slab) => memory.field_bindings(slab)[0].1,
            Self::Weirs => memory.tables.storage(),
            Self::Breaches => (memory.breaches.as_ref().expect("some were listed").state).storage(),
            Self::Conduits => conduits().conduits.storage(),
            Self::PatchMembers => conduits().members.storage(),
        }
    }
}

/// Where a number of a table's row lies, if the table is taken as plain numbers.
fn place_in<T: Element>(
    precision: Precision,
    field: impl FnOnce(&mut T::Value) -> &mut f64,
) -> impl Fn(usize) -> usize {
    let mut marked = T::zeroed();
    *field(&mut marked) = 1.0;
    let bytes = T::to_bytes(&[marked], precision);
    let [within, length] = [bytes.iter().take_while(|it| **it == 0).count(), bytes.len()]
        .map(|bytes| bytes / Real::size(precision));
    move |row| row * length + within
}

/// As the sweep reads it.
fn on_face(problem: &Problem, face: Face, at: usize) -> MovedHeight {
    let [nx, ny] = problem.cells;
    MovedHeight {
        first: 0.0,
        at: at as i32,
        cell: [face.column.min(nx - 1), face.row.min(ny - 1)].map(|index| index as i32),
        datum: ABSOLUTE,
        is_between_sweeps: 0,
    }
}

/// Those in the rows that a slab stores. The mark of a face with a drawn weir is no height.
fn sills(problem: &Problem, memory: &Memory, slab: usize) -> Vec<MovedHeight> {
    let (slab, ny) = (&memory.layout.slabs[slab], problem.cells[1]);
    let (planes, pitch) = (memory.ground.planes, memory.layout.pitch);
    let rows = (ny - slab.wrapped[0]..ny).chain(slab.stored.clone());
    let mut heights = Vec::new();
    for (stored, row) in rows.chain(0..slab.wrapped[1]).enumerate() {
        let faces = problem.sills.of_row(row).iter().map(|(face, _)| *face);
        for face in faces.filter(|face| !memory.ground.marks.is_drawn(*face)) {
            let plane = stored * planes.count + planes.weirs + face.axis;
            heights.push(on_face(problem, face, plane * pitch + face.column as usize));
        }
    }
    heights
}

fn structures(
    problem: &Problem,
    memory: &Memory,
    tables: &ConduitTables,
) -> [(Table, Vec<MovedHeight>); 4] {
    let precision = memory.ground.encoding.precision;
    let of_weirs: [fn(&mut TableRow) -> &mut f64; 4] = [
        |row| &mut row.weir.crests[0],
        |row| &mut row.weir.crests[1],
        |row| &mut row.weir.gap_bottom,
        |row| &mut row.weir.soffit,
    ];
    let (stretches, mut weirs) = (&memory.weirs.stretches, Vec::new());
    for place in of_weirs.map(|field| place_in::<TableRow>(precision, field)) {
        let faces = stretches.iter().enumerate();
        weirs.extend(faces.map(|(row, it)| on_face(problem, it.face, place(row))));
    }

    let bottom = place_in::<shared::Breach>(precision, |it| &mut it.bottom);
    let middles = memory.breaches.iter().flat_map(|it| &it.middles);
    let breaches = (middles.enumerate())
        .filter_map(|(row, middle)| Some(on_face(problem, (*middle)?, bottom(row))));

    // A conduit's heights are measured from its datum, which goes with its first end.
    let datum = place_in::<shared::Conduit>(precision, |it| &mut it.datum);
    let invert = place_in::<shared::Conduit>(precision, |it| &mut it.second_end.invert);
    let sill = place_in::<shared::PatchMember>(precision, |it| &mut it.sill);
    let height = |at: usize, cell, datum| MovedHeight {
        first: 0.0,
        at: at as i32,
        cell,
        datum,
        is_between_sweeps: 1,
    };
    let cell_of = |member: i32| {
        let cell = &tables.cells[tables.members[member as usize].cell as usize];
        [cell.column, cell.row]
    };
    let (mut conduits, mut members) = (Vec::new(), Vec::new());
    for (row, conduit) in tables.conduits.iter().enumerate() {
        let ends = [conduit.first_end, conduit.second_end];
        let [first, second] = ends.map(|end| cell_of(end.first));
        conduits.push(height(datum(row), first, ABSOLUTE));
        conduits.push(height(invert(row), second, first));
        for member in ends.into_iter().flat_map(|end| end.first..end.end) {
            members.push(height(sill(member as usize), cell_of(member), first));
        }
    }
    [
        (Table::Weirs, weirs),
        (Table::Breaches, breaches.collect()),
        (Table::Conduits, conduits),
        (Table::PatchMembers, members),
    ]
}

impl Solver {
    /// Whether steps after the latest may yet move the ground.
    pub(crate) fn is_rupturing(&self) -> bool {
        // As `is_moving` judges on the device.
        let last_start = self.progress.time - self.progress.last_dt;
        (self.problem.rupture.as_ref()).is_some_and(|it| last_start <= end_of(it))
    }

    /// Takes the rupture's launches out of the steps once they do nothing. False if the batches in flight
    /// must arrive first.
    pub(super) fn end_rupture(&mut self) -> bool {
        if self.batches_after_rupture.is_none() || self.is_rupturing() {
            return true;
        }
        let is_idle = self.is_idle();
        if let Some(batches) = self.batches_after_rupture.take_if(|_| is_idle) {
            self.batches = batches;
            (self.batches).stopped_after(self.progress.launch_count.into());
        }
        is_idle
    }

    /// The device must have the checkpoint's time and its cells' records.
    pub(super) fn restore_ground(&self) -> Result<()> {
        let Some(ground) = &self.memory.moving_ground else {
            return Ok(());
        };
        let AroundSweep { before, after } = ground.moves(&self.device, &self.memory, true)?;
        self.device.record(&[before, after].concat())?.submit()
    }
}
