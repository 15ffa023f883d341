//! What each cell remembers from step to step, besides its water: its maxima, what the extra maps
//! and those of a wave need, where a fault has moved its bed, and how much its soil holds.
//!
//! Each is four numbers, and a part of the rows of the one field that kernels bind as `maxima`.

use std::sync::Arc;

use marsilea_device::{Device, Precision};

use super::ground::widened;
use super::memory::Quad;
use super::rows::amount;
use crate::Result;
use crate::grid::{Field, Layout, parallel_map};
use crate::water::Options;
use crate::water::problem::Problem;

/// The least ratings of the UK's second, third and fourth classes.
const UK_CLASSES: [f64; 3] = [0.75, 1.25, 2.0];

/// Which parts a run has. They lie in this order.
#[derive(Clone, Copy)]
pub(super) struct CellRecords {
    pub has_maxima: bool,
    pub has_extra_maxima: bool,
    pub has_wave_maxima: bool,
    pub has_rupture: bool,
    pub has_soil: bool,
}

/// One cell's, as `shaders/water/terrain/wave_maxima.wgsl` keeps them.
pub(super) struct WaveMaxima {
    pub first_depth: f64,
    /// NaN if the wave has not come.
    pub arrival_time: f64,
    pub momentum_flux: f64,
}

/// One cell's, as `shaders/water/rupture/record.wgsl` has it.
pub(super) struct RuptureRecord {
    /// Above the datum.
    pub first_bed: f64,
    /// NaN if the cell has never been wet.
    pub highest_rise: f64,
}

/// One flooded cell's, over every step.
pub(super) struct ExtraMaxima {
    pub uk_rating: f64,
    pub duration: f64,
    pub peak_time: f64,
    pub australian_class: f64,
}

impl CellRecords {
    pub fn of(problem: &Problem, options: &Options) -> Self {
        Self {
            has_maxima: options.maxima,
            has_extra_maxima: options.maxima && problem.has_extra_maps,
            has_wave_maxima: options.maxima && (problem.has_wave_maps || problem.rupture.is_some()),
            has_rupture: problem.rupture.is_some(),
            has_soil: problem.losses.has_soil(),
        }
    }

    pub fn planes(self) -> usize {
        self.soil_plane() + usize::from(self.has_soil)
    }

    pub fn soil_plane(self) -> usize {
        usize::from(self.has_maxima)
            + usize::from(self.has_extra_maxima)
            + usize::from(self.has_wave_maxima)
            + usize::from(self.has_rupture)
    }

    pub fn wave_plane(self) -> Option<usize> {
        (self.has_wave_maxima).then(|| 1 + usize::from(self.has_extra_maxima))
    }

    pub fn rupture_plane(self) -> Option<usize> {
        self.has_rupture.then(|| self.soil_plane() - 1)
    }

    /// What a checkpoint calls each of a cell's numbers.
    pub fn quantities(self) -> Vec<&'static str> {
        #[rustfmt::skip]
        let parts = [
            (self.has_maxima, ["depth", "speed", "hazard", "arrival_time"]),
            (self.has_extra_maxima, ["hazard_uk", "duration", "peak_time", "hazard_au"]),
            (self.has_wave_maxima, ["first_depth", "first_remainder", "wave_arrival", "momentum_flux"]),
            (self.has_rupture, ["first_bed", "bed", "highest_rise", "has_been_wet"]),
            (self.has_soil, ["soaked", "soaked_remainder", "conductivity", "suction"]),
        ];
        let present = parts.into_iter().filter(|(is_there, _)| *is_there);
        present.flat_map(|(_, names)| names).collect()
    }

    /// Zeros, unless the run has no part. `layout` is that of a field with one value a cell.
    pub fn allocate(
        self,
        device: &Device,
        layout: &Layout,
        precision: Precision,
    ) -> Result<Option<Field<Quad>>> {
        let layout = Arc::new(widened(layout, self.planes()));
        let field = (self.planes() > 0).then(|| Field::new(device, "maxima", &layout, precision));
        field.transpose()
    }

    /// Gives each cell its `Soil` of `shaders/water/terrain/soil.wgsl`, if the run has any.
    pub fn fill_soil(self, field: &Field<Quad>, problem: &Problem, pitch: usize) -> Result<()> {
        if !self.has_soil {
            return Ok(());
        }
        let ([nx, ny], losses, length) = (problem.cells, &problem.losses, self.planes() * pitch);
        let filled = parallel_map(field.bands(0..ny), |band| {
            let mut values = vec![[0.0; 4]; band.len() * length];
            for (row, values) in band.clone().zip(values.chunks_exact_mut(length)) {
                let maps = [&losses.conductivity, &losses.suction, &losses.deficit];
                let maps = maps.map(|map| map.row(nx, row));
                for (soil, column) in values[self.soil_plane() * pitch..].iter_mut().zip(0..nx) {
                    let [conductivity, suction, deficit] = maps.each_ref().map(|map| {
                        let value = map[column as usize];
                        amount(&problem.origin, "the soil", value, [column, row])
                    });
                    *soil = [0.0, 0.0, conductivity?, suction? * deficit?];
                }
            }
            field.write(band.start, &values)
        });
        filled.map(drop)
    }
}

impl WaveMaxima {
    #[inline]
    pub fn decode([depth, remainder, arrival, momentum_flux]: [f64; 4]) -> Self {
        Self {
            first_depth: depth + remainder,
            arrival_time: if arrival > 0.0 { arrival } else { f64::NAN },
            momentum_flux,
        }
    }
}

impl RuptureRecord {
    #[inline]
    pub fn decode([first_bed, _, rise, has_been_wet]: [f64; 4]) -> Self {
        Self {
            first_bed,
            highest_rise: if has_been_wet > 0.0 { rise } else { f64::NAN },
        }
    }
}

impl ExtraMaxima {
    /// From what `shaders/water/row_sweep/extra_maxima.wgsl` has stored by the time `now`. None if
    /// the cell was never flooded.
    #[inline]
    pub fn decode([uk_rating, duration, peak_time, class]: [f64; 4], now: f64) -> Option<Self> {
        (class != 0.0).then(|| Self {
            uk_rating,
            duration: (duration + if class < 0.0 { now } else { 0.0 }).max(0.0),
            peak_time,
            australian_class: class.abs(),
        })
    }

    /// From 1 to 4.
    pub fn uk_class(&self) -> f64 {
        1.0 + UK_CLASSES.partition_point(|least| *least <= self.uk_rating) as f64
    }
}
