//! The reductions and the linear algebra, on arrays far larger than any cache.

use std::time::{Duration, Instant};

use marsilea_device::{DeviceKind, Element, Real};
use rayon::prelude::*;

use super::{Bench, Event, Meter, Row, SECONDS_A_TIMING, Timing, copy};
use crate::check::compute::{Arrays, Call, Case, LinearCase, REDUCTIONS, ReductionCase};
use crate::compute::{Plan, Planner, Routine};
use crate::tuning::Tunable;
use crate::{Device, Precision, Result};

const TIMED_REDUCTIONS: [&str; 5] = ["sum", "dot", "norm", "max", "complex_product"];
/// gemm's matrices grow up to this side, while one product stays under this many seconds.
const LARGEST_GEMM: usize = 4096;
const LONGEST_GEMM: f64 = 0.3;
/// A graphics driver raises a card's clocks only after it has been busy for some tenths of a second.
const WARM_UP: Duration = Duration::from_millis(700);

/// One row to be measured.
struct Job<'a> {
    name: String,
    case: Box<dyn Case + 'a>,
    size: usize,
    counts_operations: bool,
}

/// Operands to time routines on.
pub(super) struct Workload {
    pub planner: Planner,
    arrays: Arrays,
    len: usize,
    /// Of a square matrix, and of gemm's.
    side: usize,
    gemm_side: usize,
}

impl Workload {
    /// With arrays of `len` reals or, by default, of a size that suits the device.
    pub fn new(
        device: &Device,
        precision: Precision,
        len: Option<usize>,
        with_gemm: bool,
    ) -> Result<Self> {
        let usual = || {
            let most = match device.info().kind {
                DeviceKind::DiscreteGpu => 1 << 30,
                DeviceKind::Software => 1 << 24,
                _ => 1 << 28,
            };
            copy::buffer_bytes(device).min(most) as usize / 1024 * 1024 / Real::size(precision)
        };
        let (is_given, len) = (len.is_some(), len.unwrap_or_else(usual));
        let side = if is_given {
            len.isqrt()
        } else {
            len.isqrt() / 64 * 64
        };
        let mut workload = Self {
            planner: Planner::new(device)?,
            arrays: Arrays::new(device, precision, len)?,
            len,
            side,
            gemm_side: if is_given { side } else { side.min(256) },
        };
        while with_gemm && 2 * workload.gemm_side <= side.min(LARGEST_GEMM) {
            let plan = workload.linear(Routine::GemmNn).0.plan(&workload.planner)?;
            if 8.0 * workload.planner.seconds(&plan, 0.0, 1)? > LONGEST_GEMM {
                break;
            }
            workload.gemm_side *= 2;
        }
        Ok(workload)
    }

    /// With its size: the elements of a vector, or the side of a matrix.
    pub fn linear(&self, routine: Routine) -> (LinearCase<'_>, usize) {
        let size = match routine {
            Routine::Axpy => self.len,
            _ if routine.is_gemm() => self.gemm_side,
            _ => self.side,
        };
        let call = Call::plain(routine, [size; 3]);
        (LinearCase::new(&self.arrays, call), size)
    }

    fn jobs(&self, [reductions, linear]: [bool; 2]) -> Result<Vec<Job<'_>>> {
        let mut jobs = Vec::new();
        for name in TIMED_REDUCTIONS.into_iter().filter(|_| reductions) {
            let (case, size) = self.reduction(name)?;
            jobs.push(Job {
                name: format!("reduce/{name}"),
                case: Box::new(case),
                size,
                counts_operations: false,
            });
        }
        for routine in Routine::LINEAR.into_iter().filter(|_| linear) {
            let (case, size) = self.linear(routine);
            jobs.push(Job {
                name: format!("linalg/{}", routine.name()),
                case: Box::new(case),
                size,
                counts_operations: routine.is_gemm(),
            });
        }
        Ok(jobs)
    }

    /// One of [`REDUCTIONS`], with the number of its elements.
    pub fn reduction(&self, name: &str) -> Result<(ReductionCase<'_>, usize)> {
        let found = REDUCTIONS.into_iter().find(|(each, ..)| *each == name);
        let (_, operation, is_complex) = found.expect("only known reductions are named");
        let len = self.len >> u8::from(is_complex);
        let case = ReductionCase::new(&self.arrays, operation, is_complex, len)?;
        Ok((case, len))
    }
}

impl Bench {
    /// The reductions, the linear algebra or both, on arrays of `len` reals if that is given.
    pub fn compute(
        &self,
        precision: Precision,
        len: Option<usize>,
        [reductions, linear]: [bool; 2],
        tell: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let workload = Workload::new(&self.device, precision, len, linear)?;
        // The host's work comes first, so that the device does not idle between the timings.
        let (planner, jobs) = (&workload.planner, workload.jobs([reductions, linear])?);
        let plans = jobs.par_iter().map(|job| job.case.plan(planner));
        let plans: Vec<Plan> = plans.collect::<Result<_>>()?;
        let start = Instant::now();
        while self.device.info().kind.is_gpu() && start.elapsed() < WARM_UP {
            planner.seconds(&plans[0], SECONDS_A_TIMING, 1)?;
        }

        for (job, plan) in jobs.iter().zip(&plans) {
            let [bytes, operations] = job.case.work();
            let meter = Meter::start(&self.device);
            let timing = Timing {
                seconds: planner.timings(plan, SECONDS_A_TIMING, self.count)?,
                load: meter.stop(),
                bytes,
                verified: job.case.score(planner)?.passed(),
            };
            let work = if job.counts_operations {
                (operations / 1e12, "TFLOP/s")
            } else {
                (bytes / 1e9, "GB/s")
            };
            let row = self.row(&job.name, job.size as u64, &timing, work);
            tell(Row { precision, ..row }.into())?;
        }
        Ok(())
    }
}
