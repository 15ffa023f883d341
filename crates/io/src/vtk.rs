//! Reading the VTK files that we write: collections, and images whose numbers are appended raw.

use roxmltree::{Document, Node};

use crate::raster::Frame;
use crate::{Error, Result};

/// Far more than the XML at the start of any image of ours.
pub const HEADER_BYTES: u64 = 1 << 14;
const APPENDED: &str = "<AppendedData encoding=\"raw\">";
const FOREIGN: &str = "it is damaged, or is not a VTK file as marsilea writes them";

pub struct Image {
    pub frame: Frame,
    pub time: f64,
    pub is_big_endian: bool,
    pub arrays: Vec<Array>,
}

pub struct Array {
    pub name: String,
    pub is_double: bool,
    pub is_on_nodes: bool,
    /// Where its first number lies in the file.
    pub begin: u64,
}

/// The time and the file of each frame of a `.pvd`.
pub fn collection(name: &str, text: &str) -> Result<Vec<(f64, String)>> {
    let frame = |set: Node| {
        let [time] = numbers(set.attribute("timestep")?)?;
        Some((time, set.attribute("file")?.to_owned()))
    };
    let document = Document::parse(text).ok();
    let sets = document.iter().flat_map(Document::descendants);
    let frames = sets.filter(|it| it.has_tag_name("DataSet")).map(frame);
    (frames.collect::<Option<Vec<_>>>())
        .filter(|frames| !frames.is_empty())
        .ok_or_else(|| Error::input(name, None, FOREIGN))
}

impl Image {
    /// From the start of a `.vti`.
    pub fn read(name: &str, start: &[u8]) -> Result<Self> {
        Self::parse(start).ok_or_else(|| Error::input(name, None, FOREIGN))
    }

    fn parse(start: &[u8]) -> Option<Self> {
        let text = start.utf8_chunks().next()?.valid();
        let end = text.find(APPENDED)?;
        // An underscore opens the data, and each array has its length before it.
        let first = (end + text[end..].find('_')? + 1 + 8) as u64;
        let xml = format!("{}</VTKFile>", &text[..end]);
        let document = Document::parse(&xml).ok()?;
        let root = document.root_element();
        if root.attribute("header_type")? != "UInt64" || root.has_attribute("compressor") {
            return None;
        }
        let image = root.children().find(|it| it.has_tag_name("ImageData"))?;
        let [_, nx, _, ny, ..] = numbers::<6>(image.attribute("WholeExtent")?)?;
        let [x, y, _] = numbers(image.attribute("Origin")?)?;
        let [dx, dy, _] = numbers(image.attribute("Spacing")?)?;
        let array = |array: Node| {
            Some(Array {
                name: array.attribute("Name")?.to_owned(),
                is_double: array.attribute("type")? == "Float64",
                is_on_nodes: array.parent()?.has_tag_name("PointData"),
                begin: first.checked_add(array.attribute("offset")?.parse().ok()?)?,
            })
        };
        let having = |key, value| {
            let all = image.descendants();
            all.filter(move |it| it.attribute(key) == Some(value))
        };
        let [time] = numbers(having("Name", "TimeValue").next()?.text()?)?;
        Some(Self {
            frame: Frame {
                cells: [nx as usize, ny as usize],
                origin: [x, y],
                cell_size: [dx, dy],
            },
            time,
            is_big_endian: root.attribute("byte_order")? == "BigEndian",
            arrays: (having("format", "appended").map(array)).collect::<Option<_>>()?,
        })
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |word: &str| word.parse().ok().filter(|it: &f64| it.is_finite());
    let all: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    all?.try_into().ok()
}
