//! Memory whose indices are known only at run time. Out of bounds, a read gives zero and a write
//! does nothing.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Element, Row};

/// The bytes of a buffer.
#[derive(Clone, Copy)]
pub struct Region {
    pub start: *mut u8,
    pub bytes: usize,
}

// SAFETY: an address can go to any thread. Using it takes the unsafe `Field::new`.
unsafe impl Send for Region {}
// SAFETY: likewise.
unsafe impl Sync for Region {}

/// Lanes that are active, in runs whose indices count up by one.
pub struct Runs<const N: usize> {
    runs: [Run; N],
    count: usize,
}

#[derive(Clone, Copy, Default)]
struct Run {
    lane: u16,
    length: u16,
    index: u32,
}

impl<const N: usize> Runs<N> {
    #[inline(never)]
    pub fn new(indices: &Row<u32, N>, active: &Row<bool, N>) -> Self {
        let (mut runs, mut count) = ([Run::default(); N], 0);
        let mut lane = 0;
        while lane < N {
            let (first, index) = (lane, indices.0[lane]);
            let follows =
                |lane: usize| indices.0[lane] == index.wrapping_add((lane - first) as u32);
            while lane < N && active.0[lane] && follows(lane) {
                lane += 1;
            }
            if lane == first {
                lane += 1;
            } else {
                runs[count] = Run {
                    lane: first as u16,
                    length: (lane - first) as u16,
                    index,
                };
                count += 1;
            }
        }
        Self { runs, count }
    }

    /// The first lane, the number of lanes and the first index of each, with `base` added.
    fn iter(&self, base: u32) -> impl Iterator<Item = (usize, usize, u32)> {
        let runs = self.runs[..self.count].iter();
        runs.map(move |run| {
            (
                run.lane.into(),
                run.length.into(),
                base.wrapping_add(run.index),
            )
        })
    }
}

#[derive(Clone, Copy)]
pub enum Update {
    Load,
    Exchange,
    CompareExchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
    SignedMin,
    SignedMax,
}

/// One member of each element of an array.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    region: Region,
    stride: usize,
    memory: PhantomData<&'a ()>,
}

impl<'a> Field<'a> {
    /// The members at `index * stride + offset`.
    ///
    /// # Safety
    /// The region is valid for `'a`. Those members are aligned for the types that they are used
    /// as, and hold valid values of them. What one thread writes, no other uses except atomically,
    /// and what is viewed, nobody writes.
    #[inline]
    pub unsafe fn new(region: Region, stride: usize, offset: usize) -> Self {
        Self {
            region: Region {
                start: region.start.wrapping_add(offset),
                bytes: region.bytes.saturating_sub(offset),
            },
            stride,
            memory: PhantomData,
        }
    }

    pub fn count(self) -> u32 {
        (self.region.bytes / self.stride) as u32
    }

    /// The address of a member, if it is in bounds.
    fn one<T>(self, index: u32) -> Option<*mut T> {
        let first = u64::from(index) * self.stride as u64;
        let fits = first + size_of::<T>() as u64 <= self.region.bytes as u64;
        fits.then(|| self.region.start.wrapping_add(first as usize).cast())
    }

    /// The address of several members, if they are in bounds and have no gaps between them.
    fn several<T>(self, index: u32, length: usize) -> Option<*mut T> {
        self.one::<T>(index.checked_add(length as u32 - 1)?)?;
        self.one(index).filter(|_| self.stride == size_of::<T>())
    }

    #[inline(never)]
    pub fn read<T: Element>(self, index: u32) -> T {
        // SAFETY: in bounds; the rest was promised to `new`.
        self.one::<T>(index)
            .map_or(T::ZERO, |at| unsafe { at.read() })
    }

    #[inline(never)]
    pub fn write<T: Element>(self, index: u32, value: T) {
        if let Some(at) = self.one::<T>(index) {
            // SAFETY: in bounds; the rest was promised to `new`.
            unsafe { at.write(value) }
        }
    }

    fn atomic(self, index: u32) -> Option<&'a AtomicU32> {
        // SAFETY: in bounds; the rest was promised to `new`.
        self.one(index).map(|at| unsafe { AtomicU32::from_ptr(at) })
    }

    pub fn read_atomic(self, index: u32) -> u32 {
        self.atomic(index).map_or(0, |word| word.load(Relaxed))
    }

    /// Like `gather`, but with no copy if the members lie in a row.
    #[inline(never)]
    pub fn view<T: Element, const N: usize>(
        self,
        base: u32,
        runs: &Runs<N>,
        spare: &'a mut Row<T, N>,
    ) -> &'a [T; N] {
        if let Some((_, length, index)) = runs.iter(base).next()
            && length == N
            && let Some(first) = self.several::<T>(index, N)
        {
            // SAFETY: in bounds; the rest was promised to `new`.
            return unsafe { &*first.cast() };
        }
        self.gather(base, runs, spare)
    }

    /// Reads each active lane's member.
    #[inline(never)]
    pub fn gather<'b, T: Element, const N: usize>(
        self,
        base: u32,
        runs: &Runs<N>,
        into: &'b mut Row<T, N>,
    ) -> &'b [T; N] {
        for (lane, length, index) in runs.iter(base) {
            let values = &mut into.0[lane..][..length];
            if length > 1
                && let Some(first) = self.several::<T>(index, length)
            {
                // SAFETY: in bounds; the rest was promised to `new`.
                values.copy_from_slice(unsafe { std::slice::from_raw_parts(first, length) });
            } else {
                for (value, step) in values.iter_mut().zip(0..) {
                    *value = self.read(index.wrapping_add(step));
                }
            }
        }
        &into.0
    }

    /// Writes each active lane's member.
    #[inline(never)]
    pub fn scatter<T: Element, const N: usize>(self, base: u32, runs: &Runs<N>, from: &Row<T, N>) {
        for (lane, length, index) in runs.iter(base) {
            let values = &from.0[lane..][..length];
            if length > 1
                && let Some(first) = self.several::<T>(index, length)
            {
                // SAFETY: in bounds; the rest was promised to `new`.
                unsafe { first.copy_from_nonoverlapping(values.as_ptr(), length) };
            } else {
                for (&value, step) in values.iter().zip(0..) {
                    self.write(index.wrapping_add(step), value);
                }
            }
        }
    }

    /// Changes each active lane's atomic, and notes what it held.
    #[inline(never)]
    pub fn update<const N: usize>(
        self,
        base: u32,
        runs: &Runs<N>,
        operands: &Row<u32, N>,
        expected: &Row<u32, N>,
        update: Update,
        old: &mut Row<u32, N>,
    ) {
        for (first, length, index) in runs.iter(base) {
            for (lane, step) in (first..first + length).zip(0..) {
                let word = self.atomic(index.wrapping_add(step));
                old.0[lane] = word.map_or(0, |word| {
                    update.apply(word, operands.0[lane], expected.0[lane])
                });
            }
        }
    }
}

impl Update {
    fn apply(self, word: &AtomicU32, operand: u32, expected: u32) -> u32 {
        // Writing only what differs lets threads share the cache line of a flag or a maximum.
        let change = |old: u32| {
            let new = match self {
                Self::Load => old,
                Self::CompareExchange if old != expected => old,
                Self::Exchange | Self::CompareExchange => operand,
                Self::Add => old.wrapping_add(operand),
                Self::Subtract => old.wrapping_sub(operand),
                Self::And => old & operand,
                Self::Or => old | operand,
                Self::Xor => old ^ operand,
                Self::Min => old.min(operand),
                Self::Max => old.max(operand),
                Self::SignedMin => (old as i32).min(operand as i32) as u32,
                Self::SignedMax => (old as i32).max(operand as i32) as u32,
            };
            (new != old).then_some(new)
        };
        let (Ok(old) | Err(old)) = word.fetch_update(Relaxed, Relaxed, change);
        old
    }
}
