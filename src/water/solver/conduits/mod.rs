//! Culverts and pumps on the device: their buffers, their launches and their part of a checkpoint.

mod inlet;
mod patch;
mod tables;

use marsilea_device::{Buffer, Command, Device, Element, Kernel};
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_kernels::BUILT_IN;
use serde::{Deserialize, Serialize};

pub(super) use self::tables::ConduitTables;
use super::encoding::Depths;
use super::forcing::fed_series;
use super::gather::gather_reports;
use super::memory::{Allocator, Memory};
use super::shared::{
    Conduit, GatherSlot, INNER_CELL_SLOT, PatchCell, PatchMember, TableRow, Transfer,
};
use super::tables::Tables;
use crate::water::problem::Problem;
use crate::{Precision, Result};

/// The buffers of a run that has any.
pub(super) struct Conduits {
    pub conduits: Buffer<Conduit>,
    pub members: Buffer<PatchMember>,
    cells: Buffer<PatchCell>,
    /// These three are as in `Transfer`.
    first_report: usize,
    courant: f64,
    fixed_dt: f64,
}

/// What a conduit hands from one step to the next.
#[derive(Serialize, Deserialize)]
struct SavedConduit {
    discharge: f64,
    is_on: bool,
}

impl Conduits {
    /// Makes room in `tables` for the patches' reports, after the `inner_cell`s of the boundary faces,
    /// and for the pumps' series, after the inflows'.
    pub fn new(
        problem: &Problem,
        own: &ConduitTables,
        tables: &mut Tables,
        boundary_faces: usize,
        allocator: &mut Allocator,
    ) -> Result<Option<Self>> {
        if own.conduits.is_empty() {
            return Ok(None);
        }
        let rows = (boundary_faces + own.cells.len()).max(fed_series(problem).count());
        (tables.rows).resize(rows.max(tables.rows.len()), TableRow::zeroed());
        for (cell, index) in own.cells.iter().zip(boundary_faces as i32..) {
            let table = INNER_CELL_SLOT;
            (tables.reported).push((cell.row as u32, GatherSlot { table, index }));
        }
        Ok(Some(Self {
            conduits: allocator.holding("conduits", &own.conduits)?,
            members: allocator.holding("patch members", &own.members)?,
            cells: allocator.holding("patch cells", &own.cells)?,
            first_report: boundary_faces,
            courant: problem.courant.unwrap_or(problem.scheme.default_courant()),
            fixed_dt: problem.fixed_dt.unwrap_or(0.0),
        }))
    }

    pub fn compile(device: &Device, precision: Precision) -> Result<Kernel> {
        let choices = [("precision", precision.name())];
        device.compile(BUILT_IN.compose("water/conduits/transfer", &choices)?)
    }

    /// What moves water in one of the two states, before the sweep reads it.
    pub fn transfers(
        &self,
        kernel: &Kernel,
        memory: &Memory,
        state: usize,
    ) -> Result<Vec<Command>> {
        let slabs = 0..memory.layout.slabs.len();
        slabs
            .map(|slab| self.launch(kernel, memory, state, slab, true))
            .collect()
    }

    /// What reports the patches' cells in one of the two states, once the sweep has written it. On a
    /// grid of one slab the transfer does that itself.
    pub fn reports(&self, kernel: &Kernel, memory: &Memory, state: usize) -> Result<Vec<Command>> {
        let slabs = (0..memory.layout.slabs.len()).filter(|_| memory.layout.slabs.len() > 1);
        slabs
            .map(|slab| self.launch(kernel, memory, state, slab, false))
            .collect()
    }

    pub fn save(&self, builder: &mut CheckpointBuilder) -> Result<()> {
        let saved = |conduit: Conduit| SavedConduit {
            discharge: conduit.discharge,
            is_on: conduit.is_on != 0,
        };
        let all: Vec<_> = self
            .conduits
            .read_all()?
            .wait()?
            .into_iter()
            .map(saved)
            .collect();
        builder.add_state("conduits", &all);
        Ok(())
    }

    /// The `state` and the progress must have been restored.
    pub fn restore(
        &self,
        device: &Device,
        memory: &Memory,
        state: usize,
        reader: &Reader,
    ) -> Result<()> {
        let saved: Vec<SavedConduit> = reader.state("conduits")?;
        let mut conduits = self.conduits.read_all()?.wait()?;
        if saved.len() != conduits.len() {
            return Err(reader.damaged("its culverts and pumps are not the scenario's"));
        }
        for (conduit, saved) in conduits.iter_mut().zip(saved) {
            (conduit.discharge, conduit.is_on) = (saved.discharge, saved.is_on.into());
        }
        self.conduits.write(0, &conduits)?;
        self.report_anew(device, memory, state)
    }

    /// Reports the patches' cells in a state that no sweep has written.
    pub fn report_anew(&self, device: &Device, memory: &Memory, state: usize) -> Result<()> {
        if memory.layout.slabs.len() == 1 {
            return Ok(());
        }
        let kernel = Self::compile(device, memory.ground.encoding.precision)?;
        let commands = [
            self.reports(&kernel, memory, state)?,
            gather_reports(device, memory)?,
        ];
        device.record(&commands.concat())?.submit()
    }

    fn launch(
        &self,
        kernel: &Kernel,
        memory: &Memory,
        state: usize,
        number: usize,
        moves: bool,
    ) -> Result<Command> {
        let (layout, ground) = (&memory.layout, &memory.ground);
        let (slab, next) = (&layout.slabs[number], layout.slabs.get(number + 1));
        let transfer = Transfer {
            model: memory.model,
            courant: self.courant,
            fixed_dt: self.fixed_dt,
            pitch: layout.pitch as i32,
            ground_pitch: (ground.planes.count * layout.pitch) as i32,
            first_row: slab.cells.start as i32,
            end_row: slab.cells.end as i32,
            first_stored_row: slab.first_stored_row(),
            end_stored_row: (slab.stored.end + slab.wrapped[1]) as i32,
            first_report: self.first_report as i32,
            has_remainders: (ground.encoding.depths == Depths::WithRemainders).into(),
            reports: (!moves || layout.slabs.len() == 1).into(),
            moves: moves.into(),
            is_last: next.is_none_or(|next| next.rank != slab.rank).into(),
        };
        let own = [
            ("state", memory.states[state].slab(number)),
            ("conduits", self.conduits.storage()),
            ("members", self.members.storage()),
            ("cells", self.cells.storage()),
        ];
        let buffers = [&own[..], &memory.field_bindings(number), &memory.bindings()].concat();
        let parameters = Transfer::to_bytes(&[transfer], ground.encoding.precision);
        kernel.launch(parameters, &buffers, [self.conduits.len() as u32, 1, 1])
    }
}
