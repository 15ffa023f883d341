//! Longitudes, latitudes and true north on a terrain's map, whose y axis may not point north.

use marsilea_io::raster::{Crs, CrsKind};

use crate::water::scenario::site::Site;

type Move = Box<dyn Fn([f64; 2]) -> [f64; 2] + Sync>;

pub(super) struct Compass {
    /// To longitude and latitude, and back, if the terrain is in a known projection.
    moves: Option<[Move; 2]>,
    metres: [f64; 2],
    /// Whether the terrain has a known place on the Earth.
    pub is_placed: bool,
}

impl Compass {
    pub fn new(site: &Site) -> Self {
        let globe = Crs::parse("EPSG:4326").filter(|_| site.crs.kind == CrsKind::Projected);
        let both = globe.and_then(|globe| {
            Some([
                site.crs.transform_to(&globe)?,
                globe.transform_to(&site.crs)?,
            ])
        });
        Self {
            is_placed: both.is_some() || site.degrees.is_some(),
            moves: both.map(|both| both.map(|it| Box::new(move |point| it.apply(point)) as Move)),
            metres: site.metres,
        }
    }

    /// The point at a longitude and a latitude.
    pub fn on_map(&self, degrees: [f64; 2]) -> [f64; 2] {
        (self.moves.as_ref()).map_or(degrees, |[_, to_map]| to_map(degrees))
    }

    /// A unit vector towards true east, at a point of the map.
    pub fn east_at(&self, point: [f64; 2]) -> [f64; 2] {
        let (sine, cosine) = self.north_at(point).sin_cos();
        [cosine, -sine]
    }

    /// The radians by which true north lies clockwise from y, at a point of the map. NaN beyond it.
    pub fn north_at(&self, point: [f64; 2]) -> f64 {
        let Some([to_globe, to_map]) = &self.moves else {
            return 0.0;
        };
        let [longitude, latitude] = to_globe(point);
        let [at, north] = [0.0, 1e-3].map(|by| to_map([longitude, latitude + by]));
        let [x, y] = [0, 1].map(|axis| (north[axis] - at[axis]) * self.metres[axis]);
        x.atan2(y)
    }
}
