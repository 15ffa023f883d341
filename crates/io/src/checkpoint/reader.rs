//! Reading a checkpoint, and refusing one that is damaged or is another run's.

use std::fs::File;
use std::hash::Hasher;
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use twox_hash::XxHash64;

use super::header::{Array, Header, Identity, MAGIC, Number, VERSION};
use crate::text::quoted;
use crate::{Error, Result};

/// Twice the header of a run with the largest number of gauges.
const MAX_HEADER_BYTES: u32 = 4 << 20;
const CHUNK_BYTES: u64 = 1 << 20;
/// The signature's last bytes do not count in recognising it, so that a file in which a transfer has
/// changed them is reported as damaged.
const LINE_ENDS: usize = 4;

/// Reads the arrays in order. An array's checksum is verified only once all of it has been read.
pub struct Reader {
    pub version: u32,
    pub header: Header,
    name: String,
    source: Box<dyn Read>,
    checksum: XxHash64,
    /// How many arrays have been read.
    done: usize,
}

/// Whether a file starts as a checkpoint does.
pub fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; MAGIC.len() - LINE_ENDS];
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && starts_as_checkpoint(&start)
}

pub fn starts_as_checkpoint(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..MAGIC.len() - LINE_ENDS])
}

/// The error for a file of frames that the checkpoint does not know, and so cannot continue.
pub fn unknown_frames(path: &Path) -> Error {
    let cause = "the run was not writing it at the checkpoint, so its frames cannot be continued; \
                 move it away, and a new one will start there";
    Error::input(path.display().to_string(), None, cause)
}

impl Reader {
    /// Checks the header, and the file's length against it.
    pub fn open(path: &Path) -> Result<Self> {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = opened.map_err(|source| Error::io(path, source))?;
        let length = metadata.is_file().then_some(metadata.len());
        Self::new(&path.display().to_string(), BufReader::new(file), length)
    }

    /// A pipe has no `length`.
    pub fn new(name: &str, source: impl Read + 'static, length: Option<u64>) -> Result<Self> {
        let mut reader = Self {
            version: 0,
            header: Header::default(),
            name: name.to_owned(),
            source: Box::new(source),
            checksum: XxHash64::default(),
            done: 0,
        };
        reader.header = reader.read_header()?;
        let needed = (reader.header.body_bytes())
            .and_then(|body| body.checked_add(reader.checksum.total_len()))
            .ok_or_else(|| reader.damaged("its arrays are impossibly large"))?;
        match length {
            Some(length) if length < needed => Err(reader.refusal(format!(
                "the checkpoint is truncated: it has {length} of its {needed} bytes"
            ))),
            _ => Ok(reader),
        }
    }

    /// Refuses the checkpoint of another problem. Only the fingerprints that both have count.
    pub fn require(&self, ours: &Identity) -> Result<()> {
        let theirs = &self.header.problem;
        let differing: Vec<&str> = (ours.fingerprints.iter())
            .filter(|(part, digits)| {
                (theirs.fingerprints.get(*part)).is_some_and(|known| known != *digits)
            })
            .map(|(part, _)| part.as_str())
            .collect();
        let difference = if theirs.solver != ours.solver {
            format!("is for the command {}", quoted(&theirs.solver))
        } else if theirs.cells != ours.cells {
            let ([nx, ny], [our_nx, our_ny]) = (theirs.cells, ours.cells);
            format!("has {nx} x {ny} cells, not {our_nx} x {our_ny}")
        } else if !differing.is_empty() {
            format!("differs in its {}", differing.join(" and "))
        } else {
            return Ok(());
        };
        Err(self.refusal(format!(
            "the checkpoint is from another problem than {}: it was written for {}, which \
             {difference}",
            ours.input,
            quoted(&theirs.input)
        )))
    }

    pub fn state<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let state = self.header.state.get(name);
        (state.and_then(|state| T::deserialize(state).ok()))
            .ok_or_else(|| self.damaged(&format!("it has no sound `{name}`")))
    }

    pub fn next_array(&self) -> Option<Array> {
        self.header.arrays.get(self.done).cloned()
    }

    /// Lets `take` read all of the next array, which must be the `expected` one, and then checks it.
    pub fn array(
        &mut self,
        expected: &Array,
        take: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let name = quoted(&expected.name);
        if self.header.arrays.get(self.done) != Some(expected) {
            return Err(self.damaged(&format!("it lacks the array {name}")));
        }
        take(self)?;
        self.done += 1;
        self.verify_checksum(&format!("the array {name}"))
    }

    /// As `array`, but passes the raw bytes to `take` in chunks.
    pub fn bytes(
        &mut self,
        expected: &Array,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.array(expected, |reader| {
            let mut left = expected.bytes().unwrap_or(0);
            while left > 0 {
                let piece = reader.read_bytes(left.min(CHUNK_BYTES) as usize)?;
                left -= piece.len() as u64;
                take(&piece)?;
            }
            Ok(())
        })
    }

    /// The next numbers of the array that is being read.
    pub fn numbers(&mut self, count: usize) -> Result<Vec<f64>> {
        fn decoded<const N: usize>(bytes: &[u8], decode: impl Fn([u8; N]) -> f64) -> Vec<f64> {
            bytes.as_chunks().0.iter().copied().map(decode).collect()
        }
        let number = self.header.arrays[self.done].number;
        let bytes = self.read_bytes(count * number.size())?;
        Ok(match number {
            Number::F64 => decoded(&bytes, f64::from_le_bytes),
            Number::F32 => decoded(&bytes, |bytes| f32::from_le_bytes(bytes).into()),
            Number::U8 => decoded(&bytes, |[byte]| byte.into()),
        })
    }

    /// Checks the arrays that have not been read, and that nothing follows them.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(array) = self.next_array() {
            self.bytes(&array, |_| Ok(()))?;
        }
        match self.source.read(&mut [0]) {
            Ok(0) => Ok(()),
            Ok(_) => Err(self.damaged("it goes on after its end")),
            Err(source) => Err(Error::io(&self.name, source)),
        }
    }

    pub fn refusal(&self, cause: impl Into<String>) -> Error {
        Error::input(&self.name, None, cause)
    }

    pub fn damaged(&self, how: &str) -> Error {
        self.refusal(format!("the checkpoint is damaged: {how}"))
    }

    pub fn past_the_end(&self) -> Error {
        let Header { step, time, .. } = self.header;
        self.refusal(format!(
            "the checkpoint is at step {step} and time {time}, which is past this run's end"
        ))
    }

    fn read_header(&mut self) -> Result<Header> {
        for expected in MAGIC {
            if self.read_bytes(1)? != [*expected] {
                return Err(self.refusal("this is not a checkpoint, or its start is damaged"));
            }
        }
        let (version, length) = (self.word()?, self.word()?);
        self.version = version;
        if !(1..=VERSION).contains(&version) {
            return Err(self.refusal(format!(
                "the checkpoint has format version {version}, and this marsilea reads up to \
                 {VERSION}; it is a later release's, or is damaged"
            )));
        }
        if length > MAX_HEADER_BYTES {
            let how = format!("its header is past the limit of {MAX_HEADER_BYTES} bytes");
            return Err(self.damaged(&how));
        }
        let text = self.read_bytes(length as usize)?;
        self.verify_checksum("its header")?;
        serde_json::from_slice(&text).map_err(|_| self.damaged("its header makes no sense"))
    }

    fn verify_checksum(&mut self, what: &str) -> Result<()> {
        let expected = self.checksum.finish().to_le_bytes();
        if self.read_bytes(8)? != expected {
            return Err(self.damaged(&format!("{what} does not match its checksum")));
        }
        Ok(())
    }

    fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.read_bytes(4)?.as_chunks().0[0]))
    }

    fn read_bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        match self.source.read_exact(&mut bytes) {
            Ok(()) => self.checksum.write(&bytes),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                return Err(self.refusal("the checkpoint is truncated"));
            }
            Err(source) => return Err(Error::io(&self.name, source)),
        }
        Ok(bytes)
    }
}
