//! A `Run`, with the viewer's kernels that sample, sum and edit its buffers.

use std::ops::RangeInclusive;

use eframe::egui::Vec2;
use marsilea_device::{Buffer, Command, Kernel, Read, Real, Recording, Storage};
use marsilea_io::raster::Crs;
use marsilea_kernels::shared::view::{SUMMED_ROWS, Sampling, Summing};

use super::slab::{Slab, compile};
use super::{Control, SampleGrid, Stroke};
use crate::run::{DeviceEdit, Resumption, Run};
use crate::{Device, Precision, Result};

/// Nothing here waits for the device.
pub struct Simulation {
    pub run: Run,
    pub resumption: Resumption,
    pub dials: Vec<Dial>,
    pub marks: Vec<Mark>,
    /// The names of the sections, and then of the structures.
    pub flows: Vec<String>,
    /// It holds only while the run has had no edit.
    pub exact: Option<Exact>,
    pub crs: Crs,
    pub(super) slabs: Vec<Slab>,
    /// A kernel that imports `view/sampling`.
    pub(super) sampler: Kernel,
    pub(super) editor: Box<dyn Editor>,
    /// Only for water.
    pub(super) volume: Option<VolumeSum>,
}

/// A quantity's exact values at a time and at some points, if they are known. NaN where one is not.
pub type Exact = Box<dyn Fn(&Run, u32, f64, &[[f64; 2]]) -> Option<Vec<f64>>>;

/// A slider.
pub struct Dial {
    pub control: Control,
    pub label: String,
    pub range: RangeInclusive<f64>,
    /// What the model gives it at a time.
    pub value: Box<dyn Fn(f64) -> f64>,
}

/// Something in the model that the picture itself does not show, with its places.
pub enum Mark {
    Weir(Vec<Vec2>),
    Conduit([Vec2; 2]),
    Inflow(Vec2),
}

impl Dial {
    pub fn new(control: Control, label: &str, range: RangeInclusive<f64>, value: f64) -> Self {
        Self {
            control,
            label: label.to_owned(),
            range,
            value: Box::new(move |_| value),
        }
    }
}

/// Turns strokes into an edit of one solver's state.
pub(super) trait Editor {
    fn edit(&mut self, run: &Run, slabs: &[Slab], strokes: &[Stroke]) -> Result<DeviceEdit>;
}

/// Measures the water on the grid, independently of the run's budget.
pub(super) struct VolumeSum {
    launches: Recording,
    sums: Buffer<Real>,
}

impl Simulation {
    /// The commands that fill `samples`, from element `first` on.
    pub fn sample(
        &self,
        grid: &SampleGrid,
        quantity: u32,
        samples: &Storage,
        first: usize,
    ) -> Result<Vec<Command>> {
        let launch = |slab: &Slab| {
            let sampling = Sampling {
                slab: slab.layout,
                origin: grid.origin.into(),
                across: grid.across.into(),
                up: grid.up.into(),
                width: grid.size[0],
                first: first as u32,
                quantity,
            };
            slab.launch(&self.sampler, sampling, &[("samples", samples)], grid.size)
        };
        self.slabs.iter().map(launch).collect()
    }

    /// Starts to read partial sums of the water's volume, in m³. `None` for a gas.
    pub fn read_volume(&self) -> Result<Option<Read<Real>>> {
        let Some(VolumeSum { launches, sums }) = &self.volume else {
            return Ok(None);
        };
        launches.submit()?;
        sums.read_all().map(Some)
    }

    /// Of a gas with this density and energy.
    pub fn pressure(&self, [density, energy]: [f64; 2]) -> f64 {
        let gamma = self
            .run
            .as_hydro()
            .map_or(1.0, |it| it.problem().physics.gamma);
        (gamma - 1.0) * density * energy
    }

    /// The run must be idle.
    pub fn edit(&mut self, strokes: &[Stroke]) -> Result<()> {
        let edit = self.editor.edit(&self.run, &self.slabs, strokes)?;
        self.run.edit_on_device(edit)
    }
}

impl VolumeSum {
    pub fn new(device: &Device, slabs: &[Slab], precision: Precision) -> Result<Self> {
        let sizes = slabs.iter().map(Slab::size);
        let sizes = sizes.map(|[columns, rows]| [columns, rows.div_ceil(SUMMED_ROWS)]);
        let len: u32 = sizes.clone().map(|[columns, rows]| columns * rows).sum();
        let sums = device.buffer("sums", len as usize, precision)?;
        let kernel = compile(device, "view/sum_water", precision)?;
        let (mut commands, mut first) = (Vec::new(), 0);
        for (slab, size) in slabs.iter().zip(sizes) {
            let summing = Summing {
                slab: slab.layout,
                first,
            };
            commands.push(slab.launch(&kernel, summing, &[("sums", sums.storage())], size)?);
            first += size[0] * size[1];
        }
        let launches = device.record(&commands)?;
        Ok(Self { launches, sums })
    }
}
