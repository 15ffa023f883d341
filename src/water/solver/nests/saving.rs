//! The nests' part of a checkpoint. All the grids are then at one time, so no rim need be saved.

use marsilea_io::checkpoint::{CheckpointBuilder, Reader};

use crate::Result;
use crate::water::nest::{MAY_NEST, restore_part, save_part};
use crate::water::solver::{Sample, Solver};

/// Before a nest's name, in its key.
const STATE: &str = "nest ";

impl Solver {
    pub(in crate::water::solver) fn save_nests(&self, out: &mut CheckpointBuilder) -> Result<()> {
        for nest in self.nests.iter().filter(|_| MAY_NEST) {
            let key = STATE.to_owned() + nest.solver.problem.nest_name();
            save_part(out, &key, |out| nest.solver.save(out))?;
        }
        Ok(())
    }

    /// This solver's own state must have been restored.
    pub(in crate::water::solver) fn restore_nests(&mut self, reader: &mut Reader) -> Result<()> {
        let saved = reader
            .header
            .state
            .keys()
            .filter(|it| it.starts_with(STATE));
        if saved.count() != self.nests.len() {
            let cause = "the checkpoint is from another problem, which differs in its nests";
            return Err(reader.refusal(cause));
        }
        for nest in self.nests.iter_mut().filter(|_| MAY_NEST) {
            let (rim, parent) = (nest.rim(), (&self.problem, &self.memory));
            rim.clear()?;
            let launches = rim.record(&self.device, parent, self.progress.launch_count)?;
            self.device.record(&launches)?.submit()?;
            let key = STATE.to_owned() + nest.solver.problem.nest_name();
            restore_part(reader, &key, |reader| nest.solver.restore(reader))?;
            nest.samples = [nest.solver.finest_sample()].into();
        }
        Ok(())
    }

    /// After the last step, of a solver whose nests are level with it.
    fn finest_sample(&self) -> Sample {
        let mut sample = self.log.now.clone();
        for nest in &self.nests {
            (nest.columns).put([&nest.solver.finest_sample(); 2], &mut sample);
        }
        sample
    }
}
