//! What made a result: the program, the host and the device.

use std::sync::OnceLock;

use marsilea_device::sensors::{self, Card};
use serde::{Deserialize, Serialize};

use crate::Device;

/// The program's own, which the library does not know, since a commit would then rebuild it.
pub(crate) static COMMIT: OnceLock<String> = OnceLock::new();

/// Its fields are keys of the JSON. It has no date, so two runs on one machine have the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provenance {
    pub version: Option<String>,
    pub commit: Option<String>,
    pub compiler: Option<String>,
    pub build: Option<String>,
    pub host: Option<String>,
    pub system: Option<String>,
    pub processor: Option<String>,
    pub device: Option<String>,
    pub driver: Option<String>,
    pub ranks: Option<usize>,
    /// Of each rank.
    pub threads: Option<usize>,
    pub cards: Vec<Card>,
}

impl Provenance {
    pub fn of(device: &Device) -> Self {
        static HOST: OnceLock<Provenance> = OnceLock::new();
        let host = HOST.get_or_init(|| Self {
            version: Some(env!("CARGO_PKG_VERSION").into()),
            commit: (option_env!("MARSILEA_BUILT_COMMIT").map(str::to_owned))
                .or(COMMIT.get().cloned()),
            compiler: Some(env!("MARSILEA_COMPILER").into()),
            build: Some(env!("MARSILEA_BUILD").into()),
            host: sensors::host_name(),
            system: sensors::system(),
            processor: Some(sensors::processor()),
            ..Self::default()
        });
        let info = device.info();
        Self {
            device: Some(info.name.clone()),
            driver: Some(info.driver.clone()),
            ranks: Some(info.ranks),
            threads: Some(info.threads),
            cards: device.cards().to_vec(),
            ..host.clone()
        }
    }

    /// Each of a list of results, as JSON, with this as its key `provenance`.
    pub fn stamp(&self, results: &[impl Serialize]) -> Vec<serde_json::Value> {
        let stamped = |result| {
            let mut json = serde_json::json!(result);
            json["provenance"] = serde_json::json!(self);
            json
        };
        results.iter().map(stamped).collect()
    }
}

/// The commit that git's log of `HEAD` ends on, which is the second word of its last line. Only
/// this goes into the program, and none of the log's names and messages.
pub const fn last_commit(log: &[u8]) -> Option<[u8; 40]> {
    let mut start = log.len().saturating_sub(1);
    while start > 0 && log[start - 1] != b'\n' {
        start -= 1;
    }
    while start < log.len() && log[start] != b' ' {
        start += 1;
    }
    match log.split_at_checked(start + 1) {
        Some((_, rest)) => rest.first_chunk().copied(),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::last_commit;

    #[test]
    fn the_commit_is_where_the_logs_last_line_leads() {
        let [a, b, c] = ["a", "b", "c"].map(|digit| digit.repeat(40));
        let log = format!("{a} {b} A <a> 1 +0000\tclone\n{b} {c} A <a> 2 +0000\tcommit: one two\n");
        assert_eq!(last_commit(log.as_bytes()), Some([b'c'; 40]));
        assert_eq!([last_commit(b""), last_commit(b"a b\n")], [None; 2]);
    }
}
