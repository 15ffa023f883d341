//! `marsilea bench`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, value_parser};
use marsilea_device::Request;

use super::bench_table::{
    CSV_HEADER, csv_line, device_heading, headings, line, parts_of_jobs, side_by_side,
};
use super::compare_times::{NewFile, TOLERANCE};
use super::device_options::{self, DeviceOptions};
use super::{Status, console};
use crate::bench::comparison::Comparison;
use crate::bench::jobs::{JOBS, Jobs};
use crate::bench::results::Results;
use crate::bench::scaling::Scaling;
use crate::bench::sweep::{Selection, weak_size};
use crate::bench::{Bench, COPY, Event, Row, hydro, page, tables};
use crate::{Error, Precision, Result};

const TIMINGS: u32 = 3;
const MATRIX_REPEATS: u32 = 10;

#[derive(Args)]
#[command(mut_args(DeviceOptions::allow_list))]
pub(super) struct Arguments {
    /// What to time [default: everything]
    suite: Option<Suite>,

    /// Time these decks, however long they take [default: those that are quick here]
    #[arg(long = "deck", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(hydro::NAMED_DECKS))]
    decks: Vec<String>,

    /// Time these jobs, however long they take [default: those that are quick here]
    #[arg(long = "job", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(JOBS.map(|job| job.name)))]
    jobs: Vec<String>,

    /// Make the jobs' cells N times as wide, which leaves about 1/N³ of their work
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=32))]
    coarsen: Option<u32>,

    /// N x N cells (for hydro, of bm_short's problem) or matrices; for `reduce`, N reals. A list times each
    #[arg(long = "size", value_name = "N", value_parser = value_parser!(u32).range(16..=1 << 31))]
    #[arg(value_delimiter = ',')]
    sizes: Vec<u32>,

    /// Divide the grid among so many devices, for each number of a list such as 1,2,4
    #[arg(long = "device-count", value_name = "N", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    device_counts: Vec<u32>,

    /// Weak scaling: give each device the cells of `--size`, so that the grid grows with their number
    #[arg(long, requires = "sizes", conflicts_with = "decks")]
    weak: bool,

    /// Time each of the machine's devices by itself, and name any that is slower than its like
    #[arg(long, conflicts_with = "device_counts")]
    each_device: bool,

    /// How many timings to take the median of [default: 3]; for `matrix`, how many operations to time [default: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    count: Option<u32>,

    /// Print the rows as one JSON value
    #[arg(long)]
    json: bool,

    /// Print the rows as comma-separated values
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Save the rows as JSON, for `marsilea compare`
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,

    /// Write a page with the plots, beside the results that come with the program
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Replace those files if they exist
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// CloverLeaf's benchmark decks
    Hydro,
    /// Every shallow-water scheme, and a flood on mostly dry land
    Water,
    /// Sum, dot product, norm, maximum and complex product
    Reduce,
    /// axpy, gemv and gemm
    Linalg,
    /// Two plain kernels in host Rust, through the library, and in native CUDA C
    Matrix,
    /// Whole floods, from the start of the process to their maps on the disk; only when named
    Jobs,
    /// Drawing a 1920 x 1080 frame of a run of 3840 x 3840 cells; only when named
    #[cfg(feature = "viewer")]
    View,
}

/// `command` starts another copy of this program.
pub(super) fn run(arguments: &Arguments, command: Vec<OsString>) -> Result<Status> {
    arguments.check()?;
    let (out, overwrite) = (arguments.out.as_deref(), arguments.overwrite);
    let saved = NewFile::at(out, overwrite, &[])?;
    let report = NewFile::at(arguments.report.as_deref(), overwrite, out.as_slice())?;
    let requests = arguments.requests()?;
    let mut table = Table {
        arguments,
        rows: Vec::new(),
        has_headings: requests.len() > 1,
        index: None,
        is_new_device: true,
        size_per_device: None,
    };
    let timed = requests.iter().try_for_each(|request| {
        (table.index, table.is_new_device) = (request.device.clone(), true);
        match arguments.suite {
            Some(Suite::Jobs) => time_jobs(request, &command, &mut table),
            _ => time_kernels(request, &mut table),
        }
    });
    // What a long sweep has measured outlasts a failure.
    if table.rows.iter().all(|row| row.name == COPY) {
        return timed.and(Err(Error::NoDevice("every benchmark was left out".into())));
    }
    table.end(saved, report)?;
    timed.map(|()| Status::passed_if(table.rows.iter().all(|row| row.verified)))
}

impl Arguments {
    /// Refuses an option that is for another suite.
    fn check(&self) -> Result<()> {
        let is_jobs = self.suite == Some(Suite::Jobs);
        let divides = matches!(self.suite, Some(Suite::Hydro | Suite::Water | Suite::Jobs))
            || !self.decks.is_empty();
        let refusal = if self.suite.is_some_and(|it| it != Suite::Hydro) && !self.decks.is_empty() {
            "`--deck` is for `bench hydro` alone"
        } else if !is_jobs && (!self.jobs.is_empty() || self.coarsen.is_some()) {
            "`--job` and `--coarsen` are for `bench jobs` alone"
        } else if is_jobs && !self.sizes.is_empty() {
            "each job has its own size; `--coarsen` makes them smaller"
        } else if !divides && (self.weak || !self.device_counts.is_empty()) {
            "only `bench hydro`, `water` and `jobs` divide their work among devices"
        } else {
            return Ok(());
        };
        Err(Error::Usage(refusal.into()))
    }

    /// Naming decks asks for hydro alone.
    fn wants(&self, suite: Suite) -> bool {
        let implied = (!self.decks.is_empty()).then_some(Suite::Hydro);
        self.suite.or(implied).is_none_or(|named| named == suite)
    }

    fn count(&self) -> u32 {
        self.count.unwrap_or(TIMINGS)
    }

    /// One for each device, or set of devices, that is to be timed. Each has every precision wanted.
    fn requests(&self) -> Result<Vec<Request>> {
        let usual = match self.wants(Suite::Hydro) {
            true => Precision::F64,
            false => Precision::F32,
        };
        let request = |options: DeviceOptions| {
            let each = options
                .each_precision()
                .into_iter()
                .map(|it| it.request(usual));
            each.max_by_key(|it| it.precision == Precision::F64)
        };
        let requests: Vec<Request> = self.device.each_backend().filter_map(request).collect();
        let selection = match &self.device_counts[..] {
            [] if self.each_device => Selection::Each,
            [] if requests.len() == 1 => return Ok(requests),
            [] => Selection::AsRequested,
            counts => Selection::Counts(counts),
        };
        let each = requests.iter().map(|request| selection.requests(request));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The rows so far, which are printed as they come.
struct Table<'a> {
    arguments: &'a Arguments,
    rows: Vec<Row>,
    /// Whether several devices are timed, so that each one's rows need a heading.
    has_headings: bool,
    /// These three are of the rows that come next.
    index: Option<String>,
    is_new_device: bool,
    size_per_device: Option<u32>,
}

impl Table<'_> {
    fn add(&mut self, event: Event) -> Result<()> {
        let mut row = match event {
            Event::Measured(row) => *row,
            Event::LeftOut { name, reason } => {
                console::tell(format!("note: {name} is left out: {reason}"));
                return Ok(());
            }
        };
        row.conditions.index = self.index.clone();
        row.conditions.size_per_device = self.size_per_device;
        let is_new_device = std::mem::take(&mut self.is_new_device);
        let (heading, line) = match self.arguments.csv {
            true => (CSV_HEADER.to_owned(), csv_line(&row)),
            false if is_new_device && self.has_headings => (
                headings(),
                format!("\n{}\n{}", device_heading(&row), line(&row)),
            ),
            false => (headings(), line(&row)),
        };
        if self.arguments.json {
            console::tell(line);
        } else if self.rows.is_empty() {
            console::print(format!("{heading}\n{line}"))?;
        } else {
            console::print(line)?;
        }
        self.rows.push(row);
        Ok(())
    }

    /// Where a sweep has several devices or sizes, one that is too large for a device is passed over.
    fn pass_over_too_large(&mut self, name: String, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error @ Error::OutOfMemory { .. })
                if self.has_headings || self.arguments.sizes.len() > 1 =>
            {
                let reason = error.to_string();
                self.add(Event::LeftOut { name, reason })
            }
            outcome => outcome,
        }
    }

    fn end(&self, saved: Option<NewFile>, report: Option<NewFile>) -> Result<()> {
        let (arguments, rows) = (self.arguments, &self.rows);
        if let Some(file) = saved {
            file.write(&format!("{:#}\n", serde_json::json!(rows)))?;
        }
        let repeats = arguments.count.unwrap_or(MATRIX_REPEATS);
        let is_one_pass = !self.has_headings
            && arguments.sizes.len() < 2
            && arguments.device.each_precision().len() < 2;
        match arguments.suite {
            _ if arguments.json => console::print_json(rows)?,
            _ if arguments.csv || !is_one_pass => {}
            Some(Suite::Matrix) => console::print(side_by_side(rows, repeats))?,
            Some(Suite::Jobs) => console::print(parts_of_jobs(rows))?,
            _ => {}
        }
        if report.is_none() && !self.has_headings {
            return Ok(());
        }

        let name = arguments.out.as_ref().and_then(|it| it.file_name());
        let name = name.map_or("This run".into(), |it| it.to_string_lossy());
        let results = Results::of_rows(&name, rows)?;
        let devices = Comparison::among_devices(&results, TOLERANCE);
        let mut findings = tables::Table::of_scaling(&Scaling::all_in(&results)).to_string();
        findings += &tables::conclusions(&devices).join("\n");
        match findings.trim_end() {
            "" => {}
            findings if arguments.json || arguments.csv => console::tell(format!("\n{findings}")),
            findings => console::print(format!("\n{findings}"))?,
        }
        report.map_or(Ok(()), |file| {
            file.write(&page::html(&[&results], &devices)?)
        })
    }
}

fn time_jobs(request: &Request, command: &[OsString], table: &mut Table) -> Result<()> {
    let arguments = table.arguments;
    for options in arguments.device.each_precision() {
        let precision = options.request(Precision::F32).precision;
        let jobs = Jobs {
            command: command.to_vec(),
            device_options: device_options::as_arguments(request.clone().with_precision(precision)),
            precision,
            count: arguments.count(),
            coarsening: arguments.coarsen.unwrap_or(1),
        };
        jobs.run(&arguments.jobs, |event| table.add(event))?;
    }
    Ok(())
}

/// The suites that run in this process, beside the device's copy rate.
fn time_kernels(request: &Request, table: &mut Table) -> Result<()> {
    let arguments = table.arguments;
    let device = device_options::open(request)?;
    let mut bench = Bench::new(device.clone(), request.precision, arguments.count())?;
    bench.is_brief = arguments.suite.is_none();
    table.add(bench.copy_row().into())?;

    for options in arguments.device.each_precision() {
        for deck in arguments.decks.chunks(1) {
            bench.set_precision(options.request(Precision::F64).precision);
            let outcome = bench.hydro(deck, |event| table.add(event));
            table.pass_over_too_large(format!("hydro/{}", deck[0]), outcome)?;
        }
        let precisions = options.precisions(&device);
        if arguments.decks.is_empty() && arguments.sizes.is_empty() {
            time_suites(&mut bench, (request, &options, &precisions), None, table)?;
        }
        for &asked in &arguments.sizes {
            let sharing = if arguments.weak {
                device.info().ranks
            } else {
                1
            };
            let size = weak_size(asked, sharing);
            table.size_per_device = arguments.weak.then_some(asked);
            let outcome = time_suites(
                &mut bench,
                (request, &options, &precisions),
                Some(size),
                table,
            );
            table.size_per_device = None;
            table.pass_over_too_large(format!("size {size}"), outcome)?;
        }
    }
    Ok(())
}

/// At one size. The `request` opened the device, and the routines run in each of the `precisions`.
fn time_suites(
    bench: &mut Bench,
    (request, options, precisions): (&Request, &DeviceOptions, &[Precision]),
    size: Option<u32>,
    table: &mut Table,
) -> Result<()> {
    let arguments = table.arguments;
    let mut tell = |event| table.add(event);
    bench.set_precision(options.request(request.precision).precision);
    #[cfg(feature = "viewer")]
    if arguments.suite == Some(Suite::View) {
        for row in bench.view(size.unwrap_or(3840), request)? {
            tell(row.into())?;
        }
    }
    match size {
        _ if !arguments.wants(Suite::Hydro) => {}
        Some(size) => tell(bench.hydro_square(size)?.into())?,
        None => bench.hydro(&[], &mut tell)?,
    }
    let single = options.request(Precision::F32).precision;
    if arguments.wants(Suite::Water) {
        bench.set_precision(single);
        bench.water(size, &mut tell)?;
    }
    let parts = [Suite::Reduce, Suite::Linalg].map(|suite| arguments.wants(suite));
    for &precision in precisions.iter().filter(|_| parts.contains(&true)) {
        let len = size.map(|size| (size as usize).saturating_pow(if parts[1] { 2 } else { 1 }));
        bench.compute(precision, len, parts, &mut tell)?;
    }
    if arguments.wants(Suite::Matrix) {
        let repeats = arguments.count.unwrap_or(MATRIX_REPEATS);
        bench.matrix(single, size, repeats, &mut tell)?;
    }
    Ok(())
}
