//! Samples of stored fields, as the kernels of `shaders/view` take them of a running solver's.

use marsilea_kernels::shared::view::{
    DENSITY, DEPTH, ENERGY, FLOW_X, FLOW_Y, PRESSURE, SCHLIEREN, Sample, TRACER, WATER_LEVEL,
};
use marsilea_kernels::shared::water::DRY;

use super::Results;
use crate::view::model::Quantity;
use crate::{Error, Result};

/// That of the greatest depth.
const FIRST_MAP: u32 = Quantity::FIRST_MAP;
pub(super) const NO_DATA: Sample = sample(0.0, 0.0, -1.0);

const fn sample(value: f32, bed: f32, depth: f32) -> Sample {
    Sample {
        value,
        bed,
        depth,
        froude_number: 0.0,
        bed_slope: [0.0; 2],
        surface_slope: [0.0; 2],
    }
}

impl Results {
    /// With no slopes. A value is NaN where a map has none.
    pub(super) async fn sample(
        &self,
        cells: &[[u32; 2]],
        quantity: u32,
        frame: usize,
    ) -> Result<Vec<Sample>> {
        if quantity >= FIRST_MAP {
            return self.sample_map(cells, quantity).await;
        }
        if self.kind.has_terrain {
            return self.sample_water(cells, quantity, frame).await;
        }
        let values = self.gas_values(cells, quantity, frame).await?;
        Ok(values
            .into_iter()
            .map(|value| sample(value, 0.0, 1.0))
            .collect())
    }

    /// Of the cells that lie so many columns and rows from some, or of the nearest that there are.
    async fn field(
        &self,
        name: &str,
        frame: usize,
        cells: &[[u32; 2]],
        shift: [i32; 2],
    ) -> Result<Vec<f32>> {
        let lacking = || Error::input(&self.name, None, format!("it has no `{name}`"));
        let plane = self.plane(name, frame).await?.ok_or_else(lacking)?;
        if shift == [0; 2] {
            return plane.gather(cells).await;
        }
        let more = u32::from(plane.columns > self.frame.cells[0] as u64);
        let last = self.cells().map(|count| count - 1 + more);
        let shifted =
            |cell: &[u32; 2]| [0, 1].map(|k| cell[k].saturating_add_signed(shift[k]).min(last[k]));
        plane
            .gather(&Vec::from_iter(cells.iter().map(shifted)))
            .await
    }

    async fn gas_values(
        &self,
        cells: &[[u32; 2]],
        quantity: u32,
        frame: usize,
    ) -> Result<Vec<f32>> {
        let stored = [
            (DENSITY, "density"),
            (ENERGY, "energy"),
            (PRESSURE, "pressure"),
            (TRACER, "tracer"),
        ];
        if let Some((_, name)) = stored.iter().find(|(code, _)| *code == quantity) {
            return self.field(name, frame, cells, [0; 2]).await;
        }
        // Each part of the density's gradient or of the velocity is a weighted sum of neighbours.
        let mut parts = [vec![0.0; cells.len()], vec![0.0; cells.len()]];
        for (axis, part) in parts.iter_mut().enumerate() {
            let (along, half) = (
                [1 - axis as i32, axis as i32],
                0.5 / self.frame.cell_size[axis] as f32,
            );
            let (name, stencil) = match quantity {
                SCHLIEREN => ("density", vec![(along, half), (along.map(|it| -it), -half)]),
                FLOW_X | FLOW_Y if quantity != FLOW_X + axis as u32 => continue,
                _ => (
                    ["x_vel", "y_vel"][axis],
                    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|it| (it, 0.25)).into(),
                ),
            };
            for (shift, weight) in stencil {
                let values = self.field(name, frame, cells, shift).await?;
                (part.iter_mut().zip(values)).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        let [x, y] = parts;
        let both = x.into_iter().zip(y);
        Ok(match quantity {
            FLOW_X | FLOW_Y => both.map(|(x, y)| x + y).collect(),
            SCHLIEREN => {
                let densities = self.field("density", frame, cells, [0; 2]).await?;
                both.zip(densities)
                    .map(|((x, y), density)| x.hypot(y) / density)
                    .collect()
            }
            _ => both.map(|(x, y)| x.hypot(y)).collect(),
        })
    }

    async fn sample_water(
        &self,
        cells: &[[u32; 2]],
        quantity: u32,
        frame: usize,
    ) -> Result<Vec<Sample>> {
        let field = async |name| self.field(name, frame, cells, [0; 2]).await;
        let (beds, depths) = (field("bed").await?, field("depth").await?);
        let discharges = match quantity {
            DEPTH | WATER_LEVEL => None,
            _ => Some([field("discharge_x").await?, field("discharge_y").await?]),
        };
        let of_cell = |(index, (bed, depth)): (usize, (f32, f32))| {
            let depth = if f64::from(depth) > DRY { depth } else { 0.0 };
            let wet = discharges.as_ref().filter(|_| depth > 0.0);
            let [u, v] = wet.map_or([0.0; 2], |[x, y]| [x[index] / depth, y[index] / depth]);
            let value = match quantity {
                DEPTH => depth,
                WATER_LEVEL => bed + depth,
                FLOW_X => u,
                FLOW_Y => v,
                _ => u.hypot(v),
            };
            if bed.is_finite() {
                sample(value, bed, depth)
            } else {
                NO_DATA
            }
        };
        Ok(beds
            .into_iter()
            .zip(depths)
            .enumerate()
            .map(of_cell)
            .collect())
    }

    /// A map is drawn as if the greatest depth stood everywhere at once.
    async fn sample_map(&self, cells: &[[u32; 2]], quantity: u32) -> Result<Vec<Sample>> {
        let lacking = || Error::input(&self.name, None, "it has no such map");
        let map =
            (self.maps.iter().find(|map| map.quantity.code == quantity)).ok_or_else(lacking)?;
        let greatest_depth = self.maps.iter().find(|map| map.quantity.code == FIRST_MAP);
        let others = self
            .maps
            .iter()
            .filter(|it| ![quantity, FIRST_MAP].contains(&it.quantity.code));
        others.for_each(|map| map.forget());

        let values = map.plane(&self.frame).await?.gather(cells).await?;
        let depths = match greatest_depth {
            _ if map.quantity.is_depth => Some(values.clone()),
            Some(depths) if map.quantity.key != "displacement" => {
                Some(depths.plane(&self.frame).await?.gather(cells).await?)
            }
            _ => None,
        };
        let beds = match self
            .plane("bed", self.times.len().saturating_sub(1))
            .await?
        {
            Some(beds) => Some(beds.gather(cells).await?),
            None => None,
        };
        let opaque = self.domain().opaque_depth;
        let of_cell = |(index, value): (usize, f32)| {
            let bed = beds.as_ref().map_or(0.0, |beds| beds[index]);
            let depth = depths.as_ref().map_or(opaque, |depths| depths[index]);
            match value.is_finite() && depth.is_finite() {
                _ if !bed.is_finite() => NO_DATA,
                true => sample(value, bed, depth.max(0.0)),
                false if beds.is_some() => sample(f32::NAN, bed, 0.0),
                false => NO_DATA,
            }
        };
        Ok(values.into_iter().enumerate().map(of_cell).collect())
    }
}
