//! The devices that one command is to time, one after another.

use marsilea_device::{Request, inventory, launcher, listed};

use crate::{Device, Error, Result};

/// How a back end's devices are taken.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// As by any other command.
    AsRequested,
    /// Each by itself.
    Each,
    /// So many together, for each number.
    Counts(&'a [u32]),
}

impl Selection<'_> {
    /// Those for the request's back end. A device that is missing is an error now, and not after the
    /// others have been timed.
    pub fn requests(self, request: &Request) -> Result<Vec<Request>> {
        if launcher::has_ranks() && !matches!(self, Self::AsRequested) {
            return Err(Error::Usage(
                "under MPI a run has all the ranks; launch `bench --json >> FILE` once for each \
                 number of them, and give that file to `marsilea compare`"
                    .into(),
            ));
        }
        let info = Device::open(request)?.info().clone();
        let of = |indices: &[String]| {
            let mut request = request.clone().on(Some(info.backend));
            request.device = Some(indices.join(","));
            request
        };
        let pool = || -> Vec<String> {
            let named = request.device.as_deref();
            let is_index = |it: &&str| it.parse::<usize>().is_ok_and(|index| index < 100);
            if let Some(list) = listed(named).or(named.filter(is_index).map(|it| vec![it])) {
                return list.into_iter().map(str::to_owned).collect();
            }
            let found = inventory()
                .into_iter()
                .find(|it| it.backend == info.backend);
            let devices = found.into_iter().flat_map(|it| it.devices).enumerate();
            let alike = devices.filter(|(_, it)| match self {
                Self::Each if named.is_none() => {
                    it.kind == info.kind && it.supports(request.precision)
                }
                _ => it.name == info.name,
            });
            alike.map(|(index, _)| index.to_string()).collect()
        };
        match self {
            Self::AsRequested => Ok(vec![request.clone()]),
            Self::Each => Ok(pool().chunks(1).map(of).collect()),
            Self::Counts(counts) => {
                let pool = pool();
                let first = |&count: &u32| {
                    let too_few = || {
                        Error::NoDevice(format!(
                            "{count} devices are asked for, and there are only {} x {}; a list such \
                             as `--device 0,0` shares one",
                            pool.len(),
                            info.label(),
                        ))
                    };
                    pool.get(..count as usize).map(of).ok_or_else(too_few)
                };
                counts.iter().map(first).collect()
            }
        }
    }
}

/// The side of a square that gives each of the devices as many cells as one of `size` gives one.
pub(crate) fn weak_size(size: u32, devices: usize) -> u32 {
    (f64::from(size) * (devices as f64).sqrt()).round() as u32
}
