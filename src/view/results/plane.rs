//! One field of one frame, from which the values of scattered cells are fetched.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::view::platform::Input;

/// A gap of fewer bytes than this is read too, since that is quicker than another request.
const SMALL_GAP: u64 = 1 << 14;
/// About so many bytes are read at a time.
const BATCH_BYTES: u64 = 1 << 24;

/// Rows from the south.
#[derive(Clone)]
pub(super) struct Plane {
    pub columns: u64,
    pub values: Values,
}

#[derive(Clone)]
pub(super) enum Values {
    Memory(Arc<Vec<f32>>),
    File {
        file: Input,
        begin: u64,
        number: Number,
    },
}

/// How a file holds a number.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub is_double: bool,
    pub is_big_endian: bool,
}

impl Number {
    pub fn size(self) -> u64 {
        if self.is_double { 8 } else { 4 }
    }

    /// The one that some bytes start with.
    pub fn decode(self, bytes: &[u8]) -> f64 {
        match (self.is_double, self.is_big_endian) {
            (true, true) => f64::from_be_bytes(bytes.as_chunks().0[0]),
            (true, false) => f64::from_le_bytes(bytes.as_chunks().0[0]),
            (false, true) => f32::from_be_bytes(bytes.as_chunks().0[0]).into(),
            (false, false) => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
        }
    }
}

impl Plane {
    pub fn in_memory(columns: usize, values: Vec<f32>) -> Self {
        Self {
            columns: columns as u64,
            values: Values::Memory(Arc::new(values)),
        }
    }

    /// The values of some cells, which must be on it. It is quickest if they come row by row.
    pub async fn gather(&self, cells: &[[u32; 2]]) -> Result<Vec<f32>> {
        let index = |[column, row]: &[u32; 2]| u64::from(*row) * self.columns + u64::from(*column);
        let (file, begin, number) = match &self.values {
            Values::Memory(values) => {
                return Ok(cells.iter().map(|it| values[index(it) as usize]).collect());
            }
            Values::File {
                file,
                begin,
                number,
            } => (file, *begin, *number),
        };
        let mut offsets = cells
            .iter()
            .map(|cell| begin + index(cell) * number.size())
            .peekable();
        let mut values = Vec::with_capacity(cells.len());
        while offsets.peek().is_some() {
            // Each cell's place among the bytes of all the ranges.
            let (mut ranges, mut places, mut length) = (Vec::<Range<u64>>::new(), Vec::new(), 0);
            while let Some(offset) = offsets.next_if(|_| length < BATCH_BYTES) {
                if ranges
                    .last()
                    .is_none_or(|last| !(last.start..last.end + SMALL_GAP).contains(&offset))
                {
                    ranges.push(offset..offset);
                }
                let last = ranges.last_mut().expect("one was just added");
                let end = last.end.max(offset + number.size());
                length += end - std::mem::replace(&mut last.end, end);
                places.push((length - (end - offset)) as usize);
            }
            let bytes = file.read(&ranges).await?;
            values.extend(
                places
                    .into_iter()
                    .map(|place| number.decode(&bytes[place..]) as f32),
            );
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_in_any_order_give_their_own_values() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut random) = (folder.path().join("plane"), fastrand::Rng::with_seed(7));
        let numbers = (0..3000 * 900).flat_map(|index| f64::from(index).to_be_bytes());
        std::fs::write(&path, [0; 5].into_iter().chain(numbers).collect::<Vec<_>>()).unwrap();
        let (file, is_double, is_big_endian) = (Input::at(&path), true, true);
        let number = Number {
            is_double,
            is_big_endian,
        };
        let plane = Plane {
            columns: 3000,
            values: Values::File {
                file,
                begin: 5,
                number,
            },
        };
        let scattered: Vec<_> = (0..500)
            .map(|_| [random.u32(..3000), random.u32(..900)])
            .collect();
        let rows = (0..900).flat_map(|row| (0..3000).step_by(7).map(move |column| [column, row]));
        for cells in [
            scattered,
            rows.clone().collect(),
            rows.rev().take(2000).collect(),
        ] {
            let values = pollster::block_on(plane.gather(&cells)).unwrap();
            assert!(
                values
                    .into_iter()
                    .eq(cells.iter().map(|[i, j]| (j * 3000 + i) as f32))
            );
        }
    }
}
