//! Wind and air pressure on the device. Kernels of their own act before each sweep, which knows nothing of
//! them.
//!
//! The device holds a few frames of each at a time, and pauses at the last of those while the host replaces
//! them. Which frames those are depends only on the grid, so the steps do not depend on the host's speed.

use std::sync::Arc;

use marsilea_device::{Buffer, Device, Element, Precision, Real};
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_kernels::BUILT_IN;

use super::Solver;
use super::boundary::Boundaries;
use super::memory::{Allocator, Memory};
use super::read_ahead::ReadAhead;
use super::shared::{Air, AirLattice, AirTime, NEVER, OpenFace, ROWS_OF_AIR, SHELTERED_DEPTH};
use super::step::AroundSweep;
use crate::Result;
use crate::water::problem::Problem;
use crate::water::weather::{AIR_DENSITY, AirGrid, Weather};

/// As in `shaders/water/weather/air.wgsl`.
const LANES: usize = 128;
/// About how many nodes a ring holds over all its frames, unless two frames have more.
const RING_NODES: usize = 1 << 20;
const MOST_SLOTS: usize = 25;
/// A hurricane's stress over the water's density, in m²/s².
const STRONG_STRESS: f64 = 0.01;
/// In a checkpoint.
const STATE: &str = "weather";

pub(super) struct Atmosphere {
    /// What its launches share.
    air: Air,
    times: Buffer<AirTime>,
    frames: Buffer<Real>,
    /// None unless the pressure moves the water beyond any. With them: whether any is driven.
    open_faces: Option<(Buffer<OpenFace>, bool)>,
    rings: Vec<Ring>,
}

/// One grid's part of `frames`. A frame's slot is its number modulo `slots`.
struct Ring {
    grid: Arc<AirGrid>,
    first: usize,
    slots: usize,
    /// The values of a frame.
    length: usize,
    /// One past the last frame that the device has.
    loaded: usize,
    /// It gives the frames from there on.
    reader: Option<ReadAhead>,
}

/// Those of the wind and of the pressure.
fn rings(weather: &Weather) -> [Option<Ring>; 2] {
    let mut end = 0;
    [(&weather.wind, 2), (&weather.pressure, 1)].map(|(grid, components)| {
        let grid = Arc::clone(grid.as_ref()?);
        let slots = (RING_NODES / grid.lattice.len()).clamp(2, MOST_SLOTS);
        let (first, length) = (end, components * grid.lattice.len());
        end += slots.min(grid.times.len()) * length;
        Some(Ring {
            grid,
            first,
            slots,
            length,
            loaded: 0,
            reader: None,
        })
    })
}

/// Appends points to the table of times, and gives the places of the first and the last.
fn add_times(table: &mut Vec<AirTime>, points: &[[f64; 3]]) -> [i32; 2] {
    let first = table.len() as i32;
    for (at, &[time, x, y]) in points.iter().enumerate() {
        let length = points.get(at + 1).map_or(0.0, |next| next[0] - time);
        let rate = if length > 0.0 { length.recip() } else { 0.0 };
        let start = if at > 0 { time } else { 0.0 };
        table.push(AirTime {
            start,
            share: (start - time) * rate,
            rate,
            factor: [x, y],
        });
    }
    [first, table.len() as i32 - 1]
}

impl Atmosphere {
    /// The device memory that its frames take.
    pub fn bytes(problem: &Problem, precision: Precision) -> u64 {
        let rings = problem.weather.iter().flat_map(rings).flatten();
        (rings.map(|ring| ring.end()).max().unwrap_or(0) * Real::size(precision)) as u64
    }

    /// The least that the controller is to take for the fastest wave's speed over its cell's width. In
    /// shallow water on large cells the waves allow steps in which a storm could blow it across a cell.
    pub fn speed_over_width(problem: &Problem) -> f64 {
        let [dx, dy] = problem.finest_cell_size();
        let applies = problem.weather.is_some() && problem.fixed_dt.is_none();
        f64::from(applies) * (STRONG_STRESS / SHELTERED_DEPTH * (dx.recip() + dy.recip())).sqrt()
    }

    pub fn new(
        problem: &Problem,
        boundaries: &Boundaries,
        allocator: &mut Allocator,
    ) -> Result<Option<Self>> {
        let Some(weather) = &problem.weather else {
            return Ok(None);
        };
        let (rings, mut times) = (rings(weather), Vec::new());
        let absent = AirLattice {
            spacing: [1; 2],
            ..AirLattice::zeroed()
        };
        let [wind, pressure] = rings.each_ref().map(|ring| {
            ring.as_ref().map_or(absent, |ring| {
                let points = Vec::from_iter(ring.grid.times.iter().map(|time| [*time, 0.0, 0.0]));
                AirLattice {
                    spacing: ring.grid.lattice.spacing.map(|cells| cells as i32),
                    nodes: ring.grid.lattice.nodes.map(|count| count as i32),
                    first: ring.first as i32,
                    slots: ring.slots as i32,
                    times: add_times(&mut times, &points),
                }
            })
        });
        let air = Air {
            wind,
            pressure,
            factor_times: add_times(&mut times, &weather.factors),
            cells: problem.cells.map(|count| count as i32),
            density_ratio: AIR_DENSITY / weather.water_density,
            inverse_density: weather.water_density.recip(),
            inverse_gravity: problem.gravity.recip(),
            least_drag: weather.drag[0],
            drag_per_speed: weather.drag[1],
            most_drag: weather.drag[2],
            ramp: weather.ramp,
            inverse_width: problem.cell_size.map(f64::recip),
            on_sphere: problem.sphere.is_some().into(),
            ..Air::zeroed()
        };
        let rings = Vec::from_iter(rings.into_iter().flatten());
        let faces = &boundaries.open_faces;
        let open_faces = (weather.pressure.is_some() && !faces.is_empty())
            .then(|| allocator.holding("open faces", faces));
        let is_driven = faces.iter().any(|face| face.is_driven != 0);
        Ok(Some(Self {
            air,
            times: allocator.holding("weather's times", &times)?,
            frames: allocator.zeros("weather's frames", rings.last().map_or(0, Ring::end))?,
            open_faces: open_faces.transpose()?.map(|faces| (faces, is_driven)),
            rings,
        }))
    }

    /// For a sweep that reads each of the two states.
    pub fn launches(&self, device: &Device, memory: &Memory) -> Result<[AroundSweep; 2]> {
        let encoding = memory.ground.encoding;
        let choices = [("precision", encoding.precision.name())];
        let bytes = |air| Air::to_bytes(&[air], encoding.precision);
        let own = [
            ("times", self.times.storage()),
            ("frames", self.frames.storage()),
        ];
        let common = [&own[..], &memory.bindings()].concat();
        let mut edges = AroundSweep::default();
        if let Some((faces, is_driven)) = &self.open_faces {
            let kernel = device.compile(BUILT_IN.compose("water/weather/edges", &choices)?)?;
            let buffers = [&common[..], &[("open_faces", faces.storage())]].concat();
            let groups = [faces.len().div_ceil(LANES) as u32, 1, 1];
            let launch = |is_after| {
                kernel.launch(
                    bytes(Air {
                        is_after,
                        ..self.air
                    }),
                    &buffers,
                    groups,
                )
            };
            edges.before.push(launch(0)?);
            (edges.after).extend(is_driven.then(|| launch(1)).transpose()?);
        }
        let kernel = device.compile(BUILT_IN.compose("water/weather/forces", &choices)?)?;
        let mut both = [edges.clone(), edges];
        for (state, launches) in memory.states.iter().zip(&mut both) {
            for (number, slab) in memory.layout.slabs.iter().enumerate() {
                let air = Air {
                    first_stored_row: slab.first_stored_row(),
                    stored_rows: slab.height() as i32,
                    pitch: memory.layout.pitch as i32,
                    planes: encoding.depths.planes() as i32,
                    ..self.air
                };
                let buffers = [&common[..], &[("state", state.slab(number))]].concat();
                let across = (air.cells[0] as usize).div_ceil(LANES);
                let groups = [across, slab.height().div_ceil(ROWS_OF_AIR as usize), 1];
                let launch = kernel.launch(bytes(air), &buffers, groups.map(|it| it as u32));
                launches.before.push(launch?);
            }
        }
        Ok(both)
    }
}

impl Ring {
    fn end(&self) -> usize {
        self.first + self.slots.min(self.grid.times.len()) * self.length
    }

    /// Gives the device the frames for steps from `time` on, and returns the time that they last until.
    fn feed(&mut self, frames: &Buffer<Real>, time: f64) -> Result<f64> {
        let (grid, count) = (&self.grid, self.grid.times.len());
        let (now, stride) = (grid.frame_at(time), self.slots - 1);
        let end = count.min(now / stride * stride + self.slots);
        for number in self.loaded.max(now)..end {
            let values = match &self.reader {
                Some(reader) => reader.next()?,
                None => (grid.read)(number)?,
            };
            frames.write(self.first + number % self.slots * self.length, &values)?;
        }
        self.loaded = end;
        if end == count {
            return Ok(NEVER);
        }
        // A browser has neither NetCDF nor threads.
        if self.reader.is_none() && !cfg!(target_arch = "wasm32") {
            let own = Arc::clone(grid);
            let later = (end..count).map(move |number| (own.read)(number));
            self.reader = Some(ReadAhead::start(&grid.name, stride, later)?);
        }
        Ok(grid.times[end - 1])
    }
}

impl Solver {
    /// Gives the device the frames that its next steps need, and returns the time at which it must pause.
    pub(super) fn feed_weather(&mut self) -> Result<f64> {
        let Some(Atmosphere { rings, frames, .. }) = &mut self.memory.atmosphere else {
            return Ok(NEVER);
        };
        let mut pauses = (rings.iter_mut()).map(|ring| ring.feed(frames, self.progress.time));
        pauses.try_fold(NEVER, |first, pause| Ok(pause?.min(first)))
    }

    pub(super) fn save_weather(&self, builder: &mut CheckpointBuilder) {
        if let Some(weather) = &self.problem.weather {
            builder.add_state(STATE, &weather.fingerprint_until(self.latest().time));
        }
    }

    pub(super) fn require_weather_of(&self, reader: &Reader) -> Result<()> {
        let own =
            (self.problem.weather.as_ref()).map(|it| it.fingerprint_until(reader.header.time));
        let cause = "the checkpoint is from another problem: its wind and pressure were not these";
        match own == reader.state::<String>(STATE).ok() {
            true => Ok(()),
            false => Err(reader.refusal(cause)),
        }
    }
}
