//! Cases with known answers, which `marsilea check` runs on any device.

#[cfg(test)]
mod back_ends;
pub(crate) mod compute;
pub(crate) mod conformance;
pub(crate) mod hydro;
mod hydro_physics;
mod outcome;
pub(crate) mod water;

pub(crate) use outcome::{Group, Outcome};

use crate::{Device, Precision, Result};

/// Every case that applies to the device, in these precisions.
pub(crate) fn groups<'a>(device: &'a Device, precisions: &[Precision]) -> Result<Vec<Group<'a>>> {
    let mut groups = vec![Group {
        name: "conformance".to_owned(),
        long: false,
        run: Box::new(|| conformance::run(device)),
    }];
    groups.extend(compute::groups(device, precisions));
    for &precision in precisions {
        groups.extend(hydro::groups(device, precision)?);
        groups.extend(hydro_physics::groups(device, precision));
        groups.extend(water::groups(device, precision));
    }
    Ok(groups)
}
