//! A thread that reads the frames of a grid in time before the device needs them.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, sync_channel};

use marsilea_base::lock;

use crate::{Error, Result};

/// Its thread ends with the frames, at an error, or once this is dropped.
pub(super) struct ReadAhead {
    /// The file.
    name: String,
    /// The lock only lets threads share a solver.
    frames: Mutex<Receiver<Result<Vec<f64>>>>,
}

impl ReadAhead {
    /// It keeps at most `room` frames waiting. `frames` should end early at one that is not what it was
    /// before the run.
    pub fn start(
        name: &str,
        room: usize,
        frames: impl Iterator<Item = Result<Vec<f64>>> + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(room);
        let read = move || {
            for frame in frames {
                let is_last = frame.is_err();
                if sender.send(frame).is_err() || is_last {
                    return;
                }
            }
        };
        let reader = std::thread::Builder::new().name("frames".to_owned());
        (reader.spawn(read)).map_err(|source| Error::io(name, source))?;
        Ok(Self {
            name: name.to_owned(),
            frames: Mutex::new(receiver),
        })
    }

    /// Waits for the next frame, which must be one that was there before the run.
    pub fn next(&self) -> Result<Vec<f64>> {
        let changed = |_| Error::input(&self.name, None, "it has changed since the run began");
        lock(&self.frames).recv().map_err(changed)?
    }

    /// The next frame, if it is ready.
    pub fn try_next(&self) -> Result<Option<Vec<f64>>> {
        lock(&self.frames).try_recv().ok().transpose()
    }
}
