//! A page's maps: pictures that it holds, with features, names, a scale and a key over or under them.

use std::fmt::Write;

use base64::Engine;
use marsilea_io::atomic::{self, cannot_write};
use marsilea_io::image::{ColourScale, Plot, Rgb, Samples, Symbol, indexed_png, ticks};
use marsilea_io::raster::{Legend, hex};
use rayon::prelude::*;
use serde::Serialize;

use super::table::tidy;
use crate::Result;
use crate::water::picture::features::{Feature, features_of, labels};
use crate::water::picture::{Flood, FloodPlot, Scene};
use crate::water::{Field, Scenario};

/// The widths of a large map on a desk and on a phone, for each of which its names are placed, and
/// its greatest height. `style.css` has the same.
const WIDTHS: [f64; 2] = [900.0, 340.0];
const TALLEST: f64 = 760.0;
const LETTER: [f64; 2] = [7.6, 17.0];
/// A key lists no more of a map's classes.
const MOST_CLASSES: usize = 30;

/// The maps of a flood.
#[derive(Default)]
pub(crate) struct Maps {
    pub large: Vec<MapFigure>,
    pub small: Vec<MapFigure>,
    pub relief: Option<String>,
    /// The lowest and the highest bed.
    pub ground: Option<[f64; 2]>,
}

/// A map that has been written, and is to be shown small.
pub(crate) struct SmallMap {
    pub field: Field,
    /// In lower case.
    pub title: &'static str,
    pub samples: Samples,
    pub legend: Legend,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct MapFigure {
    title: String,
    /// A PNG in base 64.
    picture: String,
    /// The picture's left, top, width and height, where the grid lies from 0 to `size`.
    place: [i32; 4],
    size: [u32; 2],
    /// Whether its pixels are cells, so large that they should keep their edges.
    is_coarse: bool,
    strokes: Vec<Stroke>,
    /// For each of `WIDTHS`.
    labels: Vec<Vec<PlacedLabel>>,
    /// Its length in per cent of the width, and in words.
    scale_bar: Option<(f64, String)>,
    ramp: Option<Ramp>,
    key: Vec<Swatch>,
}

#[derive(Clone, Serialize)]
struct Stroke {
    path: String,
    colour: String,
    width: f64,
}

/// Its middle is from the left and the top, in per cent.
#[derive(Clone, Serialize)]
struct PlacedLabel {
    text: String,
    colour: String,
    at: [f64; 2],
}

/// A colour bar.
#[derive(Clone, Serialize)]
struct Ramp {
    colours: Vec<String>,
    /// In per cent from the left.
    ticks: Vec<(f64, String)>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Swatch {
    /// A class of the style sheet.
    shape: &'static str,
    colour: String,
    label: String,
}

impl Swatch {
    pub fn new((symbol, colour, label): (Symbol, Rgb, &str)) -> Self {
        let shape = match symbol {
            Symbol::Area => "area",
            Symbol::Line => "line",
            Symbol::Dot => "dot",
        };
        let (colour, label) = (hex(colour), label.to_owned());
        Self {
            shape,
            colour,
            label,
        }
    }
}

impl Maps {
    /// Saves the picture of a flood's greatest depth at `path`. The page takes the same bytes, so that
    /// its one large picture costs nothing more. Without `small` there is to be no page.
    pub fn draw(
        scenario: &Scenario,
        (scene, flood): (&Scene, &Flood),
        path: &std::path::Path,
        small: Option<Vec<SmallMap>>,
    ) -> Result<Self> {
        let FloodPlot {
            plot,
            scale,
            relief,
        } = scene.plot_flood(flood);
        let saved = || -> Result<Vec<u8>> {
            let png = png_of(&plot).map_err(|source| cannot_write(path, source))?;
            atomic::write(path, &png).map(|()| png)
        };
        let Some(small) = small else {
            return saved().map(|_| Self::default());
        };
        let size = scene.pixels();
        let rest = || {
            let shades = || {
                let (size, shades) = scene.shades(&relief);
                let greys = Vec::from_iter((0..=255).map(|grey| [grey, grey, grey, 255]));
                encoded(&indexed_png(size, &greys, &shades))
            };
            let wet = small.iter().find(|map| map.field == Field::ArrivalTime);
            let wet = &wet.expect("every flood has this map").samples;
            // The depth is the large map, and the UK's classes look just as its ratings do.
            let is_shown =
                |map: &&SmallMap| !matches!(map.field, Field::MaxDepth | Field::HazardUkClass);
            let figures = || {
                small
                    .par_iter()
                    .filter(is_shown)
                    .map(|map| map.figure(size, wet))
                    .collect()
            };
            rayon::join(shades, figures)
        };
        let (png, (relief, small)) = rayon::join(saved, rest);
        let mut depth = MapFigure::of_plot("Greatest depth, m", &plot, &png?, size);
        depth.ramp = Some(Ramp::of(&scale));
        depth.add_features(&features_of(scenario));
        depth.add_scale(f64::from(scenario.cells()[0]) * scenario.cell_size()[0]);
        Ok(Self {
            large: vec![depth],
            small,
            relief: Some(relief),
            ground: Some(flood.ground()),
        })
    }
}

fn png_of(plot: &Plot) -> std::io::Result<Vec<u8>> {
    let mut png = Vec::new();
    plot.canvas.write_png(&mut png).map(|()| png)
}

impl SmallMap {
    /// Only where `wet` has a value, since rain gives every cell some speed.
    fn figure(&self, size: [u32; 2], wet: &Samples) -> MapFigure {
        let (Samples { values, .. }, classes) = (&self.samples, &self.legend.0);
        // A palette has 256 colours, and a set may have more events. Their colours repeat.
        let mut palette = vec![[0; 4]];
        let mut places = vec![None; classes.len()];
        let mut place_of = |value: &f32| {
            let class = self.legend.place_of((*value).into())?;
            Some(*places[class].get_or_insert_with(|| {
                let [red, green, blue] = classes[class].colour;
                let known = palette.iter().position(|it| *it == [red, green, blue, 255]);
                known.unwrap_or_else(|| {
                    palette.push([red, green, blue, 255]);
                    palette.len() - 1
                }) as u8
            }))
        };
        let mut pixels = Vec::with_capacity(values.len());
        let width = self.samples.size[0] as usize;
        for (row, wet) in values.rchunks(width).zip(wet.values.rchunks(width)) {
            let if_wet = |(value, wet): (_, &f32)| {
                if wet.is_nan() {
                    0
                } else {
                    place_of(value).unwrap_or(0)
                }
            };
            pixels.extend(row.iter().zip(wet).map(if_wet));
        }
        let shown = classes
            .iter()
            .zip(places)
            .filter(|(_, place)| place.is_some());
        let swatches = shown.map(|(it, _)| {
            Swatch::new((Symbol::Area, it.colour, &it.label.replace(" m2/s", " m²/s")))
        });
        let mut title = self.title.replace(" x ", " × ");
        title[..1].make_ascii_uppercase();
        MapFigure {
            title,
            picture: encoded(&indexed_png(self.samples.size, &palette, &pixels)),
            place: [0, 0, size[0] as i32, size[1] as i32],
            size,
            is_coarse: self.samples.size.iter().all(|pixels| *pixels < 200),
            key: swatches.take(MOST_CLASSES).collect(),
            ..MapFigure::default()
        }
    }
}

impl MapFigure {
    pub fn of_nest(self, name: &str) -> Self {
        let title = format!("{name}: {}", self.title.to_lowercase());
        Self { title, ..self }
    }

    /// The plot of a figure that has been saved as a `png`, without its frame. It has `size` pixels.
    pub fn of_plot(title: &str, plot: &Plot, png: &[u8], size: [u32; 2]) -> Self {
        let ([left, top], [width, height]) = (plot.corner, plot.canvas.size.map(|it| it as i32));
        Self {
            title: title.to_owned(),
            picture: encoded(png),
            place: [-left, -top, width, height],
            size,
            ..Self::default()
        }
    }

    pub fn add_key<'a>(&mut self, areas: impl IntoIterator<Item = (Rgb, &'a str)>) {
        let swatch = |(colour, label)| Swatch::new((Symbol::Area, colour, label));
        self.key.extend(areas.into_iter().map(swatch));
    }

    pub fn add_features(&mut self, features: &[Feature]) {
        let size = self.size.map(f64::from);
        for alike in features.chunk_by(|a, b| a.kind == b.kind) {
            let (kind, mut path) = (alike[0].kind, String::new());
            let mut last = None;
            for points in alike.iter().flat_map(|it| &it.paths) {
                let pixels = points
                    .iter()
                    .map(|at| [0, 1].map(|k| (at[k] * size[k]).round()));
                // A levee has thousands of faces, of which many lie in one pixel.
                for (index, pixel) in pixels.enumerate() {
                    if last.replace(pixel) != Some(pixel) {
                        let [x, y] = pixel;
                        _ = match index {
                            0 => write!(path, "M{x} {y}h0"),
                            _ => write!(path, "L{x} {y}"),
                        };
                    }
                }
            }
            let (colour, width) = (hex(kind.look().1), kind.width());
            self.strokes.push(Stroke {
                path,
                colour,
                width,
            });
            self.key.push(Swatch::new(kind.look()));
        }
        let placed = |width: f64| {
            let shown = size.map(|it| it * (width / size[0]).min(TALLEST / size[1]));
            let placed = labels(features, shown, LETTER).into_iter();
            Vec::from_iter(placed.map(|label| PlacedLabel {
                text: label.text,
                colour: hex(label.kind.look().1),
                at: [0, 1].map(|k| (1e3 * label.middle[k] / shown[k]).round() / 10.0),
            }))
        };
        self.labels = WIDTHS.map(placed).into();
    }

    /// For a grid that is so many metres wide.
    pub fn add_scale(&mut self, width: f64) {
        let power = 10f64.powf((width / 4.0).log10().floor());
        let mut lengths = [5.0, 2.0].into_iter().map(|lead| lead * power);
        let length = lengths.find(|it| *it <= width / 4.0).unwrap_or(power);
        let text = match length {
            ..1e3 => format!("{} m", tidy(length)),
            _ => format!("{} km", tidy(length / 1e3)),
        };
        self.scale_bar = Some(((1e4 * length / width).round() / 100.0, text));
    }
}

impl Ramp {
    fn of(scale: &ColourScale) -> Self {
        let [low, high] = scale.range;
        let colour = |step: i32| hex(scale.colour(low + (high - low) * f64::from(step) / 10.0));
        let ticks = ticks(scale.range, 1001, |label| 60 + 25 * label.len() as i32).into_iter();
        Self {
            colours: (0..=10).map(colour).collect(),
            ticks: (ticks.map(|(offset, label)| (f64::from(offset) / 10.0, label))).collect(),
        }
    }
}

fn encoded(png: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(png)
}
