//! The cpu back end: the kernels that were translated to Rust at build time, on a pool of threads.
//!
//! Every call does its work before it returns.

mod memory;
mod recording;
mod team;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use marsilea_base::{host, lock};
use marsilea_shader::runtime::{Level, Region};
use marsilea_shader::{Access, Program};

use super::driver::{Candidate, Driver, Found, Handle, Transfer, Work};
use super::info::Limits;
use super::{Backend, DeviceInfo, DeviceKind, Request};
use crate::{Error, Result};
use memory::Allocation;
use recording::{Kernel, Step};
use team::Team;

/// Names the highest instruction set to use.
const LEVEL_VARIABLE: &str = "MARSILEA_SIMD";
const MAX_THREADS: usize = 4096;

struct CpuDriver {
    info: DeviceInfo,
    level: Level,
    /// Whoever holds this may use the buffers.
    team: Mutex<Team>,
}

pub(crate) fn find(request: &Request) -> Found {
    let wanted = std::env::var_os(LEVEL_VARIABLE).unwrap_or_default();
    let level = level_up_to(&wanted.to_string_lossy());
    let threads = request
        .threads
        .or_else(host::openmp_threads)
        .or(std::thread::available_parallelism().ok());
    Ok(vec![candidate(level, threads.map_or(1, NonZeroUsize::get))])
}

/// One thread, with the instructions that every processor has.
pub(crate) fn modest() -> Candidate {
    candidate(Ok(Level::Baseline), 1)
}

/// The processor at each level that it has, each with another number of threads.
#[cfg(any(test, feature = "testing"))]
pub fn at_every_level() -> Vec<crate::Device> {
    let open = |(level, threads)| (candidate(Ok(level), threads).open)().unwrap();
    let drivers = Level::available().zip([1, 3, 8]).map(open);
    drivers.map(crate::Device::of).collect()
}

/// The best level that the processor has, and that is no higher than the one named, if one is.
fn level_up_to(name: &str) -> Result<Level> {
    let named = Level::ALL
        .iter()
        .find(|level| level.name().eq_ignore_ascii_case(name.trim()));
    if named.is_none() && !name.is_empty() {
        let names: Vec<&str> = Level::ALL.iter().map(|level| level.name()).collect();
        return Err(Error::Usage(format!(
            "{LEVEL_VARIABLE} is `{name}`, and must be one of {}",
            names.join(", ")
        )));
    }
    let allowed = Level::available().filter(|level| named.is_none_or(|limit| level <= limit));
    Ok(allowed.last().unwrap_or(Level::Baseline))
}

/// A bad setting is reported on opening, so that it never makes `auto` fall back on a slow driver.
fn candidate(level: Result<Level>, threads: usize) -> Candidate {
    let info = describe(
        level.as_ref().map_or("unknown", |level| level.name()),
        threads,
    );
    Candidate {
        info: info.clone(),
        open: Box::new(move || {
            if threads > MAX_THREADS {
                return Err(Error::Usage(format!(
                    "{threads} threads are too many: the limit is {MAX_THREADS}"
                )));
            }
            Ok(Arc::new(CpuDriver {
                info,
                level: level?,
                team: Mutex::new(Team::new(threads)?),
            }))
        }),
    }
}

fn describe(level: &str, threads: usize) -> DeviceInfo {
    let architecture = std::env::consts::ARCH;
    DeviceInfo {
        backend: Backend::Cpu,
        name: crate::sensors::processor(),
        kind: DeviceKind::Cpu,
        driver: format!(
            "{architecture} {level}, {threads} thread{}",
            if threads == 1 { "" } else { "s" }
        ),
        memory: host::memory().map(|(total, _)| total),
        f64: true,
        exact_arithmetic: true,
        timestamps: true,
        ranks: 1,
        threads,
        limits: Limits {
            // Translated kernels count in words, with 32 bits.
            binding_bytes: (4 * u64::from(u32::MAX)).min(isize::MAX as u64),
            workgroup_invocations: 1024,
            workgroup_bytes: 256 << 10,
            // Their product fits 64 bits.
            workgroups: [i32::MAX as u32, u16::MAX.into(), u16::MAX.into()],
            subgroups: false,
            precompiled: true,
            multiprocessors: None,
        },
    }
}

impl CpuDriver {
    fn team(&self) -> MutexGuard<'_, Team> {
        lock(&self.team)
    }
}

impl Driver for CpuDriver {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Option<u64> {
        host::memory().map(|(_, available)| available)
    }

    fn allocate(&self, _label: &str, bytes: u64) -> Result<Handle> {
        // The system promises memory that it does not have, and kills whoever then touches it.
        let available = (bytes > 64 << 20).then(|| self.free_memory()).flatten();
        let fits = available.is_none_or(|available| bytes <= available);
        let Some(mut allocation) = fits.then(|| Allocation::new(bytes as usize)).flatten() else {
            return Err(Error::out_of_memory(
                &self.info.name,
                bytes,
                available.filter(|_| !fits),
            ));
        };
        allocation.touch(&self.team());
        Ok(Handle::new(allocation))
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()> {
        let to = buffer.get::<Allocation>()?.part(offset, bytes.len() as u64);
        let from = Region {
            start: bytes.as_ptr().cast_mut(),
            ..to
        };
        // SAFETY: the slice is only read, and the lock keeps others from the buffer.
        unsafe { memory::copy(&self.team(), &from, &to) };
        Ok(())
    }

    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>> {
        let from = buffer
            .get::<Allocation>()?
            .part(bytes.start, bytes.end - bytes.start);
        let mut copied = vec![0; from.bytes];
        let to = Region {
            start: copied.as_mut_ptr(),
            ..from
        };
        // SAFETY: the vector is ours, and the lock keeps others from the buffer.
        unsafe { memory::copy(&self.team(), &from, &to) };
        Ok(Box::new(copied))
    }

    fn compile(&self, program: &Program) -> Result<Handle> {
        let source = &program.source;
        let Some(run) = source.cpu_kernel() else {
            return Err(Error::NoDevice(format!(
                "the processor cannot run {}: it has only the built-in kernels, with their default overrides",
                source.name
            )));
        };
        let parameters_at = program
            .bindings
            .iter()
            .position(|each| each.access == Access::Parameters);
        Ok(Handle::new(Kernel { run, parameters_at }))
    }

    fn record(&self, work: &[Work]) -> Result<Handle> {
        let steps = work.iter().map(Step::new).collect::<Result<Vec<_>>>()?;
        Ok(Handle::new(steps))
    }

    fn submit(&self, recording: &Handle) -> Result<()> {
        self.time(recording).map(drop)
    }

    fn time(&self, recording: &Handle) -> Result<Vec<f64>> {
        let steps: &Vec<Step> = recording.get()?;
        let team = &*self.team();
        // SAFETY: the level was detected, and the lock keeps others from the buffers.
        let run = |step: &Step| unsafe { step.run(team, self.level) }.as_secs_f64();
        Ok(team.lead(|| steps.iter().map(run).collect()))
    }

    fn finish(&self) -> Result<()> {
        drop(self.team());
        Ok(())
    }
}
