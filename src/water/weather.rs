//! Wind and air pressure.
//!
//! Each is given in frames, on a lattice that is laid on the grid. The frames are read once to check them,
//! and again as the run needs them, so they are never all in memory.

use std::fmt;
use std::sync::Arc;

use marsilea_io::checkpoint::Fingerprint;

use super::Series;
use crate::Result;

/// In kg/m³.
pub(crate) const AIR_DENSITY: f64 = 1.2;
const SEA_DENSITY: f64 = 1025.0;
/// The drag coefficient of a wind at 10 m is the first plus the second times its speed (Garratt 1977, Mon.
/// Weather Rev. 105). It stops growing in a hurricane, so it is at most the third.
const GARRATT: [f64; 3] = [0.75e-3, 0.067e-3, 2.5e-3];
/// In degrees. A uniform wind that turns by more has points between, so that it keeps its speed.
const WIDEST_TURN: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Weather {
    /// In m/s along x, and then along y.
    pub wind: Option<Arc<AirGrid>>,
    /// Times, each with a complex number that multiplies that wind, and straight lines between them.
    pub factors: Arc<Vec<[f64; 3]>>,
    /// In pascals above the ambient pressure.
    pub pressure: Option<Arc<AirGrid>>,
    /// As `GARRATT`.
    pub drag: [f64; 3],
    pub water_density: f64,
    /// The seconds in which the forces grow to their full size.
    pub ramp: f64,
}

/// Nodes at corners of the cells, from the grid's south-west corner to its other edges or just beyond.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// In cells.
    pub spacing: [u32; 2],
    pub nodes: [usize; 2],
}

pub(crate) struct AirGrid {
    /// What to call it in messages.
    pub name: String,
    pub lattice: Lattice,
    /// The frames' times, which rise. Only the first may be before 0, and the last frame holds for ever.
    pub times: Vec<f64>,
    /// The run's time less the file's.
    pub shift: f64,
    /// Of each frame as its file has it.
    pub digests: Vec<String>,
    /// Gives a frame by its number: each component in turn, row by row from the south-west.
    pub read: Box<dyn Fn(usize) -> Result<Vec<f64>> + Send + Sync>,
}

impl Default for Weather {
    /// Calm.
    fn default() -> Self {
        Self {
            wind: None,
            factors: Arc::new(vec![[0.0, 1.0, 0.0]]),
            pressure: None,
            drag: GARRATT,
            water_density: SEA_DENSITY,
            ramp: 0.0,
        }
    }
}

impl Weather {
    /// Gives it a wind that is the same everywhere. Its `direction` is whence it blows, in degrees
    /// clockwise from north, with no jump at 360. `east` has a unit vector towards the east.
    pub fn set_uniform_wind(&mut self, speed: &Series, direction: &Series, east: AirGrid) {
        let all = speed.points.iter().chain(direction.points.iter());
        let mut times = Vec::from_iter(all.map(|[time, _]| time.max(0.0)).chain([0.0]));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let at = |time: f64| [speed, direction].map(|it| it.at(time, true));
        let factor = |time: f64, [speed, from]: [f64; 2]| {
            let (sine, cosine) = f64::to_radians(from).sin_cos();
            [time, -speed * sine, -speed * cosine]
        };
        let mut factors = vec![factor(0.0, at(0.0))];
        for &[from, to] in times.array_windows() {
            // Either may jump at `to`.
            let (early, late) = (at(from), at(to.next_down()));
            let parts = ((late[1] - early[1]).abs() / WIDEST_TURN).ceil().max(1.0);
            for share in (1..parts as u32).map(|part| f64::from(part) / parts) {
                let between = [0, 1].map(|k| early[k] + share * (late[k] - early[k]));
                factors.push(factor(from + share * (to - from), between));
            }
            factors.extend([factor(to, late), factor(to, at(to))]);
        }
        (self.wind, self.factors) = (Some(Arc::new(east)), Arc::new(factors));
    }

    pub fn grids(&self) -> impl Iterator<Item = &Arc<AirGrid>> {
        self.wind.iter().chain(&self.pressure)
    }

    /// Of the frames that a run has used by a time. It may go on with a file that has gained later ones.
    pub fn fingerprint_until(&self, time: f64) -> String {
        let mut fingerprint = Fingerprint::default();
        for grid in self.grids() {
            let used = 1 + grid.times.partition_point(|own| *own < time);
            for (time, digest) in grid.times.iter().zip(&grid.digests).take(used) {
                fingerprint.numbers(&[*time]);
                fingerprint.text(digest);
            }
        }
        fingerprint.digits()
    }
}

impl fmt::Display for Weather {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wind = self.wind.as_ref().map(|_| match self.drag == GARRATT {
            true => "wind with Garratt's drag".to_owned(),
            false => format!("wind with a drag coefficient of {}", self.drag[0]),
        });
        let pressure = self.pressure.as_ref().map(|_| "air pressure".to_owned());
        f.write_str(&Vec::from_iter(wind.into_iter().chain(pressure)).join(", and "))?;
        match self.ramp > 0.0 {
            true => write!(f, ", in full after {} s", self.ramp),
            false => Ok(()),
        }
    }
}

impl Lattice {
    pub fn new(cells: [u32; 2], spacing: [u32; 2]) -> Self {
        let nodes = [0, 1].map(|axis| cells[axis].div_ceil(spacing[axis]) as usize + 1);
        Self { spacing, nodes }
    }

    pub fn len(self) -> usize {
        self.nodes[0] * self.nodes[1]
    }

    /// Where a node lies, in cells from the grid's south-west corner. They are numbered row by row.
    pub fn place(self, node: usize) -> [f64; 2] {
        let indices = [node % self.nodes[0], node / self.nodes[0]];
        [0, 1].map(|axis| indices[axis] as f64 * f64::from(self.spacing[axis]))
    }
}

impl AirGrid {
    /// One frame, for all time.
    pub fn steady(lattice: Lattice, values: Vec<f64>) -> Self {
        Self {
            name: String::new(),
            lattice,
            times: vec![0.0],
            shift: 0.0,
            digests: vec![String::new()],
            read: Box::new(move |_| Ok(values.clone())),
        }
    }

    /// The last frame that is not after a time.
    pub fn frame_at(&self, time: f64) -> usize {
        (self.times.partition_point(|own| *own <= time)).saturating_sub(1)
    }
}

impl fmt::Debug for AirGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {:?}", self.name, self.lattice)
    }
}
