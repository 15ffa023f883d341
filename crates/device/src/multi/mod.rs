//! Several devices that act as one: those of a list in this process, or those of an MPI job.
//!
//! Each is a *rank*, whether it is a thread or a process. The program runs once, on rank 0, and the
//! other ranks serve its requests. A buffer lies on one rank, or else every rank has a copy of it:
//! writes reach all the copies, and reads see rank 0's. A launch runs on the rank that its buffers
//! lie on, and on every rank if they all have copies. Each rank is given its share of a recording
//! once, and from then on the ranks exchange its halos among themselves.

mod commands;
pub(crate) mod job;
pub mod launcher;
mod link;
#[cfg(feature = "mpi")]
mod mpi;
mod plan;
mod protocol;
mod rank;
mod readers;
mod remote;
mod serving;
#[cfg(any(test, feature = "testing"))]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod workers;

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use marsilea_base::lock;
use marsilea_shader::Program;

use super::driver::{Driver, Handle, Transfer, Work};
use super::info::Limits;
use super::{DeviceInfo, Request};
use crate::{Result, listed};
use protocol::{Description, DeviceRequest, Id, RankRequest, parse};
use readers::Readers;
use remote::Remote;
use workers::Workers;

/// Writes are not answered, so this bounds the memory of those that wait to be taken.
const MAX_UNANSWERED_BYTES: u64 = 64 << 20;

struct MultiDevice {
    workers: Workers,
    info: DeviceInfo,
    warning: Option<String>,
    last_id: AtomicU64,
    dropped: Arc<Mutex<Vec<Id>>>,
    unanswered_bytes: AtomicU64,
    readers: Readers,
}

/// Nothing if the request is for one device, and this process leads no ranks.
pub(crate) fn open(request: &Request) -> Result<Option<Arc<dyn Driver>>> {
    let workers = match (launcher::leader(), listed(request.device.as_deref())) {
        (Some(leader), _) => Workers::of_ranks(leader)?,
        (None, Some(list)) => Workers::of_threads(request, list.len())?,
        (None, None) => return Ok(None),
    };
    Ok(Some(Arc::new(MultiDevice::new(workers, request)?)))
}

impl MultiDevice {
    fn new(workers: Workers, request: &Request) -> Result<Self> {
        let mut leader = lock(&workers.leader);
        let ranks = leader.ranks();
        // Rank 0 chooses the back end for all. A rank with no GPU then fails, where it would
        // otherwise fall back on its processor and hold up the others.
        let open = |request: &Request| RankRequest::Open(DeviceRequest::of(request));
        let mut answers = leader.send(0..1, |_| open(request), &[])?;
        let mut info = leader.device()?.info().clone();
        let others = Request {
            backend: Some(info.backend),
            ..request.clone()
        };
        answers.extend(leader.send(1..ranks, |_| open(&others), &[])?);
        drop(leader);

        let mut warning = None;
        info.ranks = ranks;
        for answer in answers {
            let other: Description = parse(&answer)?;
            let unequal = (other.name != info.name).then(|| {
                format!(
                    "{} and {} get equal shares, so the slower sets the pace",
                    info.name, other.name
                )
            });
            warning = warning.or(other.warning).or(unequal);
            info.f64 &= other.f64;
            info.exact_arithmetic &= other.exact_arithmetic;
            info.limits = least(info.limits, other.limits);
        }
        Ok(Self {
            workers,
            info,
            warning,
            last_id: AtomicU64::new(0),
            dropped: Arc::default(),
            unanswered_bytes: AtomicU64::new(0),
            readers: Readers::default(),
        })
    }

    fn everyone(&self) -> Range<usize> {
        0..self.info.ranks
    }

    fn holders(&self, remote: &Remote) -> Range<usize> {
        (remote.rank).map_or(self.everyone(), |rank| rank..rank + 1)
    }

    /// Sends some ranks a request each, after all have freed what the program has dropped.
    fn send(
        &self,
        whom: Range<usize>,
        request: impl FnMut(usize) -> RankRequest,
        payload: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let mut leader = lock(&self.workers.leader);
        let dropped = std::mem::take(&mut *lock(&self.dropped));
        if !dropped.is_empty() {
            leader.send(self.everyone(), |_| RankRequest::Free(dropped.clone()), &[])?;
        }
        leader.send(whom, request, payload)
    }

    fn remote(&self, rank: Option<usize>, bytes: u64) -> Remote {
        Remote {
            id: self.last_id.fetch_add(1, Relaxed),
            rank,
            bytes,
            places: Default::default(),
            dropped: Arc::clone(&self.dropped),
        }
    }

    fn allocate_for(&self, rank: Option<usize>, label: &str, bytes: u64) -> Result<Handle> {
        let buffer = self.remote(rank, bytes);
        let request = |_| RankRequest::Allocate {
            id: buffer.id,
            label: label.to_owned(),
            bytes,
        };
        self.send(self.holders(&buffer), request, &[])?;
        Ok(Handle::new(buffer))
    }

    /// Gives rank 0's answer.
    fn start(&self, recording: &Remote, timed: bool) -> Result<Vec<u8>> {
        let request = |rank| RankRequest::Submit {
            id: recording.id,
            timed: timed && rank == 0,
        };
        let started = (self.readers).after_their_turn(|| self.send(self.everyone(), request, &[]));
        match started {
            Ok(mut answers) => Ok(answers.swap_remove(0)),
            // All have stopped, and the one that failed knows why.
            Err(error) => {
                (self.send(self.everyone(), |_| RankRequest::Answer, &[])).and(Err(error))
            }
        }
    }
}

fn least(a: Limits, b: Limits) -> Limits {
    Limits {
        binding_bytes: a.binding_bytes.min(b.binding_bytes),
        workgroup_invocations: a.workgroup_invocations.min(b.workgroup_invocations),
        workgroup_bytes: a.workgroup_bytes.min(b.workgroup_bytes),
        workgroups: [0, 1, 2].map(|axis| a.workgroups[axis].min(b.workgroups[axis])),
        subgroups: a.subgroups && b.subgroups,
        ..a
    }
}

impl Driver for MultiDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    fn free_memory(&self) -> Option<u64> {
        let answers = self.send(self.everyone(), |_| RankRequest::FreeMemory, &[]);
        let each = |answer: &Vec<u8>| parse::<Option<u64>>(answer).ok()?;
        answers.ok()?.iter().map(each).sum()
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn readings(&self) -> Vec<crate::sensors::Reading> {
        let answers = self.send(self.everyone(), |_| RankRequest::Sensors, &[]);
        let each = |answer: Vec<u8>| parse::<Vec<_>>(&answer).unwrap_or_default();
        answers.into_iter().flatten().flat_map(each).collect()
    }

    fn allocate(&self, label: &str, bytes: u64) -> Result<Handle> {
        self.allocate_for(None, label, bytes)
    }

    fn allocate_on(&self, rank: usize, label: &str, bytes: u64) -> Result<Handle> {
        self.allocate_for(Some(rank), label, bytes)
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()> {
        self.write_repeated(buffer, offset, bytes, 1)
    }

    fn write_repeated(&self, buffer: &Handle, offset: u64, bytes: &[u8], times: u64) -> Result<()> {
        let buffer: &Remote = buffer.get()?;
        let (id, whom) = (buffer.id, self.holders(buffer));
        self.send(
            whom.clone(),
            |_| RankRequest::Write { id, offset, times },
            bytes,
        )?;
        if self.unanswered_bytes.fetch_add(bytes.len() as u64, Relaxed) > MAX_UNANSWERED_BYTES {
            self.unanswered_bytes.store(0, Relaxed);
            self.send(whom, |_| RankRequest::Answer, &[])?;
        }
        Ok(())
    }

    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>> {
        let &Remote { id, rank, .. } = buffer.get()?;
        let request = |_| RankRequest::Read {
            id,
            bytes: bytes.clone(),
        };
        let _turn = self.readers.turn();
        Ok(match rank {
            None | Some(0) => lock(&self.workers.leader).start_read(id, bytes)?,
            Some(other) => Box::new(self.send(other..other + 1, request, &[])?.swap_remove(0)),
        })
    }

    fn compile(&self, program: &Program) -> Result<Handle> {
        rank::know_cpu_kernels(program.source.cpu_kernels);
        let kernel = self.remote(None, 0);
        let request = |_| RankRequest::Compile {
            id: kernel.id,
            source: program.source.clone(),
        };
        self.send(self.everyone(), request, &[])?;
        Ok(Handle::new(kernel))
    }

    fn record(&self, work: &[Work]) -> Result<Handle> {
        let (mut shares, places) = commands::share_out(work, self.info.ranks)?;
        let mut recording = self.remote(None, 0);
        recording.places = (places, work.len());
        let request = |rank: usize| RankRequest::Record {
            id: recording.id,
            entries: std::mem::take(&mut shares[rank]),
        };
        self.send(self.everyone(), request, &[])?;
        Ok(Handle::new(recording))
    }

    /// If the recording has collectives, this returns only after the last of them.
    fn submit(&self, recording: &Handle) -> Result<()> {
        self.start(recording.get()?, false).map(drop)
    }

    /// The seconds are rank 0's. Its waits for the others count as the time of the collectives.
    fn time(&self, recording: &Handle) -> Result<Vec<f64>> {
        let recording: &Remote = recording.get()?;
        let own: Vec<f64> = parse(&self.start(recording, true)?)?;
        let (places, length) = &recording.places;
        let mut seconds = vec![0.0; *length];
        for (&place, own) in places.iter().zip(own) {
            seconds[place] = own;
        }
        Ok(seconds)
    }

    fn finish(&self) -> Result<()> {
        (self.send(self.everyone(), |_| RankRequest::Finish, &[])).map(drop)
    }
}
