//! What a finished run has left on disk. Opening it reads only headers and tables. A frame's rows
//! are read when a picture needs them.

mod checkpoint;
mod folder;
mod maps;
mod netcdf;
mod plane;
mod sampling;
mod shown;
mod vtk;

use std::collections::BTreeMap;

use marsilea_io::netcdf::Contents;
use marsilea_io::raster::{Crs, Frame};

pub(super) use self::checkpoint::{Problem, open as open_checkpoint};
pub(super) use self::folder::{FIELDS, SUMMARY, open as open_folder};
use self::maps::Map;
pub(super) use self::maps::{open as open_map, quantity_of};
pub(super) use self::netcdf::{header as netcdf_header, open as open_netcdf};
use self::plane::Plane;
pub(super) use self::shown::Shown;
pub(super) use self::vtk::{open_collection, open_image};
use super::model::{Domain, Gauge, Kind, Quantity, gas, water};
use super::platform::Input;
use super::playback::TimeSeries;
use crate::{Error, Result};

/// That of a scenario which states none. In metres.
const USUAL_WET_DEPTH: f64 = 0.01;

pub(super) struct Results {
    /// Without a folder or an extension.
    pub name: String,
    pub kind: &'static Kind,
    pub frame: Frame,
    pub crs: Crs,
    /// Those in a unit of x and of y.
    metres: [f64; 2],
    wet_depth: f64,
    /// Of each frame. There is none if it has only maps.
    pub times: Vec<f64>,
    fields: Fields,
    maps: Vec<Map>,
    pub gauges: Vec<Gauge>,
    pub levels: Vec<(String, TimeSeries)>,
    /// Through the sections and the structures.
    pub flows: Vec<(String, TimeSeries)>,
    /// What else is known of it, in sentences.
    pub notes: Vec<String>,
}

/// Where the frames' fields are. They are found by their names in our NetCDF files.
enum Fields {
    Netcdf(Input, Contents),
    /// The name of each frame's file, and a file that they lie beside.
    Images(Input, Vec<String>),
    Memory(BTreeMap<&'static str, Plane>),
}

impl Results {
    /// With no frame, map or table.
    fn new(file: &Input, kind: &'static Kind, frame: Frame, crs: Crs) -> Result<Self> {
        let is_sound = |axis: usize| {
            let far = frame.origin[axis] + frame.cells[axis] as f64 * frame.cell_size[axis];
            (1..1 << 23).contains(&frame.cells[axis]) && far.is_finite() && far > frame.origin[axis]
        };
        if !(0..2).all(is_sound) {
            return Err(Error::input(
                file.name(),
                None,
                "it is damaged: its grid has no size",
            ));
        }
        Ok(Self {
            name: file.stem(),
            metres: crs.middle_scale(&frame),
            wet_depth: USUAL_WET_DEPTH,
            times: Vec::new(),
            fields: Fields::Memory(BTreeMap::new()),
            maps: Vec::new(),
            gauges: Vec::new(),
            levels: Vec::new(),
            flows: Vec::new(),
            notes: Vec::new(),
            kind,
            frame,
            crs,
        })
    }

    fn gas_kind(has_tracer: bool) -> &'static Kind {
        if has_tracer {
            &gas::WITH_TRACER
        } else {
            &gas::KIND
        }
    }

    fn cells(&self) -> [u32; 2] {
        self.frame.cells.map(|count| count as u32)
    }

    fn domain(&self) -> Domain {
        let domain = Domain::of_water(&self.frame, self.metres, self.wet_depth);
        match self.kind.has_terrain {
            true => domain,
            false => Domain::of_gas(domain.origin, domain.extent),
        }
    }

    /// Those of its frames, and then its maps.
    fn quantities(&self) -> Vec<&'static Quantity> {
        let of_frames = match (self.times.is_empty(), self.kind.has_terrain) {
            (true, _) => &[],
            (false, true) => &water::QUANTITIES[..3],
            (false, false) => self.kind.quantities,
        };
        (of_frames
            .iter()
            .chain(self.maps.iter().map(|map| map.quantity)))
        .collect()
    }

    /// The frame that is nearest to a time.
    pub fn frame_at(&self, time: f64) -> usize {
        let gap = |frame: &usize| (self.times[*frame] - time).abs();
        let frames = 0..self.times.len();
        frames.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
    }

    /// `None` if it has no such field.
    async fn plane(&self, name: &str, frame: usize) -> Result<Option<Plane>> {
        match &self.fields {
            Fields::Netcdf(file, contents) => Ok(netcdf::plane(file, contents, name, frame)),
            Fields::Images(beside, names) => {
                vtk::plane(beside, &names[frame], &self.frame, name).await
            }
            Fields::Memory(planes) => Ok(planes.get(name).cloned()),
        }
    }
}
