//! The few samples that the host reads back: a coarse overview of the grid, the line-out, the probe
//! under the pointer, and the velocities that tracers and arrows show.

use std::sync::mpsc::{Receiver, TryRecvError};

use eframe::egui::{Rect, Vec2, vec2};
use marsilea_device::{Buffer, Element, Read, Real};
use marsilea_kernels::shared::view::{FLOW_X, FLOW_Y, Sample};

use super::model::{Domain, Part, Quantity, SampleGrid, Side, Simulation, cells_as_vector};
use super::palette::{Palette, widened};
use crate::{Device, Error, Precision, Result};

const OVERVIEW_SIDE: f32 = 96.0;
const MOST_LINE_SAMPLES: f32 = 400.0;

/// What is to be read.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Query {
    pub cells: [u32; 2],
    pub quantity: &'static Quantity,
    /// One for each picture.
    pub sides: Vec<Side>,
    pub line: [Vec2; 2],
    pub probe: Option<Vec2>,
    /// Where the velocity is wanted, if it is.
    pub flow: Option<SampleGrid>,
}

pub(super) struct Readback {
    pub query: Query,
    pub time: f64,
    /// In the order of the query's.
    pub sides: Vec<Samples>,
    /// The water on the grid in m³, if it was measured.
    pub volume: Option<f64>,
}

pub(super) struct Samples {
    pub overview: Vec<Sample>,
    pub line: Vec<Sample>,
    pub probe: Option<Sample>,
    /// The velocity and the depth.
    pub flow: Vec<(Vec2, f32)>,
}

/// A readback on its way to the host.
pub(super) struct PendingReadback {
    pub query: Query,
    pub samples: SampleRead,
    pub volume: Option<Read<Real>>,
}

/// Samples on their way to the host.
pub(super) enum SampleRead {
    Device(Read<Sample>),
    /// From a task that reads them, and then from there.
    Files(Receiver<Result<Vec<Sample>>>, Option<Vec<Sample>>),
}

impl SampleRead {
    pub fn is_ready(&mut self) -> Result<bool> {
        match self {
            Self::Device(read) => read.is_ready(),
            Self::Files(_, Some(_)) => Ok(true),
            Self::Files(receiver, arrived) => match receiver.try_recv() {
                Ok(samples) => Ok(arrived.replace(samples?).is_none()),
                Err(TryRecvError::Empty) => Ok(false),
                Err(TryRecvError::Disconnected) => {
                    Err(Error::Usage("the results could not be read".to_owned()))
                }
            },
        }
    }

    /// It must be ready.
    pub fn take(self) -> Result<Vec<Sample>> {
        match self {
            Self::Device(read) => read.wait(),
            Self::Files(_, samples) => Ok(samples.unwrap_or_default()),
        }
    }

    /// As `take`, as a buffer holds them for drawing. A device's are not decoded on the way.
    pub fn take_bytes(self) -> Result<Vec<u8>> {
        if let Self::Device(read) = self {
            return read.wait_for_bytes();
        }
        let mut samples = self.take()?;
        // A map has no value on dry ground, and a NaN would spread to the neighbours that it is blended with.
        (samples.iter_mut().filter(|it| it.value.is_nan())).for_each(|it| it.value = 0.0);
        Ok(Sample::to_bytes(&samples, Precision::F32))
    }
}

/// A buffer of samples on the solver's device, which grows as needed.
pub(super) struct SampleBuffer {
    device: Device,
    pub buffer: Buffer<Sample>,
}

impl SampleBuffer {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            buffer: device.buffer("samples", 1, Precision::F32)?,
            device: device.clone(),
        })
    }

    /// Samples one part after another. Returns the count.
    pub fn take(&mut self, simulation: &Simulation, parts: &[Part]) -> Result<usize> {
        let len: usize = parts.iter().map(|part| part.grid.len()).sum();
        if len > self.buffer.len() {
            let capacity = len + len / 4;
            self.buffer = self.device.buffer("samples", capacity, Precision::F32)?;
        }
        let (mut commands, mut first) = (Vec::new(), 0);
        for Part { grid, quantity, .. } in parts {
            commands.extend(simulation.sample(grid, *quantity, self.buffer.storage(), first)?);
            first += grid.len();
        }
        self.device.record(&commands)?.submit()?;
        Ok(len)
    }

    /// As `take`, and starts to read the samples.
    pub fn read(&mut self, simulation: &Simulation, parts: &[Part]) -> Result<Read<Sample>> {
        let len = self.take(simulation, parts)?;
        self.buffer.read(0..len)
    }
}

impl Query {
    fn overview(&self) -> SampleGrid {
        SampleGrid::whole(self.cells, OVERVIEW_SIDE)
    }

    pub fn line_grid(&self) -> SampleGrid {
        let crossed = ((self.line[1] - self.line[0]) * cells_as_vector(self.cells)).abs();
        let count = crossed.max_elem().round().clamp(2.0, MOST_LINE_SAMPLES);
        SampleGrid::line(self.cells, self.line, count as u32)
    }

    pub fn parts(&self) -> Vec<Part> {
        let probe = self.probe.map(|place| SampleGrid::point(self.cells, place));
        let shown = [self.overview(), self.line_grid()].into_iter().chain(probe);
        let flow = self
            .flow
            .into_iter()
            .flat_map(|grid| [grid.of(FLOW_X), grid.of(FLOW_Y)]);
        let parts: Vec<_> = shown
            .map(|grid| grid.of(self.quantity.code))
            .chain(flow)
            .collect();
        let of_side = |&side| parts.iter().map(move |&part| Part { side, ..part });
        self.sides.iter().flat_map(of_side).collect()
    }
}

impl PendingReadback {
    pub fn is_ready(&mut self) -> Result<bool> {
        let has_volume = self.volume.as_mut().map_or(Ok(true), Read::is_ready)?;
        Ok(has_volume && self.samples.is_ready()?)
    }

    /// Its time is left for the caller to set.
    pub fn receive(self) -> Result<Readback> {
        let (query, samples) = (self.query, self.samples.take()?);
        let sums = self.volume.map(Read::wait).transpose()?;
        let mut rest = &samples[..];
        let mut next = |count: usize| rest.split_off(..count).expect("each part was sampled");
        let of_side = |_| {
            let (overview, line) = (next(query.overview().len()), next(query.line_grid().len()));
            let probe = next(query.probe.iter().len()).first().copied();
            let [x, y] = [(); 2].map(|()| next(query.flow.map_or(0, |grid| grid.len())));
            let flow = x
                .iter()
                .zip(y)
                .map(|(x, y)| (vec2(x.value, y.value), x.depth));
            Samples {
                overview: overview.to_vec(),
                line: line.to_vec(),
                probe,
                flow: flow.collect(),
            }
        };
        Ok(Readback {
            sides: query.sides.iter().map(of_side).collect(),
            volume: sums.map(|sums| sums.iter().sum()),
            time: 0.0,
            query,
        })
    }
}

impl Readback {
    fn overviews(&self) -> impl Iterator<Item = &Sample> + Clone {
        self.sides.iter().flat_map(|side| &side.overview)
    }

    /// The range of the quantity where the fluid shows.
    pub fn range(&self, domain: &Domain) -> [f32; 2] {
        let deeper_than = |depth: f32| {
            let mut values = Vec::with_capacity(self.overviews().count());
            let wet = (self.overviews())
                .filter(|sample| sample.depth > depth && sample.value.is_finite());
            wet.for_each(|sample| values.push(sample.value));
            values
        };
        let mut values = deeper_than(0.5 * domain.opaque_depth);
        if values.is_empty() {
            values = deeper_than(domain.dry_depth);
        }
        let (quantity, [least, most]) = (self.query.quantity, extremes(values.iter().copied()));
        if self.query.sides == [Side::Difference] || quantity.palette == Palette::Diverging {
            // A few cells that differ greatly would leave all the others white.
            values.iter_mut().for_each(|it| *it = it.abs());
            let usual = quantile(&mut values, 0.98);
            let greatest = Some(usual.max(0.1 * most.max(-least))).filter(|it| *it > 1e-20);
            return [-1.0, 1.0].map(|sign| sign * greatest.unwrap_or(1.0));
        }
        if values.is_empty() {
            return [0.0, 1.0];
        }
        let high = match quantity.outliers > 0.0 {
            true => quantile(&mut values, 1.0 - quantity.outliers),
            false => most,
        };
        // The first drizzle must not take the colours of a flood.
        let high = if quantity.is_depth {
            high.max(domain.opaque_depth)
        } else {
            high
        };
        let low = if quantity.from_zero { 0.0 } else { least };
        // While nearly everything is at rest, the outliers are all that there is to see.
        widened([low, high.max(low + 0.2 * (most - low))])
    }

    /// The lowest ground, and the highest ground or water.
    pub fn heights(&self) -> [f32; 2] {
        let known = self.overviews().filter(|sample| sample.depth >= 0.0);
        let heights = known.flat_map(|sample| [sample.bed, sample.bed + sample.depth]);
        widened(extremes(heights))
    }

    /// The root mean square of the slope of the water.
    pub fn rms_slope(&self, dry_depth: f32) -> f32 {
        let wet = self
            .overviews()
            .filter(|sample| sample.depth > 3.0 * dry_depth);
        let squares = wet.map(|sample| Vec2::from(sample.surface_slope).length_sq());
        let (sum, count) = squares.fold((0.0, 0), |(sum, count), it| (sum + it, count + 1));
        (sum / count.max(1) as f32).sqrt()
    }

    /// The height of the ground or water near a place, where there is data.
    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        let sample = self.near(place);
        (sample.depth >= 0.0).then_some(sample.bed + sample.depth)
    }

    /// The highest surface of water deeper than `depth` in a rectangle of places, or a sample from it.
    pub fn highest_level_in(&self, places: Rect, depth: f32) -> Option<f32> {
        let (grid, cells) = (self.query.overview(), cells_as_vector(self.query.cells));
        let spacing = (grid.across + grid.up) / cells;
        let places = places.expand2(spacing);
        let overview = self.sides[0].overview.iter().zip(grid.positions());
        let inside = overview.filter(|(_, at)| places.contains((*at / cells).to_pos2()));
        let samples = inside.map(|(it, _)| it).chain(&self.sides[0].probe);
        let deep = samples.filter(|it| it.depth > depth);
        deep.map(|it| it.bed + it.depth).reduce(f32::max)
    }

    fn near(&self, place: Vec2) -> Sample {
        let position = place * cells_as_vector(self.query.cells);
        self.sides[0].overview[self.query.overview().nearest(position)]
    }
}

/// The value that a share of them do not exceed, or 0 if there are none. It reorders them.
fn quantile(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let index = (last as f32 * share) as usize;
    *values.select_nth_unstable_by(index, f32::total_cmp).1
}

fn extremes(values: impl Iterator<Item = f32>) -> [f32; 2] {
    values.fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], value| {
        // A comparison is one instruction, where `min` takes several to allow for a NaN in `low`.
        [
            if value < low { value } else { low },
            if value > high { value } else { high },
        ]
    })
}
