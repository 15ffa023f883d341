//! What a scenario puts on the ground, as lines and points to draw, and where their names fit.

use marsilea_io::image::{Rgb, Symbol};

use crate::water::Scenario;
use crate::water::problem::{Boundary, Problem};
use crate::water::weirs::Weir;

/// So many names are tried on a picture. More would hide the map.
const MOST_LABELS: usize = 60;
const MOST_LETTERS: usize = 24;

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Nest,
    Outlet,
    Inlet,
    Barrier,
    Conduit,
    Section,
    Breach,
    Inflow,
    Gauge,
}

pub(crate) struct Feature {
    pub kind: Kind,
    /// Empty for one that is not to be labelled.
    pub name: String,
    /// Lines, or single points, as shares of the grid's width and height from its top left corner.
    pub paths: Vec<Vec<[f64; 2]>>,
}

/// A name, and the middle of its box, in pixels.
pub(crate) struct Label {
    pub text: String,
    pub kind: Kind,
    pub middle: [f64; 2],
}

impl Kind {
    /// Its symbol, its colour, and what a key calls it.
    pub fn look(self) -> (Symbol, Rgb, &'static str) {
        match self {
            Self::Nest => (Symbol::Line, [200, 0, 140], "nest"),
            Self::Outlet => (Symbol::Line, [0, 130, 90], "outlet or open boundary"),
            Self::Inlet => (Symbol::Line, [235, 110, 0], "driven boundary"),
            Self::Barrier => (Symbol::Line, [110, 60, 20], "weir, levee or bridge"),
            Self::Conduit => (Symbol::Line, [130, 40, 190], "culvert or pump"),
            Self::Section => (Symbol::Line, [30, 30, 30], "section"),
            Self::Breach => (Symbol::Dot, [110, 60, 20], "breach"),
            Self::Inflow => (Symbol::Dot, [235, 110, 0], "inflow"),
            Self::Gauge => (Symbol::Dot, [215, 25, 50], "gauge"),
        }
    }

    /// Of its lines or its dots, in pixels of a screen.
    pub fn width(self) -> f64 {
        match self {
            Self::Outlet | Self::Inlet => 6.0,
            Self::Barrier | Self::Conduit => 3.5,
            Self::Nest | Self::Section => 2.0,
            Self::Breach | Self::Inflow | Self::Gauge => 9.0,
        }
    }
}

/// In the order in which they are drawn.
pub(crate) fn features_of(scenario: &Scenario) -> Vec<Feature> {
    let (problem, mut features) = (&scenario.problem, Vec::new());
    let size = [0, 1].map(|axis| f64::from(problem.cells[axis]) * problem.cell_size[axis]);
    let mut add = |kind, name: &str, mut paths: Vec<Vec<[f64; 2]>>| {
        for place in paths.iter_mut().flatten() {
            *place = [place[0] / size[0], 1.0 - place[1] / size[1]];
        }
        let name = name.to_owned();
        features.push(Feature { kind, name, paths });
    };
    for (edge, cells, boundary) in stretches(problem) {
        let along = usize::from(edge < 2);
        let place = |cell: u32| {
            let mut place = [0.0; 2];
            place[along] = f64::from(cell) * problem.cell_size[along];
            place[1 - along] = (edge % 2) as f64 * size[1 - along];
            place
        };
        if let Some(kind) = kind_of(boundary) {
            add(kind, boundary_name(boundary), vec![cells.map(place).into()]);
        }
    }
    for nest in scenario.nests() {
        let [west, south, east, north] = nest.site.frame.edges();
        let ring = [
            [east, south],
            [east, north],
            [west, north],
            [west, south],
            [east, south],
        ];
        let path = ring.map(|corner| scenario.site.place_with(corner, west.midpoint(east)));
        add(Kind::Nest, nest.problem.nest_name(), vec![path.into()]);
    }
    for line in &problem.boundary_lines {
        if let Some(kind) = kind_of(&line.boundary) {
            let paths = line.lines.iter().map(|(_, places)| places.clone());
            add(kind, boundary_name(&line.boundary), paths.collect());
        }
    }
    for same in problem.weirs.chunk_by(|a, b| a.structure == b.structure) {
        let name = same[0].structure.map(|at| &*problem.structures[at].name);
        let path = |weir: &Weir| weir.line.points().iter().map(|&[x, y, _]| [x, y]).collect();
        let paths = same.iter().map(path).collect();
        add(Kind::Barrier, name.unwrap_or_default(), paths);
    }
    for weir in &problem.weirs {
        for [x, y, _] in weir.breaches.iter().map(|it| weir.line.at(it.station)) {
            add(Kind::Breach, "breach", vec![vec![[x, y]]]);
        }
    }
    let centre = |cell: [u32; 2]| [0, 1].map(|k| (f64::from(cell[k]) + 0.5) * problem.cell_size[k]);
    for (at, conduit) in problem.conduits() {
        let path = conduit.ends.map(centre).into();
        add(Kind::Conduit, &problem.structures[at].name, vec![path]);
    }
    for section in &problem.sections {
        add(Kind::Section, &section.name, vec![section.places()]);
    }
    for (inflow, number) in problem.inflows.iter().zip(1..) {
        add(
            Kind::Inflow,
            &format!("inflow {number}"),
            vec![vec![inflow.at]],
        );
    }
    for gauge in &problem.gauges {
        add(Kind::Gauge, &gauge.name, vec![vec![gauge.at]]);
    }
    features.sort_by_key(|feature| feature.kind);
    features
}

/// The parts of the edges, each with its first cell, the one after its last, and the boundary that
/// prevails there. Those that no span covers are walls.
pub(crate) fn stretches(problem: &Problem) -> Vec<(usize, [u32; 2], &Boundary)> {
    let mut all: Vec<(usize, [u32; 2], &Boundary)> = Vec::new();
    for (edge, spans) in problem.boundaries.iter().enumerate() {
        let limits = spans.iter().flat_map(|it| [it.cells.start, it.cells.end]);
        let mut limits = Vec::from_iter(limits.chain([0, problem.edge_length(edge)]));
        limits.sort_unstable();
        limits.dedup();
        for &[from, to] in limits.array_windows() {
            let span = spans.iter().rfind(|span| span.cells.contains(&from));
            let boundary = span.map_or(&Boundary::Wall, |span| &span.boundary);
            match all.last_mut() {
                Some((own, cells, last)) if *own == edge && *last == boundary => cells[1] = to,
                _ => all.push((edge, [from, to], boundary)),
            }
        }
    }
    all
}

/// As a scenario calls it.
pub(crate) fn boundary_name(boundary: &Boundary) -> &'static str {
    match boundary {
        Boundary::Wall => "wall",
        Boundary::Periodic => "periodic",
        Boundary::Open | Boundary::OpenTo(_) => "open",
        Boundary::Wave(_) => "wave",
        Boundary::Outfall => "outfall",
        Boundary::Slope(_) => "slope",
        Boundary::Rating(_) => "rating",
        Boundary::Level { .. } => "level",
        Boundary::Discharge(_) => "discharge",
    }
}

fn kind_of(boundary: &Boundary) -> Option<Kind> {
    match boundary {
        Boundary::Wall => None,
        Boundary::Wave(_) | Boundary::Level { .. } | Boundary::Discharge(_) => Some(Kind::Inlet),
        _ => Some(Kind::Outlet),
    }
}

impl Feature {
    /// The points that its name may stand beside, the best first. They are kept on the grid.
    fn anchors(&self) -> impl Iterator<Item = [f64; 2]> {
        let along = |share: f64| {
            let place = share * self.paths.len() as f64;
            let path = self.paths.get(place as usize)?;
            let place = place.fract() * path.len().checked_sub(1)? as f64;
            let [from, to] = [place.floor(), place.ceil()].map(|at| path[at as usize]);
            Some([0, 1].map(|k| (from[k] + place.fract() * (to[k] - from[k])).clamp(0.0, 1.0)))
        };
        [0.5, 0.3, 0.7, 0.1, 0.9].into_iter().filter_map(along)
    }
}

/// A middle, and half of a width and a height.
type Patch = [[f64; 2]; 2];

/// The names that fit on a picture of some `size` without covering each other or a named point.
/// `letter` is the size of one letter. Gauges come first.
pub(crate) fn labels(features: &[Feature], size: [f64; 2], letter: [f64; 2]) -> Vec<Label> {
    let mut named = Vec::from_iter(features.iter().filter(|it| !it.name.is_empty()));
    named.sort_by_key(|feature| std::cmp::Reverse(feature.kind));
    named.truncate(MOST_LABELS);
    let gap = 0.45 * letter[1];
    let spot = |at: [f64; 2]| [[0, 1].map(|k| at[k] * size[k]), [0.9 * gap; 2]];
    let is_dot = |feature: &Feature| feature.kind.look().0 == Symbol::Dot;
    let dots = named.iter().filter(|it| is_dot(it));
    let mut taken = Vec::from_iter(dots.filter_map(|it| it.anchors().next()).map(spot));
    let place = |feature: &Feature| {
        let mut text = String::from_iter(feature.name.chars().take(MOST_LETTERS));
        text.extend(feature.name.chars().nth(MOST_LETTERS).map(|_| ".."));
        let half = [
            (text.chars().count() + 1) as f64 * letter[0] / 2.0,
            letter[1] / 2.0,
        ];
        let is_clear = |[middle, half]: &Patch| {
            let is_apart = |[at, reach]: &Patch| {
                (0..2).any(|k| (middle[k] - at[k]).abs() >= half[k] + reach[k])
            };
            taken.iter().all(is_apart)
        };
        let fits = |[middle, _]: &Patch| {
            (0..2).all(|k| (half[k]..=size[k] - half[k]).contains(&middle[k]))
        };
        let beside = |[at, _]: Patch| {
            let ways = [
                [1, 0],
                [-1, 0],
                [0, -1],
                [0, 1],
                [1, -1],
                [1, 1],
                [-1, -1],
                [-1, 1],
            ];
            ways.map(|way| {
                [
                    [0, 1].map(|k| at[k] + f64::from(way[k]) * (gap + half[k])),
                    half,
                ]
            })
        };
        // A line's name beside a gauge on that line would be taken for the gauge's.
        let spots = feature
            .anchors()
            .map(spot)
            .filter(|it| is_dot(feature) || is_clear(it));
        let found = spots.flat_map(beside).find(|it| fits(it) && is_clear(it))?;
        taken.push(found);
        let (kind, middle) = (feature.kind, found[0]);
        Some(Label { text, kind, middle })
    };
    named.into_iter().filter_map(place).collect()
}

#[test]
fn names_stay_on_the_picture_and_apart() {
    let mut random = fastrand::Rng::with_seed(5);
    let gauge = |_| Feature {
        kind: Kind::Gauge,
        name: "gauge".to_owned(),
        paths: vec![vec![[random.f64(), random.f64()]]],
    };
    let placed = labels(
        &Vec::from_iter((0..40).map(gauge)),
        [400.0, 200.0],
        [7.0, 16.0],
    );
    assert!((15..40).contains(&placed.len()), "{}", placed.len());
    for (at, Label { middle: [x, y], .. }) in placed.iter().enumerate() {
        assert!((21.0..=379.0).contains(x) && (8.0..=192.0).contains(y));
        let is_apart =
            |it: &Label| (it.middle[0] - x).abs() > 41.9 || (it.middle[1] - y).abs() > 15.9;
        assert!(placed[..at].iter().all(is_apart));
    }
}
