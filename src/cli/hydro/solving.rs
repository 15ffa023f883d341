//! The options that decide how a deck is solved, which both programs take.

use clap::{Args, ValueEnum, value_parser};
use marsilea_device::Request;
use marsilea_io::checkpoint::Reader;

use crate::cli::device_options::DeviceOptions;
use crate::cli::running;
use crate::hydro::{Arithmetic, Deck, Options, Walls};
use crate::run::Preferences;
use crate::{Device, Result};

/// The options that decide how a deck is solved.
#[derive(Args)]
pub(in crate::cli) struct Solving {
    /// How the walls reflect
    #[arg(long, default_value = "auto", ignore_case = true)]
    walls: WallsChoice,

    /// How closely to follow CloverLeaf's rounding
    #[arg(
        long,
        env = "MARSILEA_ARITHMETIC",
        default_value = "auto",
        ignore_case = true
    )]
    arithmetic: ArithmeticChoice,

    /// Time each kernel, and end the log with the table
    #[arg(long)]
    pub profile: bool,

    /// Cut the mesh into this many bands of rows [default: as few as fit the device's buffers]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    slabs: Option<u32>,

    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum WallsChoice {
    /// Reference, but ideal for a deck that those would get wrong, or that CloverLeaf cannot run
    Auto,
    /// CloverLeaf's, which leak a little and let through gas that starts out moving through them
    Reference,
    /// True mirrors, which conserve mass to rounding
    Ideal,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ArithmeticChoice {
    /// Fast, but exact for test problem 3, on a device that can be
    #[value(alias = "")]
    Auto,
    /// The algebra rearranged for speed
    Fast,
    /// CloverLeaf's order of evaluation, with no fused multiply-add
    Exact,
}

impl Solving {
    pub fn request(&self, resumed: Option<&Reader>) -> Result<Request> {
        self.preferences().hydro_request(resumed)
    }

    /// The device to run a deck on, which is `device` unless only another can be as exact as the
    /// deck needs, and the options there.
    pub fn for_deck(
        &self,
        device: Device,
        deck: &Deck,
        resumed: Option<&Reader>,
    ) -> Result<(Device, Options)> {
        let tell = |event| running::tell(&event, false);
        (self.preferences()).for_deck(device, Device::open, deck, resumed, tell)
    }

    fn preferences(&self) -> Preferences {
        Preferences {
            walls: match self.walls {
                WallsChoice::Auto => None,
                WallsChoice::Reference => Some(Walls::Reference),
                WallsChoice::Ideal => Some(Walls::Ideal),
            },
            arithmetic: match self.arithmetic {
                ArithmeticChoice::Auto => None,
                ArithmeticChoice::Fast => Some(Arithmetic::Fast),
                ArithmeticChoice::Exact => Some(Arithmetic::Exact),
            },
            slabs: self.slabs,
            profile: self.profile,
            ..self.device.preferences()
        }
    }
}
