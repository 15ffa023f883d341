//! `marsilea compare`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::compare_times::TimingOptions;
use super::{Status, console};
use crate::bench::results::Results;
use crate::run::Comparison;
use crate::{Error, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// The results of a flood, or of a set of events: a folder that `marsilea water` wrote. Or timings: a
    /// file of `--json`, a clover.out of any port, or the shipped `h100`, `h100-cloverleaf` or `k20`
    a: PathBuf,

    /// Other results. Changes are from A to B
    b: Option<PathBuf>,

    /// Observed peak levels or depths: a table with x and y, or a vector file of points
    #[arg(long, value_name = "FILE")]
    marks: Option<PathBuf>,

    /// The heading or attribute that has the marks' values [default: the one that is plainly meant]
    #[arg(long, value_name = "NAME", requires = "marks")]
    column: Option<String>,

    /// The observed extent: polygons, or a raster that is above 0 where it was wet
    #[arg(long, value_name = "FILE")]
    outline: Option<PathBuf>,

    /// The coordinate system of the marks and the outline [default: their own, or the results']
    #[arg(long, value_name = "EPSG:CODE")]
    crs: Option<String>,

    /// Count land as wet where the water was deeper than this [default: the runs' wet_depth]
    #[arg(long, value_name = "METRES")]
    wet_depth: Option<f64>,

    /// The folder for the maps and tables [default: B_vs_A, or A_vs_observed]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace another comparison, and files that marsilea did not write
    #[arg(long)]
    overwrite: bool,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    timings: TimingOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let paths = Vec::from_iter(
        [Some(&*arguments.a), arguments.b.as_deref()]
            .into_iter()
            .flatten(),
    );
    let is_of_timings = Results::are_at(&arguments.a) || arguments.timings.are_given();
    let is_file = |path: &&Path| {
        path.extension()
            .is_some_and(|it| it == "json" || it == "out")
    };
    if !arguments.is_of_floods() && (is_of_timings || paths.iter().all(is_file)) {
        if let Some(folder) = paths.iter().find(|it| it.is_dir()) {
            let cause = "it is a folder, and timings are compared from files";
            return Err(Error::input(folder.display().to_string(), None, cause));
        }
        return (arguments.timings).compare(&paths, arguments.overwrite, arguments.json);
    }
    if is_of_timings && (arguments.timings.are_given() || !arguments.is_of_observations()) {
        let refusal = "`--out`, `--marks`, `--outline`, `--crs` and `--wet-depth` are for floods, whose \
                       results are folders; `--report`, `--tolerance` and `--fail-if-slower` are for timings";
        return Err(Error::Usage(refusal.into()));
    }
    compare_floods(arguments)
}

impl Arguments {
    fn is_of_observations(&self) -> bool {
        self.marks.is_some() || self.outline.is_some()
    }

    fn is_of_floods(&self) -> bool {
        self.is_of_observations()
            || self.crs.is_some()
            || self.wet_depth.is_some()
            || self.out.is_some()
    }
}

fn compare_floods(arguments: &Arguments) -> Result<Status> {
    let out = (arguments.out.clone()).unwrap_or_else(|| match &arguments.b {
        Some(b) => format!("{}_vs_{}", joined(b), joined(&arguments.a)).into(),
        None => format!("{}_vs_observed", joined(&arguments.a)).into(),
    });
    let comparison = Comparison {
        a: arguments.a.clone(),
        b: arguments.b.clone(),
        marks: arguments.marks.clone(),
        column: arguments.column.clone(),
        outline: arguments.outline.clone(),
        crs: arguments.crs.clone(),
        wet_depth: arguments.wet_depth,
        out: Some(out.clone()),
        overwrite: arguments.overwrite,
    };
    let findings = comparison.run()?;
    console::warn(findings.warnings());
    match arguments.json {
        true => console::print_json(&findings)?,
        false => console::print(format!("{findings}\nWrote {}", out.display()))?,
    }
    Ok(Status::Done)
}

/// The last two names of a path, such as those of a set and of its event, as one.
fn joined(folder: &Path) -> String {
    let names = folder.ancestors().take(2).filter_map(Path::file_name);
    let mut names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
    names.reverse();
    names.join("_")
}
