//! What rank 0 tells the others, and what they answer.
//!
//! All ranks run the same program, so this is no stored format and has no version.

use std::num::NonZeroUsize;
use std::ops::Range;

use marsilea_shader::Source;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::driver::Work;
use crate::info::{BACKENDS, Limits};
use crate::{Device, Error, Precision, Request, Result};

/// Names a buffer, a kernel or a recording.
pub(super) type Id = u64;

#[derive(Serialize, Deserialize)]
pub(super) enum RankRequest {
    /// Answered with a `Description`.
    Open(DeviceRequest),
    Close,
    /// There will be no more requests.
    Leave,
    FreeMemory,
    /// Answered with the rank's readings.
    #[cfg(not(target_arch = "wasm32"))]
    Sensors,
    Allocate {
        id: Id,
        label: String,
        bytes: u64,
    },
    /// The request's payload, so many times over.
    Write {
        id: Id,
        offset: u64,
        times: u64,
    },
    Read {
        id: Id,
        bytes: Range<u64>,
    },
    Compile {
        id: Id,
        source: Source,
    },
    Record {
        id: Id,
        entries: Vec<Entry>,
    },
    Submit {
        id: Id,
        timed: bool,
    },
    Finish,
    Free(Vec<Id>),
    /// Does nothing. Its answer confirms the requests before it, or reports the one that failed.
    Answer,
}

/// A rank's part in one command of a recording.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Entry {
    /// A launch or a copy on the rank's own device.
    Local(Work<Id>),
    Send(Halo<Id>),
    Receive(Halo<Id>),
    WaitForHalos,
    Gather {
        part: Option<Id>,
        whole: Id,
        /// The bytes in each rank's part.
        lengths: Vec<usize>,
    },
}

/// One end of a copy between ranks. `R` refers to a buffer, as in `Work`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Halo<R> {
    /// The rank at the other end.
    pub other: usize,
    pub buffer: R,
    pub bytes: Range<u64>,
}

/// A `Request` as it is sent to a rank.
#[derive(Serialize, Deserialize)]
pub(super) struct DeviceRequest {
    backend: Option<usize>,
    device: Option<String>,
    f64: bool,
    exact_arithmetic: bool,
    threads: Option<NonZeroUsize>,
    managed: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub name: String,
    pub f64: bool,
    pub exact_arithmetic: bool,
    pub limits: Limits,
    pub warning: Option<String>,
}

/// An error that names its rank, in a form that can be sent and cloned.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum RankError {
    Usage(String),
    NoDevice(String),
    OutOfMemory(String, u64, Option<u64>),
    Kernel(String),
    Device(String),
}

/// An answer, or the fault that stands in its place.
pub(super) type Outcome = std::result::Result<Vec<u8>, RankError>;

impl RankRequest {
    /// A failure of a request that is not answered is reported in the next answer.
    pub fn is_answered(&self) -> bool {
        !matches!(
            self,
            Self::Write { .. } | Self::Submit { .. } | Self::Free(_) | Self::Leave
        )
    }

    /// A line of JSON, and the payload.
    pub fn to_message(&self, payload: &[u8]) -> Vec<u8> {
        [&to_json(self), &b"\n"[..], payload].concat()
    }

    pub fn from_message(message: &[u8]) -> Result<(Self, &[u8])> {
        let mut parts = message.splitn(2, |&byte| byte == b'\n');
        let request = parse(parts.next().unwrap_or_default())?;
        Ok((request, parts.next().unwrap_or_default()))
    }
}

impl DeviceRequest {
    pub fn of(request: &Request) -> Self {
        Self {
            backend: (BACKENDS.iter()).position(|&each| Some(each) == request.backend),
            device: request.device.clone(),
            f64: request.precision == Precision::F64,
            exact_arithmetic: request.exact_arithmetic,
            threads: request.threads,
            managed: request.managed,
        }
    }

    pub fn request(&self) -> Request {
        Request {
            backend: self.backend.map(|place| BACKENDS[place]),
            device: self.device.clone(),
            precision: match self.f64 {
                true => Precision::F64,
                false => Precision::F32,
            },
            exact_arithmetic: self.exact_arithmetic,
            threads: self.threads,
            managed: self.managed,
        }
    }
}

impl Description {
    pub fn of(device: &Device) -> Self {
        let info = device.info();
        Self {
            name: info.name.clone(),
            f64: info.f64,
            exact_arithmetic: info.exact_arithmetic,
            limits: info.limits,
            warning: device.warning().map(str::to_owned),
        }
    }
}

impl RankError {
    pub fn of(error: Error, rank: &str) -> Self {
        match error {
            Error::Usage(cause) => Self::Usage(format!("{rank}: {cause}")),
            Error::NoDevice(cause) => Self::NoDevice(format!("{rank}: {cause}")),
            Error::Kernel(cause) => Self::Kernel(format!("{rank}: {cause}")),
            Error::Device(cause) => Self::Device(format!("{rank}: {cause}")),
            Error::OutOfMemory {
                device,
                needed,
                available,
                ..
            } => Self::OutOfMemory(format!("{device} ({rank})"), needed, available),
            other => Self::Device(format!("{rank}: {other}")),
        }
    }
}

impl From<RankError> for Error {
    fn from(fault: RankError) -> Self {
        match fault {
            RankError::Usage(cause) => Self::Usage(cause),
            RankError::NoDevice(cause) => Self::NoDevice(cause),
            RankError::Kernel(cause) => Self::Kernel(cause),
            RankError::Device(cause) => Self::Device(cause),
            RankError::OutOfMemory(device, needed, available) => {
                Self::out_of_memory(&device, needed, available)
            }
        }
    }
}

/// The last byte says whether the rest is a fault.
pub(super) fn to_reply(outcome: Outcome) -> Vec<u8> {
    let has_failed = outcome.is_err();
    let mut reply = outcome.unwrap_or_else(|fault| to_json(&fault));
    reply.push(has_failed.into());
    reply
}

pub(super) fn from_reply(mut reply: Vec<u8>) -> Result<Vec<u8>> {
    match reply.pop() {
        Some(0) => Ok(reply),
        _ => Err(parse::<RankError>(&reply)?.into()),
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("no request or answer holds a map")
}

pub(super) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|error| Error::Device(format!("a message between devices is garbled: {error}")))
}
