//! Opening a file of grids in time, and finding the part of it that lies over the terrain.

use marsilea_io::raster::{Crs, Dataset, Frame, OpenOptions, Raster, Reprojection};

use super::Resolver;
use super::rasters::UNKNOWN_CRS;
use crate::Result;
use crate::water::scenario::site::Site;

pub(super) struct OpenedGrids {
    pub dataset: Dataset,
    /// None if it has the terrain's coordinates.
    pub reprojection: Option<Reprojection>,
    /// The edges to ask of it, and the pixels that it then gives.
    pub window: [f64; 4],
    pub frame: Frame,
}

impl Resolver<'_> {
    /// `stated` is the file's name and any `crs`. The window has a `margin` of so many pixels.
    pub(super) fn open_grids(
        &mut self,
        key: &str,
        (file, crs): (&str, Option<&str>),
        options: OpenOptions,
        site: &Site,
        margin: f64,
    ) -> Result<OpenedGrids> {
        let source = self.source;
        source.check_file_name(key, file)?;
        let unknown = || source.fault(&format!("{key}.crs"), UNKNOWN_CRS);
        let options = OpenOptions {
            crs: (crs.map(|text| Crs::parse(text).ok_or_else(unknown))).transpose()?,
            in_time: true,
            ..options
        };
        let dataset = self.opened(key, self.files.raster(file, &options))?;
        let terrain = Raster::new(
            "the terrain".to_owned(),
            site.frame,
            Vec::new(),
            site.crs.clone(),
        );
        let (reprojection, notice) = Reprojection::between(&dataset, &Dataset::from(terrain))
            .map_err(|doubt| source.error(key, format!("{}: {}", dataset.name, doubt.cause)))?;
        self.warnings.extend(notice);

        let [west, south, east, north] =
            (reprojection.as_ref()).map_or(site.frame.edges(), |it| it.window(&site.frame));
        let [dx, dy] = dataset.frame.cell_size.map(|side| margin * side);
        let window = Some([west - dx, south - dy, east + dx, north + dy])
            .filter(|it| it.iter().all(|edge| edge.is_finite()));
        let own = dataset.frame.edges();
        let mut window = window.unwrap_or(own);
        if (dataset.degrees()).is_some_and(|unit| (window[2] - window[0]) * unit > 360.0) {
            (window[0], window[2]) = (own[0], own[2]);
        }
        Ok(OpenedGrids {
            frame: dataset.at_time(0).read(Some(window))?.frame,
            dataset,
            reprojection,
            window,
        })
    }
}
