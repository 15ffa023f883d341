//! Reading the gas in a few cells: after every step on the device, or now and then from the host.

use marsilea_device::{Buffer, Command, Device, Element, Kernel, Read};

use super::memory::Memory;
use super::shared::{Probing, Reading};
use super::{Field, Solver, Step};
use crate::grid::RECORDS;
use crate::hydro::Deck;
use crate::{Precision, Result};

/// The probes of each slab that has any.
#[derive(Default)]
pub(super) struct Probes {
    slabs: Vec<SlabProbes>,
    /// For each step that has arrived and has not been taken, a reading from each probe.
    pub arrived: Vec<(Step, Vec<Reading>)>,
}

struct SlabProbes {
    slab: usize,
    /// Their places in the deck's list.
    numbers: Vec<usize>,
    sites: Buffer<u32>,
    readings: Buffer<Reading>,
}

impl Probes {
    pub fn new(
        device: &Device,
        deck: &Deck,
        memory: &Memory,
        precision: Precision,
    ) -> Result<Self> {
        let (layout, mut slabs) = (&memory.layout, Vec::new());
        let cells = deck
            .measurements
            .probes
            .iter()
            .map(|&at| deck.problem.cell_at(at));
        for (index, slab) in layout.slabs.iter().enumerate() {
            let site = |[i, j]: [u32; 2]| layout.elements_of(index, &(j..j + 1)).start as u32 + i;
            let own = cells
                .clone()
                .enumerate()
                .filter(|(_, [_, j])| slab.cells.contains(j));
            let (numbers, places): (Vec<_>, Vec<_>) = own.map(|(n, cell)| (n, site(cell))).unzip();
            if numbers.is_empty() {
                continue;
            }
            let (rank, count) = (Some(slab.rank), numbers.len());
            let sites = device.buffer_on::<u32>(rank, "probe sites", count, precision)?;
            sites.write(0, &places)?;
            slabs.push(SlabProbes {
                slab: index,
                readings: device.buffer_on(rank, "readings", RECORDS * count, precision)?,
                numbers,
                sites,
            });
        }
        let arrived = Vec::new();
        Ok(Self { slabs, arrived })
    }

    /// The launches that follow the time-step controller.
    pub fn launches(
        &self,
        kernel: &Kernel,
        memory: &Memory,
        has_tracer: bool,
    ) -> Result<Vec<Command>> {
        let probing = Probing {
            pitch: memory.layout.pitch as u32,
            has_tracer: has_tracer.into(),
        };
        let launch = |own: &SlabProbes| {
            let buffers = [
                ("progress", memory.progress.storage()),
                ("sites", own.sites.storage()),
                ("cells", memory.state.cells.slab(own.slab)),
                ("nodes", memory.state.nodes.slab(own.slab)),
                ("tracers", memory.tracers().slab(own.slab)),
                ("readings", own.readings.storage()),
            ];
            let groups = (own.numbers.len() as u32).div_ceil(kernel.workgroup_size()[0]);
            kernel.launch(
                Probing::to_bytes(&[probing], Precision::F32),
                &buffers,
                [groups, 1, 1],
            )
        };
        self.slabs.iter().map(launch).collect()
    }

    pub fn start_read(&self) -> Result<Vec<Read<Reading>>> {
        self.slabs
            .iter()
            .map(|own| own.readings.read_all())
            .collect()
    }

    /// Keeps the readings of these steps, from what `start_read` began.
    pub fn keep(&mut self, steps: &[Step], reads: Vec<Read<Reading>>) -> Result<()> {
        let rings: Vec<_> = reads.into_iter().map(Read::wait).collect::<Result<_>>()?;
        let count = self.slabs.iter().map(|own| own.numbers.len()).sum();
        for step in steps.iter().filter(|_| count > 0) {
            let mut readings = vec![Reading::zeroed(); count];
            for (own, ring) in self.slabs.iter().zip(&rings) {
                let record = &ring[step.number as usize % RECORDS * own.numbers.len()..];
                (own.numbers.iter().zip(record)).for_each(|(&number, &it)| readings[number] = it);
            }
            self.arrived.push((*step, readings));
        }
        Ok(())
    }
}

impl Solver {
    /// The steps since the last call, each with a reading from each probe.
    pub(crate) fn take_readings(&mut self) -> Vec<(Step, Vec<Reading>)> {
        std::mem::take(&mut self.probes.arrived)
    }

    /// What probes in these cells would read. No batch may be in flight.
    pub(crate) fn read_cells(&self, cells: &[[u32; 2]]) -> Result<Vec<Reading>> {
        let (nx, mut readings) = (
            self.problem.cells[0] as usize,
            vec![Reading::zeroed(); cells.len()],
        );
        let rows = cells.iter().map(|[_, row]| *row);
        let (first, last) = (rows.clone().min().unwrap_or(1), rows.max().unwrap_or(0));
        for band in self.memory.state.cells.bands(first..last + 1) {
            let on_cells = |field| self.read_rows(field, band.clone());
            let on_nodes = |field| self.read_rows(field, band.start..band.end + 1);
            let gas = [on_cells(Field::Density)?, on_cells(Field::Energy)?];
            let flow = [on_nodes(Field::VelocityX)?, on_nodes(Field::VelocityY)?];
            let tracers = (self.problem.physics.has_tracer)
                .then(|| on_cells(Field::Tracer))
                .transpose()?;
            let within = readings
                .iter_mut()
                .zip(cells)
                .filter(|(_, [_, j])| band.contains(j));
            for (reading, &[i, j]) in within {
                let (i, j) = (i as usize, (j - band.start) as usize);
                let pair = |nodes: &[f64], j| nodes[j * (nx + 1) + i..][..2].iter().sum::<f64>();
                *reading = Reading {
                    cell: gas.each_ref().map(|values| values[j * nx + i]),
                    velocity: flow
                        .each_ref()
                        .map(|it| 0.25 * (pair(it, j) + pair(it, j + 1))),
                    tracer: tracers.as_ref().map_or(0.0, |values| values[j * nx + i]),
                };
            }
        }
        Ok(readings)
    }
}
