//! The water schemes against exact solutions, other implementations' figures and the budget.
//! `docs/validation.md` describes the cases.

mod channels;
mod crests;
pub(crate) mod culverts;
mod earthquakes;
mod edges;
mod extra_maps;
pub(crate) mod flat;
mod forcing;
mod lines;
mod nests;
#[cfg(test)]
mod plot;
mod rain;
mod rounding;
mod sphere;
mod surfaces;
#[cfg(test)]
mod tests;
mod trial;
mod weather;
mod weirs;

use trial::{Case, Trial};

use super::Group;
use crate::{Device, Precision};

const CASES: [(&str, Case); 59] = [
    ("oracle", flat::oracle),
    ("flat_stoker", flat::stoker),
    ("check_values", surfaces::check_values),
    ("dam_break", channels::dam_breaks),
    ("trickle", rounding::trickle),
    ("deep_ocean", rounding::deep_ocean),
    ("lake_at_rest", surfaces::lake_at_rest),
    ("thacker", surfaces::thacker),
    ("bump", channels::bump),
    ("macdonald", channels::macdonald),
    ("rain_on_slope", channels::rain_on_slope),
    ("order", surfaces::order),
    ("rough_slope", surfaces::rough_slope),
    ("light_rain", forcing::light_rain),
    ("stays_dry", forcing::stays_dry),
    ("dry_start", forcing::dry_start),
    ("pump", forcing::pump),
    ("culvert_inlet", culverts::inlet_control),
    ("culvert_outlet", culverts::outlet_control),
    ("culvert_levels", culverts::equal_levels),
    ("pump_levels", culverts::pump_levels),
    ("hydrograph", forcing::hydrograph),
    ("infiltration", forcing::infiltration),
    ("losses", rain::losses),
    ("rain_grid", rain::rain_grid),
    ("hazard", extra_maps::hazard),
    ("duration", extra_maps::duration),
    ("tide", forcing::tide),
    ("catchment", forcing::catchment),
    ("ocean_at_rest", rounding::ocean_at_rest),
    ("open_lake", edges::open_lake),
    ("open_flow", edges::open_flow),
    ("wave", edges::wave),
    ("outfall", edges::outfall),
    ("slope", edges::slope),
    ("rating", edges::rating),
    ("ragged_rim", edges::ragged_rim),
    ("oblique_channel", lines::oblique_channel),
    ("sea_along_a_line", lines::sea_along_a_line),
    ("embankment", crests::embankment),
    ("free_weir", weirs::free),
    ("drowned_weir", weirs::drowned),
    ("weir_at_rest", weirs::at_rest),
    ("breach", weirs::breach),
    ("sills", weirs::sills),
    ("bridge", weirs::bridge),
    ("nest_refined", nests::refined),
    ("nest_dry", nests::dry),
    ("nest_at_rest", nests::at_rest),
    ("nest_open", nests::open),
    ("ring_wave", sphere::ring_wave),
    ("globe_at_rest", sphere::at_rest),
    ("zonal_jet", sphere::zonal_jet),
    ("sphere_budget", sphere::budget),
    ("timed_rupture", earthquakes::timed_rupture),
    ("moved_structures", earthquakes::moved_structures),
    ("wind_setup", weather::wind_setup),
    ("wind_on_shore", weather::wind_on_shore),
    ("inverse_barometer", weather::inverse_barometer),
];

pub(super) fn groups(device: &Device, precision: Precision) -> [Group<'_>; CASES.len()] {
    CASES.map(|case| Group {
        name: Trial::name(case.0, precision),
        long: false,
        run: Box::new(move || Ok(Trial::run(device, precision, case)?.outcomes)),
    })
}
