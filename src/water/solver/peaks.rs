//! The greatest depth and speed of a whole run. The clock's records give their times, and the maps
//! of maxima their places.

use serde::{Deserialize, Serialize};

use super::{Field, Solver};
use crate::Result;
use crate::grid::side_by_side;

/// A depth and a speed, each with its cell.
type Located = [(f64, [u32; 2]); 2];

/// The greatest value of a quantity over every cell and step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peak {
    /// In metres, or metres a second.
    pub value: f64,
    /// When it was first reached. None if that was before a checkpoint of format version 1.
    pub time: Option<f64>,
    /// Its column and row, counted from 0 at the south-west. None if no maxima are kept.
    #[serde(skip)]
    pub cell: Option<[u32; 2]>,
}

impl Solver {
    /// The greatest depth and the greatest speed so far, unless the run keeps no maxima. They take
    /// one reading of those.
    pub fn peaks(&self) -> Result<Option<[Peak; 2]>> {
        let Some(mut peaks) = self.log.peaks else {
            return Ok(None);
        };
        for (peak, (value, cell)) in peaks
            .iter_mut()
            .zip(self.mapped_peaks()?.into_iter().flatten())
        {
            (peak.value, peak.cell) = (value, Some(cell));
        }
        Ok(Some(peaks))
    }

    /// The greatest depth and speed in the maps, each with the first cell that has it.
    pub(super) fn mapped_peaks(&self) -> Result<Option<Located>> {
        let Some(maxima) = &self.memory.maxima else {
            return Ok(None);
        };
        let nothing = [(0.0, [0; 2]); 2];
        let greater =
            |a: Located, b: Located| [0, 1].map(|k| if b[k].0 > a[k].0 { b[k] } else { a[k] });
        let [nx, ny] = self.problem.cells;
        let bands = side_by_side(maxima.bands(0..ny), |band| {
            let (mut row, mut best) = (band.start, nothing);
            maxima.read(band, |cells| {
                for (stored, column) in cells.iter().zip(0..nx) {
                    let values =
                        [Field::MaxDepth, Field::MaxSpeed].map(|field| field.of_maxima(stored));
                    best = greater(best, values.map(|value| (value, [column, row])));
                }
                row += 1;
            })?;
            Ok(best)
        })?;
        Ok(Some(bands.into_iter().fold(nothing, greater)))
    }
}
