//! Whether this process is one of several that a launcher started, and its part among them.

use std::sync::{Arc, Mutex};

use marsilea_base::lock;

use super::rank::Rank;
use crate::{Error, Result};

/// Set to anything, it makes a process ignore its launcher.
pub const ALONE: &str = "MARSILEA_ALONE";

/// Each launcher's variables for a process's rank and for the number of ranks. Slurm's come after
/// those of `mpirun`, which may run inside a job. `SLURM_NTASKS` is of no use: it is also set for
/// the one process that runs a batch script.
const VARIABLES: [(&str, Option<&str>); 7] = [
    ("OMPI_COMM_WORLD_RANK", Some("OMPI_COMM_WORLD_SIZE")),
    ("PMI_RANK", Some("PMI_SIZE")),
    ("MV2_COMM_WORLD_RANK", Some("MV2_COMM_WORLD_SIZE")),
    ("PMI_ID", None),
    ("SLURM_PROCID", Some("SLURM_STEP_NUM_TASKS")),
    ("PMIX_RANK", None),
    ("PALS_RANKID", None),
];

/// Those by which a person or a scheduler asks a run to save itself and stop.
#[cfg(not(target_arch = "wasm32"))]
pub const STOP_SIGNALS: &[i32] = &[
    signal_hook::consts::SIGINT,
    signal_hook::consts::SIGTERM,
    // `mpirun` passes this one on, and does not follow it with a kill.
    #[cfg(unix)]
    signal_hook::consts::SIGUSR1,
];

/// Rank 0 of the ranks, while this process leads them.
pub(super) static LEADER: Mutex<Option<Arc<Mutex<Rank>>>> = Mutex::new(None);

/// What a launcher says of this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Launch {
    pub rank: u32,
    pub ranks: Option<u32>,
}

/// How a process's part ended.
pub enum Part<T> {
    /// It ran the program: alone, or as rank 0 with the devices of all the ranks.
    Ran(T),
    /// It lent its device to rank 0.
    #[cfg(feature = "mpi")]
    Served,
    /// The ranks cannot run together, and another of them says why.
    Refused,
}

pub(super) fn leader() -> Option<Arc<Mutex<Rank>>> {
    lock(&LEADER).clone()
}

/// Whether this process runs the program for a job of several.
pub fn has_ranks() -> bool {
    leader().is_some()
}

#[cfg(any(test, not(feature = "mpi")))]
pub(super) const WITHOUT_MPI: &str = "this build has no MPI; build it with `--features mpi`";

impl Launch {
    /// Nothing if the process is known to be the only one.
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        if variable(ALONE).is_some_and(|value| !value.is_empty()) {
            return None;
        }
        let number = |name: &str| variable(name)?.trim().parse::<u32>().ok();
        let said = VARIABLES.iter().find_map(|&(rank, count)| {
            let (rank, ranks) = (number(rank), count.and_then(number));
            let speaks = ranks.is_some() || rank.is_some_and(|rank| rank > 0 || count.is_none());
            let rank = rank.unwrap_or(0);
            speaks.then_some(Self { rank, ranks })
        });
        said.filter(|launch| launch.ranks.is_none_or(|ranks| ranks > 1))
    }

    /// For a process that cannot reach any others, for this `reason`.
    pub fn alone<T>(self, program: impl FnOnce() -> T, reason: &str) -> Result<Part<T>> {
        let count = match (self.rank, self.ranks) {
            (0, None) => return Ok(Part::Ran(program())),
            (0, Some(ranks)) => ranks.to_string(),
            (1, None) => "several".to_owned(),
            _ => return Ok(Part::Refused),
        };
        Err(Error::Usage(format!(
            "this is one of {count} ranks, and {reason}. To run each process by itself, set {ALONE}=1"
        )))
    }
}
