//! Pouring water, and building and breaching walls.

use marsilea_device::{Command, Kernel};
use marsilea_kernels::shared::view::{Displacing, Mound, RISES_IN_ROW, Rise};

use super::edited_bed::EditedBed;
use crate::Result;
use crate::run::{DeviceEdit, Run};
use crate::view::model::Stroke;
use crate::view::model::simulation::Editor;
use crate::view::model::slab::Slab;
use crate::water::Solver;

pub(super) struct WaterEditor {
    pub pour: Kernel,
    pub displace: Kernel,
    pub bed: EditedBed,
}

impl WaterEditor {
    /// A wall takes the place of water. Lifted on top of it, a sea would fall as a tsunami.
    fn displacing(&self, solver: &Solver, slabs: &[Slab], rises: &[Rise]) -> Result<Vec<Command>> {
        if rises.is_empty() {
            return Ok(Vec::new());
        }
        let list = (solver.device).buffer::<Rise>("rises", rises.len(), solver.precision())?;
        list.write(0, rises)?;
        let count = rises.len() as u32;
        let lanes = [RISES_IN_ROW, count.div_ceil(RISES_IN_ROW)];
        let launch = |(index, slab): (usize, &Slab)| {
            let displacing = Displacing {
                slab: slab.layout,
                count,
            };
            let buffers = [
                ("state", solver.state_buffer(index)),
                ("rises", list.storage()),
            ];
            slab.launch(&self.displace, displacing, &buffers, lanes)
        };
        slabs.iter().enumerate().map(launch).collect()
    }
}

impl Editor for WaterEditor {
    fn edit(&mut self, run: &Run, slabs: &[Slab], strokes: &[Stroke]) -> Result<DeviceEdit> {
        let solver = run.as_water().expect("it is made for a scenario's run");
        let mut commands = Vec::new();
        for stroke in strokes {
            if stroke.tool.edits_bed() {
                let rises = self.bed.apply(stroke);
                commands.extend(self.displacing(solver, slabs, &rises)?);
                continue;
            }
            for (index, slab) in slabs.iter().enumerate() {
                let mound = Mound {
                    slab: slab.layout,
                    centre: (stroke.to * self.bed.size()).into(),
                    radius: stroke.radius,
                    height: stroke.amount,
                };
                let state = [("state", solver.state_buffer(index))];
                commands.push(slab.launch(&self.pour, mound, &state, slab.size())?);
            }
        }
        let rows = strokes.iter().map(|stroke| self.bed.rows_near(stroke));
        let rows = rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let edits_bed = strokes.iter().any(|stroke| stroke.tool.edits_bed());
        Ok(DeviceEdit {
            commands,
            rows: rows.unwrap_or_default(),
            bed: edits_bed.then(|| self.bed.bed()),
        })
    }
}
