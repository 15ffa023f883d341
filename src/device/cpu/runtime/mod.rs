//! What translated kernels call. It needs only `std`, so tests can compile it beside a kernel.

mod field;
mod level;
mod math;

pub use field::{Field, Region, Runs, Update};
pub use level::Level;
pub(crate) use level::lane_loop;
pub use math::*;

/// One workgroup of a launch.
pub struct Workgroup<'a> {
    pub id: [u32; 3],
    pub count: [u32; 3],
    /// The processor must have it.
    pub level: Level,
    pub bindings: &'a [Region],
}

impl Workgroup<'_> {
    /// # Safety
    /// As for [`Field::new`].
    #[inline]
    pub unsafe fn field(&self, binding: usize, stride: usize, offset: usize) -> Field<'_> {
        // SAFETY: the caller's promise.
        unsafe { Field::new(self.bindings[binding], stride, offset) }
    }
}

/// A number, a `bool` or an array of them.
pub trait Element: Copy {
    const ZERO: Self;
}

macro_rules! elements {
    ($($ty:ty = $zero:expr),*) => {$(
        impl Element for $ty {
            const ZERO: Self = $zero;
        }
    )*};
}
elements!(bool = false, u32 = 0, f32 = 0.0, f64 = 0.0);

impl<T: Element, const N: usize> Element for [T; N] {
    const ZERO: Self = [T::ZERO; N];
}

/// A value for each lane, or an array in workgroup memory. It starts on a cache line.
#[repr(C, align(64))]
pub struct Row<T, const N: usize>(pub [T; N]);

impl<T: Element, const N: usize> Row<T, N> {
    #[inline(never)]
    pub fn zeros() -> Self {
        Self([T::ZERO; N])
    }

    #[inline(never)]
    pub fn fill(&mut self, value: T) {
        self.0.fill(value);
    }

    #[inline(never)]
    pub fn copy(&mut self, from: &Self) {
        self.0 = from.0;
    }

    /// # Safety
    /// The field is used only for elements of type `T`.
    #[inline]
    pub unsafe fn field(&mut self) -> Field<'_> {
        let region = Region {
            start: self.0.as_mut_ptr().cast(),
            bytes: size_of::<[T; N]>(),
        };
        // SAFETY: the field holds the only reference to the row.
        unsafe { Field::new(region, size_of::<T>(), 0) }
    }
}

impl<const N: usize> Row<bool, N> {
    #[inline(never)]
    pub fn any(&self) -> bool {
        self.0.iter().fold(false, |any, &each| any | each)
    }
}
