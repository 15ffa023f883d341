//! Weirs as the kernels take them: a mark for each face in the ground, and a row of the tables for
//! each face of a drawn line.

use marsilea_device::{Buffer, Command, Device, Element, Real};
use marsilea_kernels::BUILT_IN;

use super::memory::Memory;
use super::shared::{
    FIRST_FACE_CODE, GatherSlot, NO_WEIR, PROBE_SLOT, PROBES_PER_READING, SOLID, WeirFace, WeirSum,
};
use super::sites::Sites;
use super::tiling::{HALO, Tiles};
use crate::Result;
use crate::grid::Layout;
use crate::water::problem::Problem;
use crate::water::weirs::{Face, Stretch, stretches};

/// The most faces that one workgroup adds up.
const FACES_A_SUM: usize = 1024;

/// The drawn weirs of a run.
pub(super) struct Weirs {
    /// In the order of their rows in the tables.
    pub stretches: Vec<Stretch>,
    /// Those rows, before any breach opens.
    pub faces: Vec<WeirFace>,
    sums: Vec<WeirSum>,
    /// By face, as `shaders/water/weir_sums.wgsl` has them.
    lengths: Vec<f64>,
}

/// The maps of `shaders/water/weir.wgsl`.
pub(super) struct Marks(Vec<(Face, f64)>);

/// How many maps of the ground a problem's weirs take.
pub(super) fn planes(problem: &Problem) -> usize {
    match problem.sills.is_empty() {
        true => 2 * usize::from(!problem.weirs.is_empty()),
        false => 3,
    }
}

impl Weirs {
    /// Gives the structures that are weirs their readings.
    pub fn new(problem: &Problem, layout: &Layout, datum: f64, sites: &mut Sites) -> Self {
        let shares = layout.partition();
        let group = |stretch: &Stretch| {
            let rank = shares.iter().position(|it| it.contains(&stretch.face.row));
            (problem.weirs[stretch.weir].structure, rank)
        };
        let mut stretches = stretches(problem);
        stretches.sort_by_cached_key(group);

        let (mut sums, mut first_face) = (Vec::new(), 0);
        for same in stretches.chunk_by(|a, b| group(a).0 == group(b).0) {
            let on_ranks = same.chunk_by(|a, b| group(a) == group(b));
            let (structure, first_reading) = (group(&same[0]).0, sites.readings.len());
            let mut probe = first_reading as i32 * PROBES_PER_READING;
            for piece in on_ranks.flat_map(|faces| faces.chunks(FACES_A_SUM)) {
                let end_face = first_face + piece.len() as i32;
                sums.extend(structure.map(|_| WeirSum {
                    first_face,
                    end_face,
                    probe,
                }));
                (first_face, probe) = (end_face, probe + 1);
            }
            if let Some(structure) = structure {
                let end = (probe as usize).div_ceil(PROBES_PER_READING as usize);
                sites.readings.resize(end, Vec::new());
                sites.structures[structure] = first_reading..end;
            }
        }
        let length = |it: &Stretch| it.sign * problem.face_length(it.face.axis, it.face.row);
        Self {
            lengths: stretches.iter().map(length).collect(),
            faces: (stretches.iter().map(|it| weir_face(problem, it, datum))).collect(),
            stretches,
            sums,
        }
    }

    /// The probes that hold sums, each after a row of its faces.
    pub fn reported(&self) -> impl Iterator<Item = (u32, GatherSlot)> {
        self.sums.iter().map(|sum| {
            let (table, index) = (PROBE_SLOT, sum.probe);
            let row = self.stretches[sum.first_face as usize].face.row;
            (row, GatherSlot { table, index })
        })
    }

    pub fn marks(&self) -> Marks {
        let mark = |(stretch, number): (&Stretch, u32)| {
            (
                stretch.face,
                f32::from_bits(FIRST_FACE_CODE + number).into(),
            )
        };
        let mut marks: Vec<_> = self.stretches.iter().zip(0..).map(mark).collect();
        marks.sort_unstable_by_key(|(face, _)| *face);
        Marks(marks)
    }

    /// The tiles whose sweeps meet a weir or a sill. Some are given more than once.
    pub fn tiles(&self, problem: &Problem, tiles: &Tiles) -> impl Iterator<Item = usize> {
        let drawn = self.stretches.iter().map(|stretch| stretch.face);
        let mut faces: Vec<Face> = drawn.chain(problem.sills.all().map(|it| it.0)).collect();
        faces.dedup_by_key(|face| {
            let (width, ahead) = (tiles.size[0], face.column + HALO);
            let behind = (face.column + width - HALO) / width;
            (face.row, behind, ahead / width, ahead >= problem.cells[0])
        });
        let near = move |face: Face| tiles.near(problem, [face.column, face.row]);
        faces.into_iter().flat_map(near)
    }

    /// The launch that totals the named weirs' discharges, if there are any.
    pub fn add_up(&self, device: &Device, memory: &Memory) -> Result<Option<Command>> {
        if self.sums.is_empty() {
            return Ok(None);
        }
        let precision = memory.ground.encoding.precision;
        let sums: Buffer<WeirSum> = device.buffer("sums", self.sums.len(), precision)?;
        let lengths: Buffer<Real> = device.buffer("lengths", self.lengths.len(), precision)?;
        sums.write(0, &self.sums)?;
        lengths.write(0, &self.lengths)?;
        let source = BUILT_IN.compose("water/weir_sums", &[("precision", precision.name())])?;
        let own = [("sums", sums.storage()), ("lengths", lengths.storage())];
        let buffers = [&own[..], &memory.bindings()].concat();
        let workgroups = [self.sums.len() as u32, 1, 1];
        (device
            .compile(source)?
            .launch(Vec::new(), &buffers, workgroups))
        .map(Some)
    }
}

impl Marks {
    pub fn is_drawn(&self, face: Face) -> bool {
        (self.0.binary_search_by_key(&face, |(face, _)| *face)).is_ok()
    }

    /// Computes one row of the maps, which are `pitch` apart. A drawn line prevails over a sill.
    pub fn paint(&self, problem: &Problem, datum: f64, row: u32, pitch: usize, maps: &mut [f64]) {
        let at = |map: usize, face: &Face| map * pitch + face.column as usize;
        maps[..2 * pitch].fill(NO_WEIR);
        for (face, level) in problem.sills.of_row(row) {
            maps[at(face.axis, face)] = f64::from(*level) - datum;
            maps[at(2, face)] = problem.sills.slant([face.column, row], problem.cell_size);
        }
        let drawn = self.0[self.0.partition_point(|(face, _)| face.row < row)..].iter();
        for (face, mark) in drawn.take_while(|(face, _)| face.row == row) {
            maps[at(face.axis, face)] = *mark;
        }
    }
}

/// A crest that varies along the face is taken as its highest and its lowest level, in the shares that
/// give its mean. So water starts to spill when it should, and a narrow notch keeps its width.
fn weir_face(problem: &Problem, stretch: &Stretch, datum: f64) -> WeirFace {
    let (weir, crest) = (&problem.weirs[stretch.weir], stretch.crest);
    let range = crest.highest - crest.lowest;
    let low = if range > 0.0 {
        (crest.highest - crest.mean) / range
    } else {
        0.0
    };
    let length = stretch.length() / problem.cell_size[1 - stretch.face.axis];
    let ideal = (2.0_f64 / 3.0).powf(1.5) * problem.gravity.sqrt();
    let capacity = length * weir.coefficient.map_or(1.0, |own| own / ideal);
    let whole = WeirFace {
        crests: [crest.highest - datum, crest.lowest - datum],
        crest_shares: [1.0 - low, low],
        normal: stretch.normal,
        capacities: [capacity; 2],
        gap_bottom: crest.lowest - datum,
        soffit: SOLID,
        ..WeirFace::zeroed()
    };
    weir.bridge.map_or(whole, |bridge| WeirFace {
        capacities: [capacity, length / (1.0 + bridge.form_loss).sqrt()],
        // A deck may reach over the embankment at its ends.
        gap_bottom: problem
            .sills
            .level(stretch.face)
            .map_or(-SOLID, |sill| sill - datum),
        gap_share: 1.0 - bridge.blockage,
        soffit: bridge.soffit - datum,
        deck_loss: bridge.deck_loss / (1.0 + bridge.form_loss),
        ..whole
    })
}
