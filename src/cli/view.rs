//! `marsilea view`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use marsilea_device::{Backend, Request};
use marsilea_io::atomic::{Output, cannot_write};
use marsilea_io::text::rounded;

use super::device_options::DeviceOptions;
use super::{Status, console, examples};
use crate::view::{Offscreen, Session, Setup, is_link, read_link, window};
use crate::{Device, Error, Precision, Result};

#[derive(Args)]
#[command(group(ArgGroup::new("output").multiple(true)))]
pub(super) struct Arguments {
    /// A deck, a scenario, a DEM, results, a link or the name of a built-in example. Two results are
    /// compared, and a checkpoint may be given with its scenario or deck
    #[arg(value_name = "INPUT", num_args = 0..=2)]
    inputs: Vec<PathBuf>,

    /// Pause after this many steps, or take the pictures then. Of results, it counts frames
    #[arg(long, value_name = "N")]
    steps: Option<u64>,

    /// Draw the window into a PNG, with no display
    #[arg(long, value_name = "FILE.png", group = "output")]
    screenshot: Option<PathBuf>,

    /// Draw the steps into a GIF, with no display
    #[arg(long, value_name = "FILE.gif", group = "output", requires = "steps")]
    movie: Option<PathBuf>,

    /// The quantity to colour by, such as schlieren or max_depth
    #[arg(long, value_name = "QUANTITY")]
    show: Option<String>,

    /// Of results, the frame nearest to this time [default: the last]
    #[arg(long, value_name = "TIME", conflicts_with = "steps")]
    time: Option<f64>,

    /// Of two results, show the second less the first, and not both side by side
    #[arg(long)]
    difference: bool,

    /// Show the flow by these too
    #[arg(long, value_parser = ["tracers", "arrows"], value_delimiter = ',')]
    flow: Vec<String>,

    /// Where the viewer's web page is served, for the links that are copied
    #[arg(
        long,
        value_name = "URL",
        env = "MARSILEA_PAGE",
        default_value = "http://localhost:8080/"
    )]
    page: String,

    /// How to look at water [default: 3d for the built-in examples]
    #[arg(long, value_parser = ["map", "3d"])]
    camera: Option<String>,

    /// The window's size
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1400x860", value_parser = size)]
    window: [u32; 2],

    #[command(flatten)]
    device: DeviceOptions,
}

fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|side| (320..=8192).contains(side))
    };
    let sides = text.split_once(['x', 'X', '×', ',']);
    let sides = sides.and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "it takes two lengths from 320 to 8192, such as 1920x1080".to_owned())
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let is_off_screen = arguments.screenshot.is_some() || arguments.movie.is_some();
    let setup = setup(&arguments.inputs, !is_off_screen)?;
    console::warn(&setup.warnings);
    let mut session = Session::new(setup);
    session.page = arguments.page.clone();
    if arguments.difference {
        session.show_difference()?;
    }
    if let Some(time) = arguments.time {
        session.show_time(time)?;
    }
    let shows = |name: &str| arguments.flow.iter().any(|it| it == name);
    session.show_flow(shows("tracers"), shows("arrows"));
    if let Some(quantity) = &arguments.show {
        session.show(quantity)?;
    }
    if let Some(camera) = &arguments.camera {
        session.show_in_3d(camera == "3d");
    }
    session.precision = arguments.device.precision();
    let adapter = choose_device(arguments.device.request(Precision::F32), &mut session)?;
    if !is_off_screen {
        arguments.steps.inspect(|&steps| session.pause_at(steps));
        return window::run(session, adapter, arguments.window).map(|()| Status::Done);
    }

    let create = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (screenshot, movie) = (create(&arguments.screenshot)?, create(&arguments.movie)?);
    for output in screenshot.iter().chain(&movie) {
        if arguments.inputs.iter().any(|input| output.replaces(input)) {
            let path = output.path().display();
            return Err(Error::Usage(format!(
                "{path} is the input, and would be replaced"
            )));
        }
    }
    let is_computed = session.is_computed();
    let mut viewer = Offscreen::new(session, adapter, arguments.window)?;
    let steps = arguments.steps.unwrap_or(viewer.progress().0);
    if let Some(output) = movie {
        write(output, &viewer.gif(steps)?)?;
    }
    viewer.advance_to(steps)?;
    if let Some(output) = screenshot {
        write(output, &viewer.screenshot()?)?;
    }
    let ((step, time), device) = (viewer.progress(), viewer.device().info());
    let (time, name, backend) = (rounded(time, 6), &device.name, device.backend);
    console::tell(match is_computed {
        true => format!("Drew step {step}, time {time}, computed on {name} ({backend} back end)"),
        false => format!("Drew frame {step}, time {time}"),
    });
    Ok(Status::Done)
}

/// A file comes before a built-in example of the same name.
fn setup(inputs: &[PathBuf], is_endless: bool) -> Result<Setup> {
    let Some(path) = inputs.iter().find(|path| !path.exists()) else {
        return match inputs {
            [] => Ok(Setup::default_example()),
            // `marsilea water valley` writes the folder `valley`, and `valley/` means that.
            [only] if only.is_dir() && Setup::built_in(&only.to_string_lossy()).is_some() => {
                built_in(only, is_endless)
            }
            _ => Setup::read(inputs),
        };
    };
    match inputs {
        [_] if is_link(&path.to_string_lossy()) => read_link(&path.to_string_lossy()),
        [_] => built_in(path, is_endless),
        _ => Err(Error::io(path, std::io::ErrorKind::NotFound.into())),
    }
}

fn built_in(name: &Path, is_endless: bool) -> Result<Setup> {
    let name = name.to_string_lossy();
    match Setup::built_in(&name) {
        Some(setup) if is_endless => Ok(setup.endless()),
        Some(setup) => Ok(setup),
        None => Err(Error::Usage(format!(
            "`{name}` is neither a file nor built in; {}",
            examples::advice(&name)
        ))),
    }
}

/// The wgpu adapter that is to draw and compute, if one was asked for. Another back end's device
/// goes in the session.
fn choose_device(request: Request, session: &mut Session) -> Result<Option<String>> {
    if request.device.is_none() && matches!(request.backend, None | Some(Backend::Wgpu)) {
        return Ok(None);
    }
    let drawing = request.clone().on(request.backend.or(Some(Backend::Wgpu)));
    let device = Device::open(&drawing).or_else(|_| Device::open(&request))?;
    if device.info().ranks > 1 {
        return Err(Error::Usage("the viewer takes one device".to_owned()));
    }
    if device.info().backend == Backend::Wgpu {
        return Ok(Some(device.info().name.clone()));
    }
    session.compute_device = Some(request);
    Ok(None)
}

fn write(mut output: Output, bytes: &[u8]) -> Result<()> {
    output
        .write_all(bytes)
        .map_err(|source| cannot_write(output.path(), source))?;
    output.commit()
}
