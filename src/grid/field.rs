//! One quantity over the whole grid.

use std::ops::Range;
use std::sync::Arc;

use marsilea_device::{Buffer, Command, Device, Element, Precision, Read, Storage};

use super::Layout;
use crate::{Error, Result};

/// About how many elements pass through the host's memory at a time.
const BAND_ELEMENTS: usize = 1 << 18;

/// A buffer for each slab.
pub(crate) struct Field<T> {
    layout: Arc<Layout>,
    buffers: Vec<Buffer<T>>,
}

impl<T: Element> Field<T> {
    /// Zeros.
    pub fn new(
        device: &Device,
        label: &str,
        layout: &Arc<Layout>,
        precision: Precision,
    ) -> Result<Self> {
        Self::with_tail(device, label, layout, precision, 0)
    }

    /// As `new`, with so many more elements after the rows of each slab.
    pub fn with_tail(
        device: &Device,
        label: &str,
        layout: &Arc<Layout>,
        precision: Precision,
        tail: usize,
    ) -> Result<Self> {
        let buffers = layout.slabs.iter().map(|slab| {
            let length = slab.height() * layout.pitch + tail;
            device.buffer_on(Some(slab.rank), label, length, precision)
        });
        Ok(Self {
            buffers: buffers.collect::<Result<_>>()?,
            layout: Arc::clone(layout),
        })
    }

    pub fn slab(&self, index: usize) -> &Storage {
        self.buffers[index].storage()
    }

    /// Sets every stored row, halos too, from its number. A row is given with its padding, and
    /// holds `blank` to begin with. A row that is known to `repeat` the one before may be copied
    /// from it, without a call of `paint`.
    pub fn fill(
        &self,
        blank: T::Value,
        repeat: impl Fn(u32) -> bool,
        mut paint: impl FnMut(u32, &mut [T::Value]),
    ) -> Result<()> {
        let mut values = Vec::new();
        for (index, slab) in self.layout.slabs.iter().enumerate() {
            let mut bands = self.bands(slab.stored.clone()).peekable();
            while let Some(band) = bands.next() {
                let is_uniform = band.clone().skip(1).all(&repeat);
                let is_same = |next: &Range<u32>| {
                    is_uniform && next.len() == band.len() && next.clone().all(&repeat)
                };
                let times = 1 + std::iter::from_fn(|| bands.next_if(is_same)).count();
                let elements = self.layout.elements_of(index, &band);
                values.clear();
                values.resize(elements.len(), blank);
                for (row, values) in band.zip(values.chunks_exact_mut(self.layout.pitch)) {
                    paint(row, values);
                }
                self.buffers[index].write_repeated(elements.start, &values, times)?;
            }
        }
        Ok(())
    }

    /// Waits for the device, and shows `visit` each of `rows` in turn, with its padding.
    pub fn read(&self, rows: Range<u32>, mut visit: impl FnMut(&[T::Value])) -> Result<()> {
        for (index, part) in self.layout.owners(rows) {
            for band in self.bands(part) {
                let elements = self.layout.elements_of(index, &band);
                let values = self.buffers[index].read(elements)?.wait()?;
                values.chunks_exact(self.layout.pitch).for_each(&mut visit);
            }
        }
        Ok(())
    }

    /// Starts reading some rows, with their padding, and does not wait for them.
    pub fn start_read(&self, rows: Range<u32>) -> Result<Vec<Read<T>>> {
        let read = |(index, part)| {
            let elements = self.layout.elements_of(index, &part);
            self.buffers[index].read(elements)
        };
        self.layout.owners(rows).map(read).collect()
    }

    /// Overwrites whole rows from `first` on, with their padding, and leaves the halos out of date.
    pub fn write(&self, first: u32, mut values: &[T::Value]) -> Result<()> {
        let rows = first..first + (values.len() / self.layout.pitch) as u32;
        for (index, part) in self.layout.owners(rows) {
            let elements = self.layout.elements_of(index, &part);
            let (own, rest) = values.split_at(elements.len());
            self.buffers[index].write(elements.start, own)?;
            values = rest;
        }
        Ok(())
    }

    /// Overwrites the elements of every slab's tail from `start` on.
    pub fn write_tail(&self, start: usize, values: &[T::Value]) -> Result<()> {
        let mut slabs = self.layout.slabs.iter().zip(&self.buffers);
        slabs.try_for_each(|(slab, buffer)| {
            buffer.write(slab.height() * self.layout.pitch + start, values)
        })
    }

    /// The elements from one row to the next.
    pub(super) fn pitch(&self) -> usize {
        self.layout.pitch
    }

    /// Another handle on the same buffers.
    pub fn alias(&self) -> Self {
        Self {
            layout: Arc::clone(&self.layout),
            buffers: self.buffers.iter().map(Buffer::alias).collect(),
        }
    }

    /// A copy as it is after the work asked for so far, if the device has ample room for one.
    pub fn duplicate(&self, device: &Device, precision: Precision) -> Result<Option<Self>> {
        let bytes = self.layout.elements() * T::size(precision) as u64;
        let copy = (device.require_memory(2 * bytes))
            .and_then(|()| Self::new(device, "copy", &self.layout, precision));
        match copy {
            Ok(copy) => (device.record(&self.copy_to(&copy)?)?.submit()).map(|()| Some(copy)),
            Err(Error::OutOfMemory { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// As `duplicate`, for a caller that cannot do without the copy.
    #[cfg(feature = "viewer")]
    pub fn required_duplicate(&self, device: &Device, precision: Precision) -> Result<Self> {
        let refusal = "the device has no room for a copy of the state; choose fewer cells";
        (self.duplicate(device, precision)?).ok_or_else(|| Error::Usage(refusal.to_owned()))
    }

    /// The copies that make another field of the same layout equal to this one.
    pub fn copy_to(&self, other: &Self) -> Result<Vec<Command>> {
        let pairs = self.buffers.iter().zip(&other.buffers);
        (pairs.map(|(from, to)| from.copy_to(0..from.len(), to, 0))).collect()
    }

    /// As `copy_to`, for a field whose rows are as long, but may be divided among other slabs.
    #[cfg(feature = "viewer")]
    pub fn copy_rows_to(&self, other: &Self) -> Result<Vec<Command>> {
        if self.layout.pitch != other.layout.pitch {
            return Err(Error::Usage(
                "the two runs do not keep the same fields".to_owned(),
            ));
        }
        let mut copies = Vec::new();
        for (from, slab) in self.layout.slabs.iter().enumerate() {
            for (to, rows) in other.layout.owners(slab.owned.clone()) {
                let elements = self.layout.elements_of(from, &rows);
                let start = other.layout.elements_of(to, &rows).start;
                copies.push(self.buffers[from].copy_to(elements, &other.buffers[to], start)?);
            }
        }
        copies.extend(other.halo_exchange()?);
        Ok(copies)
    }

    /// The device memory that it takes.
    #[cfg(feature = "viewer")]
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(Buffer::bytes).sum()
    }

    /// The copies that bring every halo up to date from the slabs that own its rows.
    pub fn halo_exchange(&self) -> Result<Vec<Command>> {
        let ny = self.layout.slabs.last().map_or(0, |slab| slab.owned.end);
        let mut copies = Vec::new();
        for (index, slab) in self.layout.slabs.iter().enumerate() {
            let before = ny - slab.wrapped[0]..ny;
            let below = slab.stored.start..slab.owned.start;
            let above = slab.owned.end..slab.stored.end;
            let after = 0..slab.wrapped[1];
            let mut to = 0;
            for halo in [[before, below], [above, after]] {
                for (owner, rows) in halo.into_iter().flat_map(|rows| self.layout.owners(rows)) {
                    let from = self.layout.elements_of(owner, &rows);
                    let length = from.len();
                    copies.push(self.buffers[owner].copy_to(from, &self.buffers[index], to)?);
                    to += length;
                }
                to += slab.owned.len() * self.layout.pitch;
            }
        }
        Ok(copies)
    }

    /// Splits `rows` into bands that are small enough to pass through the host's memory.
    pub fn bands(&self, rows: Range<u32>) -> impl Iterator<Item = Range<u32>> + use<T> {
        let (height, end) = (BAND_ELEMENTS.div_ceil(self.layout.pitch), rows.end);
        rows.step_by(height)
            .map(move |start| start..end.min(start + height as u32))
    }
}
