//! The rate at which a device copies its own memory.

use std::ops::Range;
use std::time::Instant;

use marsilea_device::{Buffer, Command, DeviceKind, Element};
use marsilea_kernels::BUILT_IN;

use super::{Bench, COPY, Meter, Row, SECONDS_A_TIMING, Timing};
use crate::provenance::Provenance;
use crate::tuning::seconds_each;
use crate::{Device, Precision, Result};

type Quad = [u32; 4];

/// The elements in a row of the launch, and in one transfer to or from the host.
const ROW: usize = 1 << 18;

impl Bench {
    /// Measures the copy rate.
    pub fn new(device: Device, precision: Precision, count: u32) -> Result<Self> {
        Ok(Self {
            copy: measure(&device, count)?,
            provenance: Provenance::of(&device),
            device,
            precision,
            count,
            is_brief: false,
        })
    }

    pub fn copy_row(&self) -> Row {
        let bytes = self.copy.bytes;
        self.row(COPY, bytes as u64 / 2, &self.copy, (bytes / 1e9, "GB/s"))
    }
}

/// The faster of a kernel and the device's own buffer copy.
fn measure(device: &Device, count: u32) -> Result<Timing> {
    let rows = (buffer_bytes(device) as usize / (ROW * size_of::<Quad>())).max(1);
    let buffer = |label| device.buffer::<Quad>(label, rows * ROW, Precision::F32);
    let original = buffer("copy: original")?;
    for row in 0..rows {
        original.write(row * ROW, &pattern(row).1)?;
    }

    let copy = |duplicate: &Buffer<Quad>| by_kernel(device, &original, duplicate);
    let by_kernel = time(device, buffer("copy: by kernel")?, count, copy)?;
    let by_device = time(device, buffer("copy: by device")?, count, |duplicate| {
        original.copy_to(0..original.len(), duplicate, 0)
    })?;
    let verified = by_kernel.verified && by_device.verified;
    let faster = std::cmp::max_by(by_kernel, by_device, |a, b| {
        a.bytes_per_second().total_cmp(&b.bytes_per_second())
    });
    Ok(Timing { verified, ..faster })
}

/// Keeps a discrete GPU busy for a moment. Its clocks fall while the host sets a run up, and under
/// Vulkan they take longer to rise again than a short benchmark lasts.
pub(super) fn raise_clocks(device: &Device) -> Result<()> {
    const SECONDS: f64 = 0.4;
    if device.info().kind != DeviceKind::DiscreteGpu {
        return Ok(());
    }
    let buffer = || device.buffer::<Quad>("warm-up", 16 * ROW, Precision::F32);
    let (from, to) = (buffer()?, buffer()?);
    let copies = device.record(&vec![by_kernel(device, &from, &to)?; 200])?;
    let start = Instant::now();
    while start.elapsed().as_secs_f64() < SECONDS {
        copies.submit()?;
        device.finish()?;
    }
    Ok(())
}

fn by_kernel(device: &Device, from: &Buffer<Quad>, to: &Buffer<Quad>) -> Result<Command> {
    let kernel = device.compile(BUILT_IN.compose("common/copy", &[])?)?;
    let (across, rows) = (ROW as u32 / kernel.workgroup_size()[0], from.len() / ROW);
    let width = u32::to_bytes(&[ROW as u32], Precision::F32);
    let buffers = [("original", from.storage()), ("duplicate", to.storage())];
    kernel.launch(width, &buffers, [across, rows as u32, 1])
}

/// Far more than any cache holds, where the device has the room.
pub(super) fn buffer_bytes(device: &Device) -> u64 {
    let info = device.info();
    let wanted = match info.kind {
        DeviceKind::DiscreteGpu | DeviceKind::Cpu => 1 << 30,
        _ => 1 << 28,
    };
    let room = device
        .free_memory()
        .map_or(1 << 28, |free| free / 8 / info.ranks as u64);
    room.min(wanted).min(info.limits.binding_bytes)
}

/// A row's elements and their values, of which none is zero and no two are alike.
fn pattern(row: usize) -> (Range<usize>, Vec<Quad>) {
    let elements = row * ROW..(row + 1) * ROW;
    // An odd multiplier scatters the bits, so that a device cannot compress them.
    let word = |index: usize| (index as u32).wrapping_mul(0x9e37_79b1);
    let quad = |index: usize| [1, 2, 3, 4].map(|part| word(4 * index + part));
    (elements.clone(), elements.map(quad).collect())
}

fn time(
    device: &Device,
    duplicate: Buffer<Quad>,
    count: u32,
    copy: impl FnOnce(&Buffer<Quad>) -> Result<Command>,
) -> Result<Timing> {
    let command = copy(&duplicate)?;
    let meter = Meter::start(device);
    let seconds = seconds_each(device, &[command], SECONDS_A_TIMING, count)?;
    let load = meter.stop();

    let mut verified = true;
    for (elements, values) in (0..duplicate.len() / ROW).map(pattern) {
        verified &= duplicate.read(elements)?.wait()? == values;
    }
    Ok(Timing {
        seconds,
        bytes: 2.0 * (duplicate.len() * size_of::<Quad>()) as f64,
        verified,
        load,
    })
}
