//! The options that choose a device, which every command that computes takes.

use std::num::{NonZeroUsize, ParseIntError};
use std::str::FromStr;

use clap::{Arg, ArgAction, Args, ValueEnum};
use marsilea_device::{Backend, DeviceKind, Request};

use super::console;
use crate::run::Preferences;
use crate::tuning::Database;
use crate::{Device, Precision, Result};

#[derive(Args, Clone)]
#[command(next_help_heading = "Device")]
pub(super) struct DeviceOptions {
    /// The route to the device
    #[arg(
        long,
        env = "MARSILEA_BACKEND",
        default_value = "auto",
        ignore_case = true,
        action = ArgAction::Set
    )]
    backend: Vec<BackendChoice>,

    /// An index that `marsilea devices` lists, or part of a name. A list of indices, such as 0,1,
    /// divides the grid among those devices [default: the fastest]
    #[arg(long, env = "MARSILEA_DEVICE", value_name = "INDEX|NAME")]
    device: Option<String>,

    /// The floating-point type to compute in [default: f64 for hydro, f32 for water]
    #[arg(long, ignore_case = true, action = ArgAction::Set)]
    precision: Vec<PrecisionChoice>,

    /// How many threads the cpu back end uses [default: OMP_NUM_THREADS, or one for each processor]
    #[arg(long, env = "MARSILEA_THREADS", value_name = "N")]
    threads: Option<Threads>,

    /// Keep the fields in CUDA's managed memory
    #[arg(long)]
    managed: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendChoice {
    /// Whichever has the fastest device with the precision
    // A variable that is set to nothing counts as not set.
    #[value(alias = "")]
    Auto,
    /// Any GPU, through Vulkan, Metal or DirectX 12
    Wgpu,
    /// An NVIDIA GPU, through its CUDA driver
    Cuda,
    /// The host's processor
    Cpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum PrecisionChoice {
    /// 64 bits
    F64,
    /// 32 bits
    F32,
}

/// Nothing if the variable is set to nothing.
#[derive(Clone, Copy)]
struct Threads(Option<NonZeroUsize>);

impl FromStr for Threads {
    type Err = ParseIntError;

    fn from_str(text: &str) -> std::result::Result<Self, ParseIntError> {
        if text.is_empty() {
            return Ok(Self(None));
        }
        Ok(Self(Some(text.parse::<NonZeroUsize>()?)))
    }
}

impl DeviceOptions {
    /// Lets `--backend` and `--precision` be lists. In a command without this, each has one value.
    pub fn allow_list(argument: Arg) -> Arg {
        if !["backend", "precision"].contains(&argument.get_id().as_str()) {
            return argument;
        }
        let help = argument.get_help().map(ToString::to_string);
        let help = help.unwrap_or_default() + ". A list times each in turn";
        argument.value_delimiter(',').help(help)
    }

    /// The same options, once for each back end of the list.
    pub fn each_backend(&self) -> impl Iterator<Item = Self> {
        self.backend.iter().map(|&backend| Self {
            backend: vec![backend],
            ..self.clone()
        })
    }

    /// Likewise for each precision, or once if none is named.
    pub fn each_precision(&self) -> Vec<Self> {
        let with = |&precision| Self {
            precision: vec![precision],
            ..self.clone()
        };
        match self.precision.is_empty() {
            true => vec![self.clone()],
            false => self.precision.iter().map(with).collect(),
        }
    }

    pub fn precision(&self) -> Option<Precision> {
        self.precision.first().map(|choice| match choice {
            PrecisionChoice::F64 => Precision::F64,
            PrecisionChoice::F32 => Precision::F32,
        })
    }

    /// The one that was asked for, or else each that the device has.
    pub fn precisions(&self, device: &Device) -> Vec<Precision> {
        let is_wanted = |&each: &Precision| {
            device.info().supports(each) && self.precision().is_none_or(|asked| asked == each)
        };
        [Precision::F64, Precision::F32]
            .into_iter()
            .filter(is_wanted)
            .collect()
    }

    pub fn preferences(&self) -> Preferences {
        Preferences {
            backend: match self.backend.first().unwrap_or(&BackendChoice::Auto) {
                BackendChoice::Auto => None,
                BackendChoice::Wgpu => Some(Backend::Wgpu),
                BackendChoice::Cuda => Some(Backend::Cuda),
                BackendChoice::Cpu => Some(Backend::Cpu),
            },
            device: self.device.clone().filter(|name| !name.is_empty()),
            precision: self.precision(),
            threads: self.threads.and_then(|threads| threads.0),
            managed: self.managed,
            ..Preferences::default()
        }
    }

    /// `precision` is the command's own default.
    pub fn request(&self, precision: Precision) -> Request {
        self.preferences().fresh_request(precision)
    }
}

/// A request, as the options of another run of this program.
pub(super) fn as_arguments(request: Request) -> Vec<String> {
    let backend = request
        .backend
        .map_or("auto".to_owned(), |it| it.to_string());
    let options = [
        Some(format!("--backend={backend}")),
        request.device.map(|device| format!("--device={device}")),
        Some(format!("--precision={}", request.precision)),
        request.threads.map(|count| format!("--threads={count}")),
        request.managed.then(|| "--managed".to_owned()),
    ];
    options.into_iter().flatten().collect()
}

/// Opens a device, and says which it is.
pub(super) fn open(request: &Request) -> Result<Device> {
    Device::open(request).inspect(|device| announce(device, request))
}

/// Says which device a request has found, and what its user should know.
pub(super) fn announce(device: &Device, request: &Request) {
    let info = device.info();
    let (name, kind, backend) = (&info.name, info.kind, info.backend);
    let count = match info.ranks {
        1 => String::new(),
        ranks => format!("{ranks} x "),
    };
    console::tell(format!(
        "Device: {count}{name} ({kind}, {backend} back end)"
    ));
    if kind == DeviceKind::Software {
        console::tell("note: a software driver is slow; `marsilea devices` shows what was found");
    }
    if kind == DeviceKind::Cpu && request.backend.is_none() && request.device.is_none() {
        console::tell("note: no GPU can run this; `marsilea devices` shows what was found");
    }
    console::warn(device.warning());
    if let Some(damage) = Database::load().damage {
        console::tell(format!("note: a tuning file is passed over: {damage}"));
    }
}
