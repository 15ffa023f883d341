//! Launching the viewer's kernels on a solver's buffers.

use marsilea_device::{Command, Element, Kernel, Storage};
use marsilea_kernels::BUILT_IN;
use marsilea_kernels::shared::view::{SLAB_LANES, SlabLayout};

use crate::grid::Layout;
use crate::{Device, Precision, Result};

/// A range of the grid's rows, and the solver's buffers that hold it.
pub struct Slab {
    pub layout: SlabLayout,
    buffers: Vec<(&'static str, Storage)>,
}

pub fn compile(device: &Device, name: &str, precision: Precision) -> Result<Kernel> {
    device.compile(BUILT_IN.compose(name, &[("precision", precision.name())])?)
}

impl Slab {
    /// All the slabs of a grid. `buffers` gives a slab's, by their names in WGSL.
    pub fn all<'a, const N: usize>(
        layout: &Layout,
        cells: [u32; 2],
        cell_size: [f64; 2],
        buffers: impl Fn(usize) -> [(&'static str, &'a Storage); N],
    ) -> Vec<Self> {
        let slabs = layout.slabs.iter().enumerate().map(|(index, slab)| Self {
            layout: SlabLayout {
                cells: cells.map(|count| count as i32),
                cell_size: cell_size.map(|length| length as f32),
                first_row: slab.cells.start as i32,
                end_row: slab.cells.end as i32,
                first_stored_row: slab.first_stored_row(),
                end_stored_row: slab.stored.end as i32,
                pitch: layout.pitch as i32,
                ..SlabLayout::zeroed()
            },
            buffers: buffers(index).map(|(name, it)| (name, it.clone())).into(),
        });
        slabs.collect()
    }

    /// The columns and rows that it computes.
    pub fn size(&self) -> [u32; 2] {
        let rows = self.layout.end_row - self.layout.first_row;
        [self.layout.cells[0] as u32, rows as u32]
    }

    /// A launch with so many columns and rows of lanes, on the slab's buffers and `others`.
    pub fn launch<T: Element<Value = T>>(
        &self,
        kernel: &Kernel,
        parameters: T,
        others: &[(&str, &Storage)],
        [columns, rows]: [u32; 2],
    ) -> Result<Command> {
        let own = self.buffers.iter().map(|(name, buffer)| (*name, buffer));
        let buffers: Vec<_> = others.iter().copied().chain(own).collect();
        let parameters = T::to_bytes(&[parameters], Precision::F32);
        kernel.launch(
            parameters,
            &buffers,
            [columns.div_ceil(SLAB_LANES), rows, 1],
        )
    }
}
