//! The breaches of weirs, which a kernel of their own opens between steps.

use marsilea_device::{Buffer, Command, Device};
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_kernels::BUILT_IN;

use super::Solver;
use super::encoding::Encoding;
use super::memory::Memory;
use super::shared::{
    Breach, BreachFace, DRY, NEVER, PROBE_DEPTH, PROBES_PER_READING, Probe, SOLID,
};
use super::sites::Sites;
use super::weirs::Weirs;
use crate::water::problem::Problem;
use crate::water::weirs::Face;
use crate::{Precision, Result};

/// In a checkpoint: when each breach opens, or null if it is still waiting for its level.
const STATE: &str = "breaches";

/// As the run starts.
pub(super) struct BreachTables {
    breaches: Vec<Breach>,
    faces: Vec<BreachFace>,
    middles: Vec<Option<Face>>,
}

/// On the device.
pub(super) struct Breaches {
    pub state: Buffer<Breach>,
    faces: Buffer<BreachFace>,
    /// The face that is nearest to the middle of each, if it has any.
    pub middles: Vec<Option<Face>>,
}

impl BreachTables {
    /// Gives a breach that waits for a level a probe in each cell beside its middle.
    pub fn new(problem: &Problem, weirs: &Weirs, encoding: &Encoding, sites: &mut Sites) -> Self {
        let (mut breaches, mut faces, mut middles) = (Vec::new(), Vec::new(), Vec::new());
        for (index, weir) in problem.weirs.iter().enumerate() {
            for breach in &weir.breaches {
                let own = (weirs.stretches.iter().enumerate()).filter(|(_, it)| it.weir == index);
                let within = breach.within(&weir.line, own);
                let (first_face, mut depths) = (faces.len() as i32, [SOLID; 2]);
                faces.extend(within.iter().map(|&(number, ends)| BreachFace {
                    number: number as i32,
                    ends,
                    crest_shares: weirs.faces[number].crest_shares,
                }));
                let off_middle = |(_, ends): &&(usize, [f64; 2])| (ends[0] + ends[1]).abs();
                let middle = (within.iter()).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)));
                middles.push(middle.map(|(number, _)| weirs.stretches[*number].face));
                let mut first_probe = 0;
                if let Some((level, (number, _))) = breach.level.zip(middle) {
                    let cells = weirs.stretches[*number].face.cells();
                    depths = cells.map(|[column, row]| {
                        let bed = problem.bed.row(problem.cells[0], row)[column as usize];
                        level - encoding.as_stored(bed)
                    });
                    // Rain on ground that is above the level must not open it.
                    let is_reachable = depths.iter().any(|depth| *depth > 2.0 * DRY);
                    let on_high_ground = if is_reachable {
                        SOLID
                    } else {
                        problem.wet_depth.max(2.0 * DRY)
                    };
                    depths = depths.map(|depth| {
                        if depth > 2.0 * DRY {
                            depth
                        } else {
                            on_high_ground
                        }
                    });
                    let probe = Probe {
                        quantity: PROBE_DEPTH,
                        weight: 1.0,
                        value: 0.0,
                    };
                    first_probe = sites.readings.len() as i32 * PROBES_PER_READING;
                    sites.readings.push(cells.map(|cell| (cell, probe)).into());
                }
                breaches.push(Breach {
                    start: breach.start.unwrap_or(NEVER),
                    duration: breach.duration,
                    width: breach.width,
                    bottom: breach.bottom - encoding.datum,
                    depths,
                    first_probe,
                    first_face,
                    end_face: faces.len() as i32,
                });
            }
        }
        Self {
            breaches,
            faces,
            middles,
        }
    }

    pub fn on(&self, device: &Device, precision: Precision) -> Result<Option<Breaches>> {
        if self.breaches.is_empty() {
            return Ok(None);
        }
        let state: Buffer<Breach> = device.buffer(STATE, self.breaches.len(), precision)?;
        let faces: Buffer<BreachFace> =
            device.buffer("breach faces", self.faces.len().max(1), precision)?;
        state.write(0, &self.breaches)?;
        faces.write(0, &self.faces)?;
        Ok(Some(Breaches {
            state,
            faces,
            middles: self.middles.clone(),
        }))
    }
}

impl Memory {
    /// The launch that widens and deepens each breach whose time or level has come.
    pub(super) fn open_breaches(&self, device: &Device) -> Result<Option<Command>> {
        let Some(Breaches { state, faces, .. }) = &self.breaches else {
            return Ok(None);
        };
        let precision = self.ground.encoding.precision;
        let source = BUILT_IN.compose("water/breaches", &[("precision", precision.name())])?;
        let own = [(STATE, state.storage()), ("breach_faces", faces.storage())];
        let buffers = [&own[..], &self.bindings()].concat();
        let workgroups = [state.len() as u32, 1, 1];
        let kernel = device.compile(source)?;
        kernel.launch(Vec::new(), &buffers, workgroups).map(Some)
    }
}

impl Solver {
    /// When each breach began to open, if it has, in the order of
    /// [`Scenario::breaches`](crate::water::Scenario::breaches).
    pub fn breach_times(&self) -> Result<Vec<Option<f64>>> {
        let has_come = |start: &f64| *start <= self.latest().time;
        let starts = self.breach_starts()?.into_iter();
        Ok(starts.map(|start| start.filter(has_come)).collect())
    }

    fn breach_starts(&self) -> Result<Vec<Option<f64>>> {
        let Some(breaches) = &self.memory.breaches else {
            return Ok(Vec::new());
        };
        let start = |breach: Breach| Some(breach.start).filter(|start| *start < NEVER);
        Ok(breaches
            .state
            .read_all()?
            .wait()?
            .into_iter()
            .map(start)
            .collect())
    }

    pub(super) fn save_breaches(&self, builder: &mut CheckpointBuilder) -> Result<()> {
        if self.memory.breaches.is_some() {
            builder.add_state(STATE, &self.breach_starts()?);
        }
        Ok(())
    }

    /// The device must have the checkpoint's time.
    pub(super) fn restore_breaches(&self, reader: &Reader) -> Result<()> {
        let Some(Breaches { state, .. }) = &self.memory.breaches else {
            return Ok(());
        };
        let (starts, mut all): (Vec<Option<f64>>, _) =
            (reader.state(STATE)?, state.read_all()?.wait()?);
        if starts.len() != all.len() || starts.iter().flatten().any(|start| *start < 0.0) {
            return Err(reader.damaged("its breaches are not the scenario's"));
        }
        for (breach, start) in all.iter_mut().zip(starts) {
            breach.start = start.unwrap_or(NEVER);
        }
        state.write(0, &all)?;
        let open = self.memory.open_breaches(&self.device)?;
        self.device.record(open.as_slice())?.submit()
    }
}
