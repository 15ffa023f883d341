//! Fetching rows from the device. They are decoded one at a time, so that the work stays in the
//! processor's cache.

use std::ops::Range;

use marsilea_device::{Element, Read, Real};

use super::ground::Ground;
use super::memory::Quad;
use crate::{Precision, Result, grid};

/// About how many cells a thread has in hand.
const BAND_CELLS: u32 = 1 << 16;

/// A state, with the ground and the encoding that are needed to read it. Threads can share it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) state: &'a grid::Field<Real>,
    pub(super) ground: &'a Ground,
    /// If they are kept.
    pub(super) maxima: Option<&'a grid::Field<Quad>>,
    /// If each row of those goes on to the extra maxima: the time that they have reached.
    pub(super) extra_maxima_time: Option<f64>,
    /// Which part of each row holds the maxima of a wave, if any does.
    pub(super) wave_plane: Option<usize>,
    /// Likewise for the records of a bed that moves.
    pub(super) rupture_plane: Option<usize>,
    /// The depth that counts as arrival.
    pub(super) wet_depth: f64,
    pub cells: [u32; 2],
}

/// Which of the device's fields are to be fetched.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub state: bool,
    pub ground: bool,
    pub maxima: bool,
}

/// A row of each field, with its padding. One that is not wanted, or that the run lacks, is empty.
#[derive(Default)]
pub(super) struct StoredRow {
    pub state: Vec<f64>,
    pub ground: Vec<f64>,
    maxima: Vec<f64>,
}

impl StoredRow {
    pub fn maxima(&self) -> &[[f64; 4]] {
        self.maxima.as_chunks().0
    }
}

impl View<'_> {
    /// Splits rows into bands that are small enough for each thread to take one.
    pub fn bands(&self, rows: Range<u32>) -> impl Iterator<Item = Range<u32>> + use<> {
        let (height, end) = (BAND_CELLS.div_ceil(self.cells[0]), rows.end);
        let starts = rows.step_by(height as usize);
        starts.map(move |start| start..end.min(start + height))
    }

    /// Shows `visit` each of `rows` in turn, with its number.
    pub(super) fn visit_stored(
        &self,
        rows: Range<u32>,
        wanted: Wanted,
        mut visit: impl FnMut(u32, &StoredRow),
    ) -> Result<()> {
        let (precision, mut stored) = (self.ground.encoding.precision, StoredRow::default());
        for band in self.bands(rows) {
            // All are asked for first, since each waits for the steps that are before it in the queue.
            let state = start(Some(self.state).filter(|_| wanted.state), &band)?;
            let ground = start(self.ground.field.as_ref().filter(|_| wanted.ground), &band)?;
            let maxima = start(self.maxima.filter(|_| wanted.maxima), &band)?;
            let bytes = [wait(state)?, wait(ground)?, wait(maxima)?];
            for (index, row) in band.clone().enumerate() {
                let [state, ground, maxima] = bytes.each_ref().map(|bytes| {
                    let length = bytes.len() / band.len();
                    &bytes[index * length..][..length]
                });
                decode(state, precision, &mut stored.state);
                decode(ground, precision, &mut stored.ground);
                decode(maxima, precision, &mut stored.maxima);
                visit(row, &stored);
            }
        }
        Ok(())
    }
}

fn start<T: Element>(field: Option<&grid::Field<T>>, rows: &Range<u32>) -> Result<Vec<Read<T>>> {
    field.map_or(Ok(Vec::new()), |field| field.start_read(rows.clone()))
}

/// Joins what each slab gives.
fn wait<T: Element>(reads: Vec<Read<T>>) -> Result<Vec<u8>> {
    let mut parts = reads.into_iter().map(Read::wait_for_bytes);
    let mut bytes = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        bytes.extend(part?);
    }
    Ok(bytes)
}

fn decode(bytes: &[u8], precision: Precision, values: &mut Vec<f64>) {
    let (singles, doubles) = (bytes.as_chunks().0.iter(), bytes.as_chunks().0.iter());
    values.clear();
    match precision == Precision::F32 {
        true => values.extend(singles.map(|bytes| f64::from(f32::from_ne_bytes(*bytes)))),
        false => values.extend(doubles.map(|bytes| f64::from_ne_bytes(*bytes))),
    }
}
