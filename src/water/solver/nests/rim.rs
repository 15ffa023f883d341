//! The buffers that join a nest to its parent, and the launches of `shaders/water/nest/`.

use marsilea_device::{Buffer, Command, Device, Element, Precision, Storage};
use marsilea_kernels::BUILT_IN;

use crate::Result;
use crate::water::map::in_rows;
use crate::water::nest::{EdgeFace, Nesting};
use crate::water::problem::Problem;
use crate::water::solver::encoding::Encoding;
use crate::water::solver::memory::{Memory, Quad};
use crate::water::solver::rows::Row;
use crate::water::solver::shared::{RIM_STEPS, RimFace, RimFollowing, RimRecording, RimStep};
use crate::water::solver::step::current_state;

/// Of both kernels.
const LANES: usize = 64;

pub(in crate::water::solver) struct Rim {
    faces: Buffer<RimFace>,
    water: Buffer<Quad>,
    steps: Buffer<RimStep>,
    newest: Buffer<u32>,
    /// Of the faces that water can cross. There may be none.
    count: usize,
    /// These are the nest's.
    inverse_width: [f64; 2],
    courant: f64,
    datum: f64,
    precision: Precision,
}

impl Rim {
    pub fn new(
        device: &Device,
        problem: &Problem,
        nesting: &Nesting,
        encoding: &Encoding,
    ) -> Result<Self> {
        let edges = Vec::from_iter(nesting.faces(problem.cells));
        let cells = Vec::from_iter(edges.iter().map(|face| face.cell));
        let inside = in_rows(&cells, |row| {
            let Row { beds, depths } = Row::new(problem, row, |bed| encoding.as_stored(bed));
            Ok(beds.into_iter().zip(depths).collect())
        })?;
        let mut faces = Vec::new();
        for (number, (face, (bed, depth))) in edges.iter().zip(inside).enumerate() {
            if !bed.is_nan() && !nesting.is_shut[number] {
                faces.push(RimFace {
                    bed: bed - encoding.datum,
                    first_depth: depth,
                    number: number as i32,
                    ..placed(face, nesting.parent_cells)
                });
            }
        }
        let (precision, length) = (encoding.precision, faces.len().max(1));
        let rim = Self {
            faces: device.buffer("rim faces", length, precision)?,
            water: device.buffer("rim water", length * RIM_STEPS as usize, precision)?,
            steps: device.buffer("rim steps", RIM_STEPS as usize + 1, precision)?,
            newest: device.buffer("newest", 1, precision)?,
            count: faces.len(),
            inverse_width: problem.finest_cell_size().map(f64::recip),
            courant: problem.courant.unwrap_or(problem.scheme.default_courant()),
            datum: encoding.datum,
            precision,
        };
        rim.faces.write(0, &faces)?;
        Ok(rim)
    }

    pub fn bytes(&self) -> u64 {
        let [face, water] = [RimFace::size, Quad::size].map(|size| size(self.precision));
        (self.faces.len() * face + self.water.len() * water) as u64
    }

    /// Forgets the parent's steps.
    pub fn clear(&self) -> Result<()> {
        (self.steps).write(0, &[RimStep::zeroed(); RIM_STEPS as usize])
    }

    /// The parent's launches that record its state at a launch count, one for each slab.
    pub fn record(
        &self,
        device: &Device,
        (parent, memory): (&Problem, &Memory),
        launch_count: u32,
    ) -> Result<Vec<Command>> {
        let choices = [("precision", self.precision.name())];
        let kernel = device.compile(BUILT_IN.compose("water/nest/record", &choices)?)?;
        let (state, ground) = (current_state(parent, launch_count), &memory.ground);
        let slabs = memory.layout.slabs.iter().enumerate();
        let launches = slabs.map(|(index, slab)| {
            let recording = RimRecording {
                inverse_width: self.inverse_width,
                cells: parent.cells.map(|count| count as i32),
                gravity: parent.gravity,
                datum: ground.encoding.datum - self.datum,
                faces: self.count as i32,
                first_row: slab.owned.start as i32,
                end_row: slab.owned.end as i32,
                first_stored_row: slab.first_stored_row(),
                pitch: ground.pitch as i32,
                state_planes: ground.encoding.depths.planes() as i32,
                ground_pitch: (ground.planes.count * ground.pitch) as i32,
                parity: launch_count % 2,
            };
            let source = [("source", memory.states[state].slab(index))];
            let fields = memory.field_bindings(index);
            let buffers = [&source[..], &fields, &self.bindings(), &memory.bindings()].concat();
            let parameters = RimRecording::to_bytes(&[recording], self.precision);
            kernel.launch(parameters, &buffers, self.workgroups())
        });
        launches.collect()
    }

    /// The nest's launch that comes before its controller's: after a step, or else to set a time to `pause` at.
    pub fn follow(&self, device: &Device, memory: &Memory, pause: Option<f64>) -> Result<Command> {
        let choices = [("precision", self.precision.name())];
        let kernel = device.compile(BUILT_IN.compose("water/nest/follow", &choices)?)?;
        let following = RimFollowing {
            courant: self.courant,
            faces: self.count as i32,
            pause: pause.unwrap_or_default(),
            is_after_step: pause.is_none().into(),
        };
        let parameters = RimFollowing::to_bytes(&[following], self.precision);
        let buffers = [&self.bindings()[..], &memory.bindings()].concat();
        kernel.launch(parameters, &buffers, self.workgroups())
    }

    fn bindings(&self) -> [(&'static str, &Storage); 4] {
        [
            ("rim_faces", self.faces.storage()),
            ("rim_water", self.water.storage()),
            ("rim_steps", self.steps.storage()),
            ("newest", self.newest.storage()),
        ]
    }

    fn workgroups(&self) -> [u32; 3] {
        [self.faces.len().div_ceil(LANES) as u32, 1, 1]
    }
}

/// A face among the centres of a parent with so many cells.
fn placed(face: &EdgeFace, cells: [u32; 2]) -> RimFace {
    let from_first = face.place.map(|at| at - 0.5);
    let corner = [0, 1].map(|k| (from_first[k] as u32).min(cells[k].saturating_sub(2)));
    let [column, row] = [0, 1].map(|k| face.holder[k].saturating_sub(corner[k]).min(1));
    RimFace {
        corner: corner.map(|index| index as i32),
        fractions: [0, 1].map(|k| (from_first[k] - f64::from(corner[k])).clamp(0.0, 1.0)),
        outward: [-1.0, 1.0][face.edge % 2],
        holder: (2 * row + column) as i32,
        axis: face.edge as i32 / 2,
        ..RimFace::zeroed()
    }
}
