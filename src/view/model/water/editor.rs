//! Pouring water, and building and breaching walls.

use marsilea_device::Kernel;
use marsilea_kernels::shared::view::Mound;

use super::edited_bed::EditedBed;
use crate::Result;
use crate::run::{DeviceEdit, Run};
use crate::view::model::Stroke;
use crate::view::model::simulation::Editor;
use crate::view::model::slab::Slab;

pub(super) struct WaterEditor {
    pub pour: Kernel,
    pub bed: EditedBed,
}

impl Editor for WaterEditor {
    fn edit(&mut self, run: &Run, slabs: &[Slab], strokes: &[Stroke]) -> Result<DeviceEdit> {
        let solver = run.as_water().expect("it is made for a scenario's run");
        let (mut commands, mut dried) = (Vec::new(), Vec::new());
        for stroke in strokes {
            if stroke.tool.edits_bed() {
                // A wall takes the place of water. Lifted on top of it, a sea would fall as a tsunami.
                dried.extend(self.bed.apply(stroke));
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
            dried,
            rows: rows.unwrap_or_default(),
            bed: edits_bed.then(|| self.bed.bed()),
        })
    }
}
