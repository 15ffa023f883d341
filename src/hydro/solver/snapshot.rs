//! The state after one step, which stays on the device while it is written out.

use std::ops::Range;

use marsilea_device::{Element, Real};

use super::Solver;
use super::kernels::compose;
use super::memory::Pair;
use super::record::Step;
use super::shared::{Band, cell_size};
use crate::hydro::{Arithmetic, Options};
use crate::{Device, Precision, Result, grid};

/// What a frame shows, on the cells but for the velocity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Density,
    Energy,
    Pressure,
    Viscosity,
    VelocityX,
    VelocityY,
    Tracer,
}

pub(crate) struct Snapshot {
    pub step: Step,
    /// If not, it is the run's own state, and the run must wait until it has been read.
    pub is_copy: bool,
    /// Whether the step ended on one of the deck's output times.
    pub is_at_output_time: bool,
    gamma: f64,
    tracers: Option<grid::Field<Real>>,
    cells: grid::Field<Pair>,
    nodes: grid::Field<Pair>,
    size: [u32; 2],
    spacing: [f64; 2],
}

impl Quantity {
    /// All but the tracer.
    pub const ALL: [Self; 6] = [
        Self::Density,
        Self::Energy,
        Self::Pressure,
        Self::Viscosity,
        Self::VelocityX,
        Self::VelocityY,
    ];

    /// As in CloverLeaf's files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Density => "density",
            Self::Energy => "energy",
            Self::Pressure => "pressure",
            Self::Viscosity => "viscosity",
            Self::VelocityX => "x_vel",
            Self::VelocityY => "y_vel",
            Self::Tracer => "tracer",
        }
    }

    pub fn is_on_nodes(self) -> bool {
        matches!(self, Self::VelocityX | Self::VelocityY)
    }
}

impl Solver {
    /// No batch may be in flight.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let (state, mut is_copy) = (&self.memory.state, true);
        let tracers = self.tracers().ok().map(|it| self.kept(it, &mut is_copy));
        Ok(Snapshot {
            tracers: tracers.transpose()?,
            cells: self.kept(&state.cells, &mut is_copy)?,
            nodes: self.kept(&state.nodes, &mut is_copy)?,
            is_at_output_time: self.is_at_output_time(),
            gamma: self.problem.physics.gamma,
            is_copy,
            step: self.latest(),
            size: self.problem.cells,
            spacing: self.problem.spacing(),
        })
    }

    /// A copy if there is room for one. If not it is the field itself, and `is_copy` is cleared.
    fn kept<T: Element>(
        &self,
        field: &grid::Field<T>,
        is_copy: &mut bool,
    ) -> Result<grid::Field<T>> {
        let copy = field.duplicate(&self.device, self.options.precision)?;
        *is_copy &= copy.is_some();
        Ok(copy.unwrap_or_else(|| field.alias()))
    }
}

impl Snapshot {
    /// Shows `take` each row in turn, from the lowest.
    pub fn read(
        &self,
        quantity: Quantity,
        take: &mut dyn FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let extra = u32::from(quantity.is_on_nodes());
        let [width, height] = self.size.map(|cells| cells + extra);
        for band in self.cells.bands(0..height) {
            let mapped = |field, value: &dyn Fn([f64; 2]) -> f64| -> Result<Vec<f64>> {
                let pairs = unpadded(field, band.clone(), width)?;
                Ok(pairs.into_iter().map(value).collect())
            };
            let values = match quantity {
                Quantity::Density => mapped(&self.cells, &|[density, _]| density),
                Quantity::Energy => mapped(&self.cells, &|[_, energy]| energy),
                Quantity::Pressure => mapped(&self.cells, &|[density, energy]| {
                    (self.gamma - 1.0) * density * energy
                }),
                Quantity::Viscosity => self.viscosities(band.clone()),
                Quantity::Tracer => (self.tracers.as_ref())
                    .map_or(Ok(Vec::new()), |it| unpadded(it, band.clone(), width)),
                Quantity::VelocityX => mapped(&self.nodes, &|[u, _]| u),
                Quantity::VelocityY => mapped(&self.nodes, &|[_, v]| v),
            };
            values?.chunks(width as usize).try_for_each(&mut *take)?;
        }
        Ok(())
    }

    /// Computed on the host, since the run is using the device, and with CloverLeaf's rounding.
    fn viscosities(&self, rows: Range<u32>) -> Result<Vec<f64>> {
        let options = Options {
            precision: Precision::F64,
            arithmetic: Arithmetic::Exact,
            ..Options::default()
        };
        let (host, precision) = (Device::host()?, options.precision);
        let fetched = |label: &str, field, rows, width| -> Result<_> {
            let pairs = unpadded(field, rows, width)?;
            let buffer = host.buffer::<Pair>(label, pairs.len(), precision)?;
            buffer.write(0, &pairs).map(|()| buffer)
        };
        let ([nx, ny], first) = (self.size, rows.start.saturating_sub(1));
        let end = ny.min(rows.end + 1);
        let cells = fetched("cells", &self.cells, first..end, nx)?;
        let nodes = fetched("nodes", &self.nodes, first..rows.end + 1, nx + 1)?;
        let count = rows.len() as u32 * nx;
        let stresses = host.buffer::<Real>("stresses", count as usize, precision)?;
        let band = Band {
            cell_size: cell_size(self.spacing),
            nx,
            rows_before: rows.start - first,
            rows: end - first,
        };
        let kernel = host.compile(compose("hydro/stresses", &options)?)?;
        host.run(&[kernel.launch(
            Band::to_bytes(&[band], precision),
            &[
                ("cells", cells.storage()),
                ("nodes", nodes.storage()),
                ("stresses", stresses.storage()),
            ],
            [count.div_ceil(kernel.workgroup_size()[0]), 1, 1],
        )?])?;
        stresses.read_all()?.wait()
    }
}

/// Some rows, without their padding.
fn unpadded<T: Element>(
    field: &grid::Field<T>,
    rows: Range<u32>,
    width: u32,
) -> Result<Vec<T::Value>> {
    let mut values = Vec::with_capacity(rows.len() * width as usize);
    field.read(rows, |row| values.extend_from_slice(&row[..width as usize]))?;
    Ok(values)
}
