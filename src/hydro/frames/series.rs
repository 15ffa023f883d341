//! The frames that go to one target.

use std::collections::BTreeMap;

use marsilea_io::checkpoint::{Array, CheckpointBuilder, Number, Reader, unknown_frames};

use super::common::Mesh;
use super::netcdf::FieldsFile;
use super::target::{Format, Target};
use super::{text, xml};
use crate::Result;
use crate::hydro::solver::Snapshot;

/// A frame's step and time.
pub(super) type Frame = (u64, f64);
/// The frames that a checkpoint has for each format.
type Lists = BTreeMap<String, Vec<Frame>>;

pub(super) struct Series {
    target: Target,
    mesh: Mesh,
    taken: Vec<Frame>,
    netcdf: Option<FieldsFile>,
}

impl Format {
    /// The name of its array in a checkpoint, if it keeps a list of its frames.
    fn list_name(self) -> Option<&'static str> {
        match self {
            Self::Visit => Some("visit_frames"),
            Self::Netcdf => Some("netcdf_frames"),
            Self::Collection => Some("pvd_frames"),
            Self::Image | Self::Dump => None,
        }
    }
}

fn list_array(name: &str, frames: u64) -> Array {
    Array::new(name, Number::F64, [1, frames], &["step", "time"])
}

/// The lists are a checkpoint's last arrays. This also verifies the whole checkpoint, so that a
/// damaged one is refused before any frame file is changed.
pub(super) fn read_lists(reader: &mut Reader) -> Result<Lists> {
    let mut lists = Lists::new();
    while let Some(Array { name, rows, .. }) = reader.next_array() {
        let mut frames = Vec::new();
        reader.array(&list_array(&name, rows), |reader| {
            for _ in 0..rows {
                let numbers = reader.numbers(2)?;
                frames.push((numbers[0] as u64, numbers[1]));
            }
            Ok(())
        })?;
        lists.insert(name, frames);
    }
    reader.finish().map(|()| lists)
}

impl Series {
    /// Continues the `earlier` list of frames, unless the target's file is missing.
    pub fn open(target: &Target, mesh: &Mesh, earlier: Option<&Lists>) -> Result<Self> {
        let name = target.format.list_name().filter(|_| target.path.is_file());
        let taken = match name.zip(earlier) {
            Some((name, lists)) => {
                (lists.get(name).cloned()).ok_or_else(|| unknown_frames(&target.path))?
            }
            None => Vec::new(),
        };
        let netcdf = (target.format == Format::Netcdf)
            .then(|| FieldsFile::open(&target.path, mesh, taken.len() as u64));
        Ok(Self {
            netcdf: netcdf.transpose()?,
            target: target.clone(),
            mesh: mesh.clone(),
            taken,
        })
    }

    pub fn offer(&mut self, snapshot: &Snapshot, is_last: bool) -> Result<()> {
        let (step, format) = (snapshot.step.number, self.target.format);
        let is_due = self.taken.is_empty()
            || snapshot.is_at_output_time
            || step.is_multiple_of(self.target.every);
        if !is_last && (!is_due || format == Format::Image) {
            return Ok(());
        }
        if self.taken.last().is_none_or(|(last, _)| *last != step) {
            self.write(snapshot)?;
        } else if !(is_last && format == Format::Visit) {
            // CloverLeaf lists its last frame twice if it was also due.
            return Ok(());
        }
        self.taken.push((step, snapshot.step.time));
        let named = |&(step, time): &Frame| Some((self.target.name_of(step)?, time));
        let files = self.taken.iter().filter_map(named);
        match format {
            Format::Visit => text::write_list(&self.target.path, files.map(|(name, _)| name)),
            Format::Collection => xml::write_collection(&self.target.path, files),
            Format::Netcdf | Format::Image | Format::Dump => Ok(()),
        }
    }

    /// The names of the target's own file and of each frame's.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let own = self.target.path.file_name().unwrap_or_default();
        let frames = (self.taken.iter()).filter_map(|(step, _)| self.target.name_of(*step));
        frames.chain([own.to_string_lossy().into_owned()])
    }

    pub fn save(&self, builder: &mut CheckpointBuilder) {
        if let Some(name) = self.target.format.list_name() {
            let numbers = (self.taken.iter()).flat_map(|&(step, time)| [step as f64, time]);
            let numbers: Vec<f64> = numbers.collect();
            let array = list_array(name, self.taken.len() as u64);
            builder.add_array(array, move |writer| writer.numbers(&numbers));
        }
    }

    fn write(&mut self, snapshot: &Snapshot) -> Result<()> {
        let own = self.target.file_of(snapshot.step.number);
        let path = own.as_ref().unwrap_or(&self.target.path);
        match (self.target.format, &mut self.netcdf) {
            (_, Some(file)) => file.add(snapshot),
            (Format::Visit, _) => text::write_legacy(path, &self.mesh, snapshot),
            (Format::Dump, _) => text::write_dump(path, snapshot),
            _ => xml::write_image(path, &self.mesh, snapshot),
        }
    }
}
