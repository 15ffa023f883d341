//! What the reader of each format produces, and the limits that they share.

use std::ops::Range;

use marsilea_base::host;

use super::crs::Crs;
use super::frame::Placement;
use crate::fault::Parsed;

/// Of what is read at once. Twice what the largest GPU can simulate.
pub(super) const MAX_CELLS: u64 = 2_000_000_000;
const MAX_SIDE: u64 = 2_000_000;
pub(super) const CONVERT: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE IN OUT.tif`";

/// Some columns and rows.
pub(super) type Window = [Range<usize>; 2];

/// One band of a file, in the file's own order of cells.
pub(super) struct Image {
    pub cells: [usize; 2],
    pub placement: Option<Placement>,
    pub crs: Crs,
    /// What the names or units of its axes imply. Any system that is stated prevails.
    pub implied_crs: Option<Crs>,
    pub metadata: Metadata,
    pub notices: Vec<String>,
    pub samples: Box<dyn Samples>,
    /// If it was opened for a grid at each time.
    pub timeline: Option<Timeline>,
}

/// What a file says of the times of its grids.
pub(crate) struct Timeline {
    pub times: Times,
    /// Two for each time.
    pub bounds: Option<Times>,
    pub calendar: Option<String>,
    /// The variable's `cell_methods`, and its `long_name` or else its name.
    pub method: String,
    pub title: String,
    /// Its name, and its `standard_name` if it has one.
    pub variable: String,
    pub standard_name: String,
}

pub(crate) struct Times {
    /// Such as `hours since 2024-01-31`.
    pub unit: String,
    pub values: Vec<f64>,
}

/// What a band's samples mean.
#[derive(Clone, Debug, Default)]
pub(super) struct Metadata {
    /// Any of these marks nodata.
    pub nodata: Vec<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit: Option<String>,
    pub positive_down: Option<bool>,
    pub description: Option<String>,
}

pub(super) trait Samples: Send + Sync {
    /// Row by row, with NaN where the format itself says that there are no data.
    fn read(&self, window: &Window, notices: &mut Vec<String>) -> Parsed<Vec<f32>>;

    /// As `read`, of one of the grids of a `Timeline`.
    fn read_at(&self, _: usize, window: &Window, notices: &mut Vec<String>) -> Parsed<Vec<f32>> {
        self.read(window, notices)
    }

    /// Whether any window costs as much time as the whole.
    fn is_sequential(&self) -> bool {
        false
    }

    /// Whether undeclared nodata need not be looked for.
    fn is_clean(&self) -> bool {
        false
    }
}

impl Image {
    pub fn new(cells: [usize; 2], placement: Placement, samples: impl Samples + 'static) -> Self {
        Self {
            cells,
            placement: Some(placement),
            crs: Crs::default(),
            implied_crs: None,
            metadata: Metadata::default(),
            notices: Vec::new(),
            samples: Box::new(samples),
            timeline: None,
        }
    }
}

/// Samples that are hidden where a mask is 0.
pub(super) struct Masked {
    pub samples: Box<dyn Samples>,
    pub mask: Box<dyn Samples>,
}

impl Samples for Masked {
    fn read(&self, window: &Window, notices: &mut Vec<String>) -> Parsed<Vec<f32>> {
        let mut values = self.samples.read(window, notices)?;
        for (value, shown) in values.iter_mut().zip(self.mask.read(window, notices)?) {
            if shown == 0.0 {
                *value = f32::NAN;
            }
        }
        Ok(values)
    }

    fn is_sequential(&self) -> bool {
        self.samples.is_sequential()
    }
}

/// The system of axes that are in degrees, or else in a unit of so many metres.
pub(super) fn implied_crs(in_degrees: bool, metres: Option<f64>) -> Option<Crs> {
    if in_degrees {
        return Crs::parse("EPSG:4326");
    }
    let metres = metres.filter(|metres| *metres != 1.0)?;
    Crs::parse(&format!(r#"LOCAL_CS["local",UNIT["unit",{metres}]]"#))
}

/// Checks the size in a header.
pub(super) fn checked_cells(columns: u64, rows: u64) -> Parsed<[usize; 2]> {
    let claim = format!("it claims {columns} x {rows} cells");
    if columns == 0 || rows == 0 {
        Err(claim.into())
    } else if columns.max(rows) > MAX_SIDE {
        Err(format!("{claim}; the limit is {MAX_SIDE} along a side").into())
    } else {
        Ok([columns as usize, rows as usize])
    }
}

/// Checks a size before anything is allocated for it.
pub(super) fn require_room([columns, rows]: [usize; 2]) -> Parsed<()> {
    let count = columns as u64 * rows as u64;
    let bytes = count * size_of::<f32>() as u64;
    // A system that overcommits grants any reservation, and kills the process that uses it.
    let too_large = bytes > 1 << 26 && host::memory().is_some_and(|(_, free)| bytes > free);
    let cause = if count > MAX_CELLS {
        format!("are too many: the limit is {MAX_CELLS}")
    } else if too_large || Vec::<f32>::new().try_reserve(count as usize).is_err() {
        "do not fit in memory".to_owned()
    } else {
        return Ok(());
    };
    let advice = "take a part with `origin` and `size` under `[grid]`";
    Err(format!("the {columns} x {rows} cells to be read {cause}; {advice}").into())
}

pub(super) fn count(window: &Window) -> usize {
    window[0].len() * window[1].len()
}

/// The part of one range that is in another.
pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// The same cells, counted from the other end of each axis that runs backwards.
pub(super) fn mirrored(window: &Window, cells: [usize; 2], backwards: [bool; 2]) -> Window {
    [0, 1].map(|axis| match backwards[axis] {
        true => cells[axis] - window[axis].end..cells[axis] - window[axis].start,
        false => window[axis].clone(),
    })
}

/// Reverses the order of some values along each axis that runs backwards.
pub(super) fn mirror(values: &mut [f32], columns: usize, backwards: [bool; 2]) {
    if backwards[1] {
        values.reverse();
    }
    if backwards[0] != backwards[1] {
        values.chunks_mut(columns).for_each(<[f32]>::reverse);
    }
}
