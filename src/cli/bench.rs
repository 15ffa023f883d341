//! `marsilea bench`.

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, value_parser};

use super::device_options::{self, DeviceOptions};
use super::{Status, console};
use crate::bench::{Bench, Event, Row, hydro};
use crate::io::text::rounded;
use crate::{Precision, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// What to time [default: everything]
    suite: Option<Suite>,

    /// Time these decks, however long they take [default: those that take under a minute]
    #[arg(long = "deck", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(hydro::DECKS))]
    decks: Vec<String>,

    /// Time N x N cells; for hydro, bm_short's problem in place of the decks
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(16..=1 << 24))]
    #[arg(conflicts_with = "decks")]
    size: Option<u32>,

    /// How many timings to take the median of
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    count: u32,

    /// Print the rows as one JSON value
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// CloverLeaf's benchmark decks
    Hydro,
    /// Every shallow-water scheme, and a flood on mostly dry land
    Water,
    /// Drawing a 1920 x 1080 frame of a run of 3840 x 3840 cells; only when named
    #[cfg(feature = "viewer")]
    View,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let request = arguments.device.request(match arguments.suite {
        Some(Suite::Water) => Precision::F32,
        _ => Precision::F64,
    });
    let device = device_options::open(&request)?;
    let mut bench = Bench::new(device, request.precision, arguments.count)?;

    if !arguments.json {
        let headings = [
            "name",
            "precision",
            "size",
            "seconds",
            "rate",
            "",
            "of copy",
            "verified",
        ];
        console::print(columns(headings))?;
    }
    let mut rows = Vec::new();
    let mut tell = |event| {
        match event {
            Event::Measured(row) if arguments.json => {
                console::tell(line(&row));
                rows.push(row);
            }
            Event::Measured(row) => {
                console::print(line(&row))?;
                rows.push(row);
            }
            Event::LeftOut { name, reason } => {
                console::tell(format!("note: {name} is left out: {reason}"));
            }
        }
        Ok(())
    };
    tell(Event::Measured(bench.copy_row()))?;
    #[cfg(feature = "viewer")]
    if arguments.suite == Some(Suite::View) {
        for row in bench.view(arguments.size.unwrap_or(3840), &request)? {
            tell(Event::Measured(row))?;
        }
    }
    let wants = |suite| arguments.suite.is_none_or(|only| only == suite);
    if wants(Suite::Hydro) {
        match arguments.size {
            Some(size) => tell(Event::Measured(bench.hydro_square(size)?))?,
            None => bench.hydro(&arguments.decks, &mut tell)?,
        }
    }
    if wants(Suite::Water) && arguments.decks.is_empty() {
        bench.set_precision(arguments.device.request(Precision::F32).precision);
        bench.water(arguments.size, &mut tell)?;
    }
    if arguments.json {
        console::print_json(&rows)?;
    }
    Ok(Status::passed_if(rows.iter().all(|row| row.verified)))
}

fn line(row: &Row) -> String {
    columns([
        &row.name,
        row.precision.name(),
        &row.size.to_string(),
        &rounded(row.seconds, 3),
        &rounded(row.rate, 3),
        row.unit,
        &format!("{:.0}%", 100.0 * row.fraction_of_copy),
        if row.verified { "yes" } else { "NO" },
    ])
}

fn columns(
    [
        name,
        precision,
        size,
        seconds,
        rate,
        unit,
        fraction,
        verified,
    ]: [&str; 8],
) -> String {
    format!(
        "{name:21} {precision:9} {size:>10} {seconds:>9} {rate:>8} {unit:13} {fraction:>7} {verified}"
    )
}
