//! What the binding costs: matrix addition and multiplication in plain Rust, by a kernel launched
//! through the public API, and by the same kernel in a program built with nvcc.

mod native;

use std::ops::{Add, Mul};
use std::time::Instant;

use bytemuck::{cast_slice, pod_collect_to_vec};
use marsilea_device::DeviceKind;
use rayon::prelude::*;

use super::{Bench, Event, Load, Row, Timing, timings};
use crate::compute::{Buffer, Float, Kernel, Matrix, Routines};
use crate::{Error, Precision, Result};
use native::Native;

const CUDA_KERNELS: &str = include_str!("kernels.cu");
const WGSL_KERNELS: &str = include_str!("kernels.wgsl");
const NATIVE_MAIN: &str = include_str!("native.cu");
const BLOCK: [u32; 3] = [16, 16, 1];
/// The kernels index with 32 bits, and the sums of the inputs stay exact in f32.
const LARGEST_SIDE: u32 = 16_384;

/// One way to compute the operation: the seconds of each timing, and its result.
type Column<T> = (Vec<f64>, Vec<T>);

trait Real:
    Float + From<f32> + Add<Output = Self> + Mul<Output = Self> + PartialEq + Send + Sync
{
}
impl Real for f32 {}
impl Real for f64 {}

struct Comparison<'a, T> {
    bench: &'a Bench,
    precision: Precision,
    side: u32,
    count: u32,
    inputs: [Vec<T>; 2],
}

impl Bench {
    /// Each column's time is that of `count` operations.
    pub fn matrix(
        &self,
        precision: Precision,
        side: Option<u32>,
        count: u32,
        tell: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let side = side.unwrap_or(match self.device.info().kind {
            DeviceKind::DiscreteGpu => 2048,
            DeviceKind::Software => 256,
            _ => 512,
        });
        if side > LARGEST_SIDE {
            return Err(Error::Usage(format!(
                "the matrix benchmark takes sizes up to {LARGEST_SIDE}"
            )));
        }
        self.device
            .require_memory(u64::from(side).pow(2) * precision.pick(24, 12))?;
        match precision {
            Precision::F64 => Comparison::<f64>::new(self, precision, side, count).run(tell),
            _ => Comparison::<f32>::new(self, precision, side, count).run(tell),
        }
    }
}

impl<'a, T: Real> Comparison<'a, T> {
    /// The inputs are small whole numbers, so that every order of summing gives the same bits.
    fn new(bench: &'a Bench, precision: Precision, side: u32, count: u32) -> Self {
        let matrix = |multiplier: u32| {
            let hash = |at: u32| at.wrapping_mul(at ^ multiplier).wrapping_mul(multiplier);
            let element = |at| T::from((hash(at) >> 27) as f32 - 16.0);
            (0..side * side).map(element).collect()
        };
        let inputs = [0x9e37_79b1, 0x85eb_ca6b].map(matrix);
        Self {
            bench,
            precision,
            side,
            count,
            inputs,
        }
    }

    fn run(&self, tell: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
        let program = self.in_cuda(&format!("{CUDA_KERNELS}\n{NATIVE_MAIN}"));
        let [a, b] = &self.inputs;
        let native = match self.bench.device.info().kind {
            DeviceKind::Cpu | DeviceKind::Software => Err("the device is no GPU".to_owned()),
            _ => Native::build(&program, [cast_slice(a), cast_slice(b)]),
        };
        let (side, count) = (f64::from(self.side), f64::from(self.count));
        let bytes = 3.0 * side * side * count * size_of::<T>() as f64;
        let operations = 2.0 * side.powi(3) * count;

        for (operation, work) in [
            ("add", (bytes / 1e9, "GB/s")),
            ("multiply", (operations / 1e12, "TFLOP/s")),
        ] {
            let (host, binding) = (self.on_host(operation), self.by_binding(operation)?);
            let native = (native.as_ref().map_err(Clone::clone))
                .and_then(|native| self.natively(native, operation));
            // Each is compared with another's result.
            let columns = [
                ("host", Ok(&host), &binding),
                ("binding", Ok(&binding), &host),
                ("native", native.as_ref(), &host),
            ];
            for (column, outcome, (_, other)) in columns {
                let name = format!("matrix/{operation}/{column}");
                tell(match outcome {
                    Ok((seconds, result)) => {
                        let timing = Timing {
                            seconds: seconds.clone(),
                            load: Load::default(),
                            bytes,
                            verified: result == other,
                        };
                        let row = self.bench.row(&name, self.side.into(), &timing, work);
                        Event::from(Row {
                            precision: self.precision,
                            ..row
                        })
                    }
                    Err(reason) => Event::LeftOut {
                        name,
                        reason: reason.clone(),
                    },
                })?;
            }
        }
        Ok(())
    }

    fn in_cuda(&self, text: &str) -> String {
        text.replace("real", self.precision.pick("double", "float"))
    }

    /// How many timings follow the warm-up. An addition is short: noisy, and cheap to repeat.
    fn timings(operation: &str) -> u32 {
        if operation == "add" { 101 } else { 3 }
    }

    fn on_host(&self, operation: &str) -> Column<T> {
        let (side, [a, b]) = (self.side as usize, &self.inputs);
        let mut c = vec![T::zeroed(); a.len()];
        let start = Instant::now();
        for _ in 0..self.count {
            let rows = c
                .par_chunks_mut(side)
                .zip(a.par_chunks(side).zip(b.par_chunks(side)));
            rows.for_each(|(c, (a_row, b_row))| {
                if operation == "add" {
                    c.iter_mut()
                        .zip(a_row.iter().zip(b_row))
                        .for_each(|(c, (a, b))| *c = *a + *b);
                    return;
                }
                c.fill(T::zeroed());
                for (a, b_row) in a_row.iter().zip(b.chunks(side)) {
                    c.iter_mut().zip(b_row).for_each(|(c, b)| *c = *c + *a * *b);
                }
            });
        }
        (vec![start.elapsed().as_secs_f64()], c)
    }

    /// With the CUDA C where the device takes that, else with its WGSL twin, else with the
    /// library's own routines.
    fn by_binding(&self, operation: &str) -> Result<Column<T>> {
        let (device, side) = (&self.bench.device, self.side);
        let a = Buffer::from_slice(device, &self.inputs[0])?;
        let b = Buffer::from_slice(device, &self.inputs[1])?;
        let c = Buffer::zeros(device, self.inputs[0].len())?;
        let time = |once: &dyn Fn() -> Result<()>| {
            let all = || {
                let start = Instant::now();
                (0..self.count).try_for_each(|_| once())?;
                device.finish().map(|()| start.elapsed().as_secs_f64())
            };
            all()?;
            Ok((timings(Self::timings(operation), all)?, c.to_vec()?))
        };

        let cuda = self.in_cuda(CUDA_KERNELS);
        let wgsl = WGSL_KERNELS.replace("real", self.precision.name());
        let wgsl = wgsl.replace("OPERATION", operation);
        // SAFETY: the kernels stay within `side` squared elements, which each buffer has.
        let kernel = match unsafe { Kernel::cuda(device, operation, &cuda, BLOCK) } {
            Err(Error::NoDevice(_)) => Kernel::wgsl(device, operation, &wgsl),
            compiled => compiled,
        };
        if !matches!(kernel, Err(Error::NoDevice(_))) {
            let (kernel, groups) = (kernel?, side.div_ceil(BLOCK[0]));
            return time(&|| kernel.launch([groups, groups, 1], &[&side, &a, &b, &c]));
        }
        let (routines, one, zero) = (Routines::new(device)?, T::from(1.0), T::zeroed());
        let [a, b, c] =
            [&a, &b, &c].map(|buffer| Matrix::row_major(buffer, side as usize, side as usize));
        time(&|| match operation {
            "add" => routines
                .matrix_axpy(one, a, zero, c)
                .and_then(|()| routines.matrix_axpy(one, b, one, c)),
            _ => routines.gemm(one, a, b, zero, c),
        })
    }

    fn natively(&self, native: &Native, operation: &str) -> std::result::Result<Column<T>, String> {
        let (name, timings) = (&self.bench.device.info().name, Self::timings(operation));
        let (seconds, result) =
            native.run(name, operation, [self.side, self.count, timings + 1])?;
        // The first is the warm-up.
        Ok((seconds[1..].to_vec(), pod_collect_to_vec(&result)))
    }
}
