//! The names and units that the outputs give the fields.

use super::file_set::{MAPS, Map, maps_of};
use crate::water::{Field, Scenario};

/// A field, as the outputs describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// What to read.
    pub field: Field,
    /// In `fields.nc`, or that of its map's file without the extension.
    pub name: &'static str,
    /// For people.
    pub description: &'static str,
    /// Of its values.
    pub unit: &'static str,
}

/// The maps of `marsilea compare`: each one's stem, description and unit.
pub(crate) const CHANGE_MAPS: [(&str, &str, &str); 3] = [
    ("level_change", "change in highest level", "m"),
    ("depth_change", "change in greatest depth", "m"),
    ("wet_dry", "newly dry -1, wet in both 0, newly wet 1", ""),
];

impl Variable {
    /// Those of the present state. QGIS makes a vector of two whose descriptions begin as these
    /// pairs do.
    #[rustfmt::skip]
    pub const OF_STATE: [Self; 8] = [
        Self::new(Field::Depth, "depth", "water depth", "m"),
        Self::new(Field::DischargeX, "discharge_x", "x-component of discharge per unit width", "m2 s-1"),
        Self::new(Field::DischargeY, "discharge_y", "y-component of discharge per unit width", "m2 s-1"),
        Self::new(Field::Bed, "bed", "bed elevation", "m"),
        Self::new(Field::VelocityX, "velocity_x", "x-component of velocity", "m s-1"),
        Self::new(Field::VelocityY, "velocity_y", "y-component of velocity", "m s-1"),
        Self::new(Field::Level, "level", "water level", "m"),
        Self::new(Field::Speed, "speed", "speed", "m s-1"),
    ];

    /// Those of every map that a scenario may have.
    pub fn of_maps() -> impl Iterator<Item = Self> {
        MAPS.iter().map(Self::of_map)
    }

    /// Those of `fields.nc`, in its order.
    pub(super) fn of_frames(has_velocity: bool) -> &'static [Self] {
        &Self::OF_STATE[..if has_velocity { 6 } else { 4 }]
    }

    fn of_map(map: &Map) -> Self {
        let name = map.file.trim_end_matches(".tif");
        Self::new(map.field, name, map.label.name, map.label.unit)
    }

    const fn new(
        field: Field,
        name: &'static str,
        description: &'static str,
        unit: &'static str,
    ) -> Self {
        Self {
            field,
            name,
            description,
            unit,
        }
    }
}

impl Scenario {
    /// The maps that its run keeps.
    pub fn maps(&self) -> Vec<Variable> {
        maps_of(&self.description).map(Variable::of_map).collect()
    }

    /// What its `fields.nc` holds, if it has one.
    pub fn frame_variables(&self) -> Vec<Variable> {
        let output = &self.description.output;
        let all = Variable::of_frames(output.has_velocity(self.site.frame.len()));
        all.iter()
            .copied()
            .filter(|_| output.has_fields())
            .collect()
    }
}
