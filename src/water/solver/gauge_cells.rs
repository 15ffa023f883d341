//! What is read of the gauges' cells besides their depths: their discharges, and a bed that moves. A
//! kernel of its own does that, so a run that wants neither pays nothing.

use marsilea_device::{Buffer, Command, Device};
use marsilea_kernels::BUILT_IN;

use super::memory::Memory;
use super::shared::{GatherSlot, GaugeValue, PROBE_SLOT, PROBES_PER_READING};
use crate::Result;
use crate::water::problem::Problem;

/// As in `shaders/water/gauge_cells.wgsl`.
const LANES: usize = 64;

/// Each kind of value has a reading for each gauge, in the scenario's order.
#[derive(Clone, Default)]
pub(super) struct GaugeCells {
    cells: Vec<[u32; 2]>,
    /// The first readings of the discharges along x and along y, and of the beds.
    pub discharges: Option<[usize; 2]>,
    pub beds: Option<usize>,
}

impl GaugeCells {
    /// Its readings follow `readings`, and have no probes in the sweep.
    pub fn new<T>(problem: &Problem, readings: &mut Vec<Vec<T>>) -> Self {
        let cells = (problem.gauges.iter()).filter_map(|gauge| problem.cell_for(gauge.at));
        let cells = Vec::from_iter(cells);
        let mut add = || {
            readings.extend(cells.iter().map(|_| Vec::new()));
            readings.len() - cells.len()
        };
        Self {
            discharges: problem.has_gauge_velocities.then(|| [add(), add()]),
            beds: problem.rupture.as_ref().map(|_| add()),
            cells,
        }
    }

    /// Each value's cell, its part of a row of the state or else None for the bed, and its probe.
    fn values(&self) -> impl Iterator<Item = ([u32; 2], Option<usize>, i32)> {
        let discharges = self.discharges.into_iter().flatten().zip([1, 2].map(Some));
        let kinds = discharges.chain(self.beds.map(|first| (first, None)));
        kinds.flat_map(|(first, plane)| {
            let readings = self.cells.iter().zip(first as i32..);
            readings.map(move |(cell, reading)| (*cell, plane, reading * PROBES_PER_READING))
        })
    }

    /// Their probes, each after the row of its cell.
    pub fn reported(&self) -> impl Iterator<Item = (u32, GatherSlot)> {
        let table = PROBE_SLOT;
        (self.values()).map(move |([_, row], _, index)| (row, GatherSlot { table, index }))
    }

    /// The launches that read each of the two states.
    pub fn launches(&self, device: &Device, memory: &Memory) -> Result<[Vec<Command>; 2]> {
        let mut launches = [Vec::new(), Vec::new()];
        if self.values().next().is_none() {
            return Ok(launches);
        }
        let (ground, pitch) = (&memory.ground, memory.layout.pitch);
        let precision = ground.encoding.precision;
        let choices = [("precision", precision.name())];
        let kernel = device.compile(BUILT_IN.compose("water/gauge_cells", &choices)?)?;
        for (number, slab) in memory.layout.slabs.iter().enumerate() {
            let own = (self.values()).filter(|([_, row], ..)| slab.cells.contains(row));
            let values = Vec::from_iter(own.map(|([column, row], plane, probe)| {
                let planes = plane.map_or(ground.planes.count, |_| ground.encoding.depths.planes());
                let stored = (row as i32 - slab.first_stored_row()) as usize;
                GaugeValue {
                    at: ((stored * planes + plane.unwrap_or(0)) * pitch) as i32 + column as i32,
                    is_of_ground: plane.is_none().into(),
                    probe,
                }
            }));
            if values.is_empty() {
                continue;
            }
            let list: Buffer<GaugeValue> =
                device.buffer("gauges' values", values.len(), precision)?;
            list.write(0, &values)?;
            for (state, launches) in memory.states.iter().zip(&mut launches) {
                let own = [("state", state.slab(number)), ("values", list.storage())];
                let fields = memory.field_bindings(number);
                let buffers = [&own[..], &fields, &memory.bindings()].concat();
                let workgroups = [values.len().div_ceil(LANES) as u32, 1, 1];
                launches.push(kernel.launch(Vec::new(), &buffers, workgroups)?);
            }
        }
        Ok(launches)
    }
}
