//! Opening a run's device while its input is read, since a GPU's driver is slow to start.

use std::panic::resume_unwind;
use std::thread::{Scope, ScopedJoinHandle};

use marsilea_device::{DeviceKind, Request};

use super::device_options;
use crate::{Device, Result};

/// It says nothing until the run asks for the device, so a fault of the input or the outputs is
/// told first, and without waiting. The scope ends only after its thread, because a driver may
/// crash if the program ends while it starts.
pub(super) struct Opening<'scope> {
    thread: Option<ScopedJoinHandle<'scope, Result<Device>>>,
}

impl<'scope> Opening<'scope> {
    /// With no `request`, nothing is done until `finish`.
    pub fn begin(scope: &'scope Scope<'scope, '_>, request: Option<Request>) -> Self {
        // The summary describes the card, which is asked while the run goes on. Several ranks are
        // asked at the end, since they take requests in turn.
        let prepare_sensors = move |device: &Device| {
            if device.info().kind == DeviceKind::DiscreteGpu && device.info().ranks == 1 {
                let device = device.clone();
                scope.spawn(move || _ = device.cards());
            }
        };
        let open = move |request| Device::open(&request).inspect(prepare_sensors);
        Self {
            thread: request.map(|request| scope.spawn(move || open(request))),
        }
    }

    /// Waits for the device, and says which it is. `request` is the one that it began with, if any.
    pub fn finish(self, request: &Request) -> Result<Device> {
        let device = self.quietly(request)?;
        device_options::announce(&device, request);
        Ok(device)
    }

    /// As `finish`, but it says nothing.
    pub fn quietly(self, request: &Request) -> Result<Device> {
        match self.thread {
            Some(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            None => Device::open(request),
        }
    }
}
