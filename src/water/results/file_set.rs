//! Which files a folder of results has, and how ours can be told from others.

use marsilea_io::raster::{BandLabel, Style};
use marsilea_io::results::{FileSet, Need};
use marsilea_io::table::is_table;
use marsilea_io::text::contains;

use super::outline;
use crate::water::description::{Description, ExtraMap};
use crate::water::{Field, Scenario};

pub(super) const SUMMARY: &str = "summary.json";
pub(crate) const REPORT: &str = "report.html";
pub(super) const FIELDS: &str = "fields.nc";
pub(super) const GAUGES: &str = "gauges.csv";
pub(super) const SECTIONS: &str = "sections.csv";
pub(super) const STRUCTURES: &str = "structures.csv";
pub(super) const VELOCITIES: &str = "gauge_velocities.csv";
pub(super) const FINE_DEPTH: &str = "max_depth_fine.tif";
pub(super) const PICTURE: &str = "max_depth.png";
pub(super) const OUTLINE: &str = "outline.geojson";
pub(super) const OUTLINE_STYLE: &str = "outline.qml";
/// Every map that a run can write. [`maps_of`] gives those of a scenario.
#[rustfmt::skip]
pub(super) const MAPS: [Map; 15] = [
    map(Field::MaxDepth, "max_depth.tif", "max_depth.qml", "greatest depth", "m"),
    map(Field::MaxLevel, "max_level.tif", "max_level.qml", "highest level", "m"),
    map(Field::MaxSpeed, "max_speed.tif", "max_speed.qml", "greatest speed", "m/s"),
    map(Field::MaxHazard, "max_hazard.tif", "max_hazard.qml", "greatest depth x speed", "m2/s"),
    map(Field::ArrivalTime, "arrival_time.tif", "arrival_time.qml", "arrival time", "s"),
    map(Field::HazardAu, "hazard_au.tif", "hazard_au.qml", "Australian hazard class", "1").on(ExtraMap::HazardAu),
    map(Field::HazardUk, "hazard_uk.tif", "hazard_uk.qml", "UK hazard rating", "1").on(ExtraMap::HazardUk),
    map(Field::HazardUkClass, "hazard_uk_class.tif", "hazard_uk_class.qml", "UK hazard class", "1").on(ExtraMap::HazardUk),
    map(Field::Duration, "duration.tif", "duration.qml", "duration of flooding", "s").on(ExtraMap::Duration),
    map(Field::PeakTime, "peak_time.tif", "peak_time.qml", "time of peak", "s").on(ExtraMap::PeakTime),
    map(Field::WaveHeight, "wave_height.tif", "wave_height.qml", "greatest wave height", "m").on(ExtraMap::Waves),
    map(Field::WaveArrival, "wave_arrival.tif", "wave_arrival.qml", "arrival of the wave", "s").on(ExtraMap::Waves),
    map(Field::Inundation, "inundation.tif", "inundation.qml", "inundation depth", "m").on(ExtraMap::Waves),
    map(Field::MomentumFlux, "momentum_flux.tif", "momentum_flux.qml", "greatest momentum flux", "m3/s2").on(ExtraMap::Waves),
    map(Field::Displacement, "displacement.tif", "displacement.qml", "vertical displacement", "m"),
];

type Name = &'static str;

pub(super) struct Map {
    pub field: Field,
    pub file: Name,
    /// The file of its colours.
    pub style: Name,
    pub label: BandLabel,
    /// What asks for it, if it is not written with the maxima.
    request: Option<ExtraMap>,
}

const fn map(field: Field, file: Name, style: Name, name: Name, unit: Name) -> Map {
    Map {
        field,
        file,
        style,
        label: BandLabel { name, unit },
        request: None,
    }
}

impl Map {
    const fn on(self, request: ExtraMap) -> Self {
        Self {
            request: Some(request),
            ..self
        }
    }

    pub fn is_in(&self, description: &Description) -> bool {
        let output = &description.output;
        match self.request {
            Some(ExtraMap::Waves) => description.has_wave_maps(),
            Some(request) => output.has_extra(request),
            None => {
                output.has_maps()
                    && (self.field != Field::Displacement || description.has_earthquake())
            }
        }
    }
}

/// The maps that a scenario's run writes.
pub(super) fn maps_of(description: &Description) -> impl Iterator<Item = &'static Map> {
    MAPS.iter().filter(|map| map.is_in(description))
}

/// Each file, and what a scenario wants with it.
pub(crate) struct Files(Vec<(&'static str, Need)>);

impl Files {
    pub fn of(scenario: &Scenario) -> Self {
        let (output, problem) = (&scenario.description.output, &scenario.problem);
        let required_if = |is_wanted, otherwise| if is_wanted { Need::Required } else { otherwise };
        let maps = required_if(output.has_maps(), Need::Unused);
        let table = |columns: usize| required_if(columns > 0, Need::Optional);
        let report = match output.has_report() {
            true => Need::Optional,
            false => Need::Unused,
        };
        let others = [
            (PICTURE, maps),
            (
                FINE_DEPTH,
                required_if(scenario.mapped_dem.is_some(), Need::Unused),
            ),
            (FIELDS, required_if(output.has_fields(), Need::Unused)),
            (GAUGES, table(problem.gauges.len())),
            (SECTIONS, table(problem.sections.len())),
            (
                STRUCTURES,
                required_if(!problem.structures.is_empty(), Need::Unused),
            ),
            (
                VELOCITIES,
                required_if(!scenario.gauge_velocities().is_empty(), Need::Unused),
            ),
            (REPORT, report),
            (SUMMARY, Need::Required),
        ];
        let styled = |file, style, is_wanted| match is_wanted {
            true => [(file, Need::Required), (style, Need::Optional)],
            false => [(file, Need::Unused), (style, Need::Unused)],
        };
        let outline = styled(OUTLINE, OUTLINE_STYLE, output.has_extra(ExtraMap::Outline));
        let rasters = (MAPS.iter())
            .flat_map(|map| styled(map.file, map.style, map.is_in(&scenario.description)));
        let rasters = rasters.chain(outline);
        Self(rasters.chain(others).collect())
    }

    /// For telling our files by their contents, which needs no scenario.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Whatever the scenario.
    pub fn every_name() -> Vec<String> {
        let maps = MAPS.iter().flat_map(|map| [map.file, map.style]);
        let maps = maps.chain([OUTLINE, OUTLINE_STYLE]);
        let others = [
            PICTURE, FIELDS, GAUGES, SECTIONS, STRUCTURES, VELOCITIES, REPORT, SUMMARY,
        ];
        maps.chain(others).map(str::to_owned).collect()
    }
}

impl FileSet for Files {
    fn name(&self) -> &str {
        "results"
    }

    fn fixed_names(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| (*name).to_owned()).collect()
    }

    fn need(&self, name: &str) -> Option<Need> {
        let found = self.0.iter().find(|(ours, _)| *ours == name);
        found.map(|(_, need)| *need)
    }

    fn is_continued(&self, name: &str) -> bool {
        [FIELDS, GAUGES, SECTIONS, STRUCTURES, VELOCITIES].contains(&name)
    }

    fn resembles(&self, name: &str, start: &[u8]) -> bool {
        let has = |words: [&str; 2]| words.iter().all(|word| contains(start, word));
        match name {
            FIELDS => start.starts_with(b"CDF") && has(["marsilea", "discharge_x"]),
            GAUGES | SECTIONS | STRUCTURES | VELOCITIES => is_table(start),
            SUMMARY => start.starts_with(b"{") && has(["\"halo_bytes\"", "\"wet_cells\""]),
            REPORT => has(["<!DOCTYPE html>", "name=\"generator\" content=\"marsilea "]),
            PICTURE => start.starts_with(b"\x89PNG"),
            OUTLINE => start.starts_with(outline::OPENING.as_bytes()),
            OUTLINE_STYLE => Style::resembles(start),
            _ if MAPS.iter().any(|map| map.style == name) => Style::resembles(start),
            // Ours have their first compressed strip where GDAL's have their directory.
            _ => matches!(
                start.get(..17),
                Some(
                    [b'I', b'I', b'*', .., 0, 0, 0, 0, 0, 0, 0, 0, 0x78]
                        | [b'I', b'I', b'+', .., 0x78]
                )
            ),
        }
    }

    /// Observations can look just like our tables, but would hardly be one with no column.
    fn is_evident(&self, start_of: &dyn Fn(&str) -> Vec<u8>) -> bool {
        let resembles = |name| self.resembles(name, &start_of(name));
        let has_no_column = |name| start_of(name) == b"time\n";
        [SUMMARY, FIELDS].into_iter().any(resembles)
            || [GAUGES, SECTIONS].into_iter().any(has_no_column)
    }

    fn elsewhere(&self) -> &str {
        "name another `--out`"
    }
}
