//! Sending requests to the ranks, and serving them.

use std::ops::Range;

use marsilea_shader::{Program, Source};

use super::plan::Plan;
use super::protocol::{Description, Outcome, RankRequest, from_reply, to_json, to_reply};
use super::rank::{CPU_KERNELS, Rank};
use crate::driver::Handle;
use crate::{Device, DeviceKind, Error, Result};

impl Rank {
    /// Serves rank 0 until it is told to leave.
    pub fn serve(mut self) -> Result<()> {
        loop {
            let message = self.link.receive(0)?;
            let (request, payload) = RankRequest::from_message(&message)?;
            let outcome = self.handle(&request, payload);
            match request {
                RankRequest::Leave => return Ok(()),
                _ if request.is_answered() => self.link.post(0, to_reply(outcome))?,
                _ => {}
            }
        }
    }

    /// As rank 0, sends some ranks a request each. The answers are in the ranks' order, and
    /// its own is among them even if the request is not one that is answered.
    pub fn send(
        &mut self,
        whom: Range<usize>,
        mut request_for: impl FnMut(usize) -> RankRequest,
        payload: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let mut answering = Vec::new();
        for rank in whom.start.max(1)..whom.end {
            let request = request_for(rank);
            self.link.post(rank, request.to_message(payload))?;
            answering.extend(request.is_answered().then_some(rank));
        }
        let mut answers = Vec::new();
        if whom.contains(&0) {
            answers.push(self.handle(&request_for(0), payload).map_err(Error::from));
        }
        // Every answer is taken, or it would pass for that of a later request.
        for rank in answering {
            answers.push(self.link.receive(rank).and_then(from_reply));
        }
        answers.into_iter().collect()
    }

    fn handle(&mut self, request: &RankRequest, payload: &[u8]) -> Outcome {
        let done = match *request {
            RankRequest::Close | RankRequest::Leave => {
                self.objects.clear();
                (self.device, self.failure) = (None, None);
                Ok(Vec::new())
            }
            RankRequest::Free(ref ids) => {
                ids.iter().for_each(|id| drop(self.objects.remove(id)));
                Ok(Vec::new())
            }
            RankRequest::Write { id, offset, times } => {
                let buffer = self.object(id).cloned();
                self.attempt(|driver| driver.write_repeated(&buffer?, offset, payload, times));
                Ok(Vec::new())
            }
            // The others wait for this rank's messages even if its device has failed.
            RankRequest::Submit { id, timed } => (self.object(id).cloned())
                .and_then(|plan| plan.get::<Plan>()?.run(self, timed))
                .map(|seconds| to_json(&seconds)),
            _ => {
                self.health()?;
                self.answer(request)
            }
        };
        self.health()?;
        done.map_err(|error| self.name_error(error))
    }

    fn answer(&mut self, request: &RankRequest) -> Result<Vec<u8>> {
        if let RankRequest::Open(wanted) = request {
            if self.device.is_none() {
                self.open(wanted.request())?;
            }
            return self
                .device()
                .map(|device| to_json(&Description::of(device)));
        }
        let Device { driver, .. } = self.device()?;
        let (id, object) = match request {
            RankRequest::Allocate { id, label, bytes } => (id, driver.allocate(label, *bytes)?),
            RankRequest::Compile { id, source } => {
                let source = Source {
                    cpu_kernels: CPU_KERNELS.get().copied().unwrap_or_default(),
                    ..source.clone()
                };
                (id, driver.compile(&Program::new(source)?)?)
            }
            RankRequest::Record { id, entries } => (id, Handle::new(Plan::new(self, entries)?)),
            RankRequest::Read { id, bytes } => return self.start_read(*id, bytes.clone())?.wait(),
            RankRequest::Finish => return driver.finish().map(|()| Vec::new()),
            #[cfg(not(target_arch = "wasm32"))]
            RankRequest::Sensors => return Ok(to_json(&driver.readings())),
            RankRequest::FreeMemory => {
                let sharers = match driver.info().kind {
                    DeviceKind::DiscreteGpu => 1,
                    _ => self.placement.on_machine[1] as u64,
                };
                return Ok(to_json(&driver.free_memory().map(|free| free / sharers)));
            }
            _ => return Ok(Vec::new()),
        };
        self.objects.insert(*id, object);
        Ok(Vec::new())
    }
}
