//! What every routine needs: its tuning profile, its compiled kernels, scratch buffers and checks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use marsilea_base::lock;
use marsilea_device::{Buffer, Command, Kernel, Storage};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::gemm_tiling::GemmTiling;
use super::host_gemm::HostGemm;
use super::routine::Routine;
use super::stream_profile::{MAX_GROUPS, StreamProfile};
use super::variant::Variant;
use crate::compute::View;
use crate::tuning::{self, Database, Tunable};
use crate::{Device, Error, Precision, Result};

/// Room for a partial result from every workgroup of the largest launch.
pub(super) const SCRATCH_BYTES: usize = 4 << 20;
/// Work that can be run any number of times.
pub(crate) enum Plan {
    Launches(Vec<Command>),
    Host(Box<HostGemm>),
}

#[derive(Clone)]
pub(crate) struct Planner {
    pub(super) shared: Arc<Shared>,
    /// A profile that replaces the database's for one routine, while it is tuned or tested.
    pinned: Option<(Routine, Value)>,
    /// A tiling that every gemm gets, whatever its size, while it is checked.
    pub(super) pinned_tiling: Option<GemmTiling>,
}

pub(super) struct Shared {
    device: Device,
    database: Database,
    /// What the database has chosen so far, by routine and precision.
    profiles: Mutex<HashMap<(Routine, &'static str), Value>>,
    kernels: Mutex<HashMap<Variant, Kernel>>,
    pub(super) partials: Storage,
    /// For partial results that `partials` has no room for, from the first that needs it.
    large_partials: Mutex<Option<Buffer<u32>>>,
    /// Where a reduction's results, and an extreme's index, go if the caller gives no buffer.
    pub(super) results: Storage,
    pub(super) index: Storage,
    /// Held from a plan's first launch until its results are read, since plans share those buffers.
    pub(super) scratch_lock: Mutex<()>,
}

impl Planner {
    pub fn new(device: &Device) -> Result<Self> {
        let shared = Shared {
            device: device.clone(),
            database: Database::load(),
            profiles: Mutex::default(),
            kernels: Mutex::default(),
            partials: device.storage("partial results", SCRATCH_BYTES)?,
            large_partials: Mutex::default(),
            results: device.storage("results", 32)?,
            index: device.storage("index", 4)?,
            scratch_lock: Mutex::default(),
        };
        let shared = Arc::new(shared);
        Ok(Self {
            shared,
            pinned: None,
            pinned_tiling: None,
        })
    }

    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// A planner that shares this one's kernels, and gives one routine another profile.
    pub fn pinned(&self, routine: Routine, profile: &Value) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            pinned: Some((routine, profile.clone())),
            pinned_tiling: None,
        }
    }

    pub(super) fn is_pinned(&self, routine: Routine) -> bool {
        matches!(self.pinned, Some((pinned, _)) if pinned == routine)
    }

    /// A shared buffer of at least this many bytes. Earlier plans keep the one that they were given.
    pub(super) fn partials(&self, bytes: usize) -> Result<Storage> {
        if bytes <= SCRATCH_BYTES {
            return Ok(self.shared.partials.clone());
        }
        let mut kept = lock(&self.shared.large_partials);
        kept.take_if(|words| 4 * words.len() < bytes);
        if let Some(words) = &*kept {
            return Ok(words.storage().clone());
        }
        // Rounded up, so that a series of growing products seldom allocates.
        let most = self.device().info().limits.binding_bytes;
        let len = (bytes.next_power_of_two() as u64).min(most) as usize / 4;
        let words = self
            .device()
            .buffer("partial results", len, Precision::F32)?;
        Ok(kept.insert(words).storage().clone())
    }

    pub fn run(&self, plan: &Plan) -> Result<()> {
        // The host's gemm must not hold the lock: while it waits for its rayon jobs, its thread may
        // run another job that needs it. It uses none of the shared buffers.
        let _guard = matches!(plan, Plan::Launches(_)).then(|| lock(&self.shared.scratch_lock));
        self.start(plan)
    }

    pub(super) fn start(&self, plan: &Plan) -> Result<()> {
        match plan {
            Plan::Launches(commands) => self.device().run(commands),
            Plan::Host(gemm) => gemm.run(),
        }
    }

    /// Times a plan as [`tuning::seconds_each`] does. No other plan may run meanwhile.
    pub fn timings(&self, plan: &Plan, span: f64, count: u32) -> Result<Vec<f64>> {
        match plan {
            Plan::Launches(commands) => tuning::seconds_each(self.device(), commands, span, count),
            Plan::Host(gemm) => tuning::timings(count, || {
                let start = Instant::now();
                gemm.run().map(|()| start.elapsed().as_secs_f64())
            }),
        }
    }

    /// The median of those timings.
    pub fn seconds(&self, plan: &Plan, span: f64, count: u32) -> Result<f64> {
        Ok(tuning::middle(&self.timings(plan, span, count)?))
    }

    pub(super) fn profile<Profile: DeserializeOwned>(
        &self,
        routine: Routine,
        precision: Precision,
    ) -> Result<Profile> {
        let info = self.device().info();
        let profile = match &self.pinned {
            Some((pinned, profile)) if *pinned == routine => {
                let admitted = routine.admits(profile, info, precision);
                admitted.and_then(|()| tuning::parse(profile))
            }
            _ => {
                let choose = || self.shared.database.choose(&routine, info, precision);
                let mut profiles = lock(&self.shared.profiles);
                let chosen = profiles.entry((routine, precision.name()));
                tuning::parse(chosen.or_insert_with(|| choose().parameters))
            }
        };
        profile.map_err(|cause| Error::NoDevice(format!("{} cannot run: {cause}", routine.name())))
    }

    /// A streaming kernel's profile, with no more workgroups than the device allows.
    pub(super) fn stream(&self, routine: Routine, precision: Precision) -> Result<StreamProfile> {
        let mut stream: StreamProfile = self.profile(routine, precision)?;
        stream.groups = stream.groups.map(|groups| groups.min(self.most_groups()));
        Ok(stream)
    }

    /// The most workgroups along either of a launch's first two axes.
    pub(super) fn most_groups(&self) -> u32 {
        let [across, up, _] = self.device().info().limits.workgroups;
        across.min(up).min(MAX_GROUPS)
    }

    /// Checks a call's precision, and that each operand is on this device and fits its buffer.
    pub(super) fn check(&self, precision: Precision, operands: &[(&str, View)]) -> Result<()> {
        let info = self.device().info();
        if !info.supports(precision) {
            return Err(Error::NoDevice(format!("{} has no {precision}", info.name)));
        }
        operands.iter().try_for_each(|(name, view)| {
            self.device().require_own(view.storage.device(), name)?;
            view.check(name)
        })
    }

    /// As `check`, where the last operand is written.
    pub(super) fn check_with_output(
        &self,
        precision: Precision,
        operands: &[(&str, View)],
    ) -> Result<()> {
        if let [inputs @ .., (output, written)] = operands
            && let Some((input, _)) = inputs
                .iter()
                .find(|(_, view)| view.storage.is(written.storage))
        {
            return Err(Error::Usage(format!(
                "{output} is written, and shares a buffer with {input}"
            )));
        }
        self.check(precision, operands)
    }

    pub(super) fn kernel(&self, mut variant: Variant) -> Result<Kernel> {
        // A device with precompiled kernels admits only profiles that match the files' constants.
        if self.device().info().limits.precompiled {
            variant.definitions.clear();
        }
        if let Some(kernel) = lock(&self.shared.kernels).get(&variant) {
            return Ok(kernel.clone());
        }
        // Not under the lock, so that a search can compile several at once.
        let kernel = self.device().compile(variant.source()?)?;
        let mut kernels = lock(&self.shared.kernels);
        Ok(kernels.entry(variant).or_insert(kernel).clone())
    }

    /// The text of every kernel compiled so far.
    #[cfg(all(test, feature = "cuda"))]
    pub fn sources(&self) -> Vec<marsilea_shader::Source> {
        let kernels = lock(&self.shared.kernels);
        kernels.keys().map(|key| key.source().unwrap()).collect()
    }
}

pub(super) fn mismatch(description: String) -> Error {
    Error::Usage(format!("the sizes do not agree: {description}"))
}
