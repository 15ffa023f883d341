//! A run's kernels, and which variant of its scheme's it takes.

use marsilea_device::Kernel;
use marsilea_kernels::BUILT_IN;
use marsilea_shader::Source;

use super::conduits::Conduits;
use super::encoding::Depths;
use super::memory::{Memory, has_sinks};
use super::tiling::{DEFAULT_LANES, is_small_and_wet, resident_lanes};
use super::weirs;
use crate::water::problem::Problem;
use crate::water::{Options, Scheme};
use crate::{Device, Precision, Result};

/// The overrides that leave a part out of a kernel.
const PARTS: [&str; 7] = [
    "MAY_KEEP_MAXIMA",
    "MAY_KEEP_PEAKS",
    "MAY_HAVE_REMAINDERS",
    "MAY_HAVE_MAPS",
    "MAY_HAVE_SINKS",
    "MAY_LEAK",
    "MAY_RAIN",
];

/// Those for parts that few runs have. A grid of any size leaves them out, on a device that can. A
/// flat-bed scheme has only the first three.
const RARE_PARTS: [&str; 9] = [
    "WITH_EXTRA_MAPS",
    "WITH_WAVE_MAPS",
    "WITH_SOIL",
    "WITH_RAIN_LOSSES",
    "WITH_RAIN_GRID",
    "WITH_WEIRS",
    "WITH_SPHERE",
    "WITH_OCEAN",
    "WITH_RUPTURE",
];

/// Whether a run uses each of `PARTS`.
type Uses = [bool; PARTS.len()];

pub(super) struct Kernels {
    pub sweep: Kernel,
    pub controller: Kernel,
    /// Of culverts and pumps, if there are any.
    pub transfer: Option<Kernel>,
}

impl Kernels {
    pub fn compile(
        device: &Device,
        problem: &Problem,
        options: &Options,
        memory: &Memory,
    ) -> Result<Self> {
        let choices = [("precision", options.precision.name())];
        let controller =
            || device.compile(BUILT_IN.compose("water/time_step_controller", &choices)?);
        let transfer =
            || (memory.conduits.as_ref()).map(|_| Conduits::compile(device, options.precision));
        let (sweep, (controller, transfer)) = rayon::join(
            || device.compile(source(device, problem, options, memory)?),
            || rayon::join(controller, transfer),
        );
        Ok(Self {
            sweep: sweep?,
            controller: controller?,
            transfer: transfer.transpose()?,
        })
    }
}

/// The run's sweep. On a large grid it leaves out whatever the run has no use for.
fn source(
    device: &Device,
    problem: &Problem,
    options: &Options,
    memory: &Memory,
) -> Result<Source> {
    let uses = [
        options.maxima,
        // Without the peaks, NVIDIA's Vulkan driver makes a terrain kernel that is a third slower.
        options.keeps_peaks() || !problem.scheme.is_flat(),
        memory.ground.encoding.depths != Depths::Plain,
        memory.ground.planes.weirs > 1,
        has_sinks(problem),
        memory.leaks,
        !problem.rain.is_zero(),
    ];
    let gains = device.info().gains_by_specialising(problem.cells);
    let is_specialised = options.specialised.unwrap_or(gains);
    let mut source = match is_specialised {
        true => specialised(
            problem.scheme,
            options.precision,
            uses,
            resident_lanes(problem),
        )?,
        false => plain(problem.scheme, options.precision)?,
    };
    // Only a back end that counts its multiprocessors takes a bound on registers.
    let bounds_registers = device.info().limits.multiprocessors.is_some();
    if is_specialised && bounds_registers && !problem.scheme.is_flat() {
        source = for_bounded_registers(source, is_small_and_wet(problem));
    }
    let rare_uses = [
        memory.cell_records.has_extra_maxima,
        memory.cell_records.has_wave_maxima,
        problem.losses.has_soil(),
        problem.losses.takes_rain(),
        problem.rain_grid.is_some(),
        weirs::planes(problem) > 0,
        problem.sphere.is_some(),
        problem.sea_level.is_some(),
        problem.rupture.is_some(),
    ];
    let source = match device.info().limits.precompiled {
        true => source,
        false => with_rare_parts(source, problem.scheme, rare_uses),
    };
    Ok(match memory.tiles.tiling.lanes {
        DEFAULT_LANES => source,
        lanes => source.with_override("LANES", lanes.into()),
    })
}

/// Every scheme's kernel as a large grid has it: with all its parts, or with each set of them that
/// a run can use.
pub(crate) fn specialised_kernels(every_use: bool) -> Result<Vec<Source>> {
    let mut kernels = Vec::new();
    for &scheme in Scheme::ALL {
        let sets = if every_use { 1 << parts_of(scheme) } else { 1 };
        for left_out in 0..sets {
            let uses: Uses = std::array::from_fn(|part| left_out >> part & 1 == 0);
            let [keeps_maxima, keeps_peaks, ..] = uses;
            if !keeps_peaks && (keeps_maxima || !scheme.is_flat()) {
                continue;
            }
            for precision in [Precision::F64, Precision::F32] {
                let source = specialised(scheme, precision, uses, scheme.resident_lanes())?;
                if left_out == 0 && !scheme.is_flat() {
                    kernels.push(with_rare_parts(source.clone(), scheme, [true; _]));
                    let small = for_bounded_registers(source.clone(), true);
                    kernels.push(with_rare_parts(small, scheme, [false; _]));
                }
                kernels.push(with_rare_parts(source, scheme, [false; _]));
            }
        }
    }
    Ok(kernels)
}

/// The terrain kernel in the forms that are quicker only if its registers are bounded.
fn for_bounded_registers(source: Source, is_small: bool) -> Source {
    (source.with_override("BOUNDS_REGISTERS", 1.0)).with_override("SMALL_GRID", is_small.into())
}

fn with_rare_parts(source: Source, scheme: Scheme, uses: [bool; RARE_PARTS.len()]) -> Source {
    let count = if scheme.is_flat() { 3 } else { uses.len() };
    let parts = RARE_PARTS[..count].iter().zip(uses);
    parts.fold(source, |source, (name, is_used)| {
        source.with_override(name, is_used.into())
    })
}

/// How many of `PARTS` a scheme has.
fn parts_of(scheme: Scheme) -> usize {
    if scheme.is_flat() { 3 } else { PARTS.len() }
}

fn plain(scheme: Scheme, precision: Precision) -> Result<Source> {
    let name = ["water/terrain/step", "water/flat/step"][usize::from(scheme.is_flat())];
    let choices = [("precision", precision.name()), ("scheme", scheme.name())];
    Ok(BUILT_IN.compose(name, &choices)?)
}

fn specialised(
    scheme: Scheme,
    precision: Precision,
    uses: Uses,
    resident_lanes: u32,
) -> Result<Source> {
    let resident_lanes = precision.pick(None, Some(resident_lanes));
    let source = plain(scheme, precision)?.specialised(resident_lanes);
    let parts = PARTS[..parts_of(scheme)].iter().zip(uses);
    Ok(parts.fold(source, |source, (name, is_used)| {
        source.with_override(name, is_used.into())
    }))
}
