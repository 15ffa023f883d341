//! What a scenario may hold. `docs/scenarios.md` lists the same.

use super::document::Bounds;

pub(super) const MAX_BYTES: u64 = 4 << 20;
pub(super) const MAX_CELLS: u64 = 1 << 36;
pub(super) const MAX_GAUGES: usize = 10_000;
pub(super) const MAX_SECTIONS: usize = 1000;
pub(super) const MAX_INFLOWS: usize = 1000;
pub(super) const MAX_REGIONS: usize = 1000;
/// On one edge.
pub(super) const MAX_SPANS: usize = 100;
pub(super) const MAX_NAME: usize = 200;
pub(super) const MAX_FRAMES: f64 = 1e5;
pub(super) const MAX_SAMPLES: f64 = 1e7;

/// Cells along one side.
pub(super) const SIDE: Bounds = Bounds::new(1.0, 1e6);
pub(super) const COORDINATE: Bounds = Bounds::new(-1e12, 1e12);
pub(super) const LENGTH: Bounds = Bounds::new(1e-9, 1e12);
/// A cell's side, in metres.
pub(super) const CELL: Bounds = Bounds::new(1e-6, 1e7);
pub(super) const END_TIME: Bounds = Bounds::new(0.0, 1e10);
pub(super) const INTERVAL: Bounds = Bounds::new(1e-9, 1e10);
pub(super) const STEPS: Bounds = Bounds::new(0.0, 4e9);
pub(super) const GRAVITY: Bounds = Bounds::new(1e-3, 1e4);
/// Wide enough for Mars, and narrow enough to catch a nodata value that a raster does not declare.
pub(super) const HEIGHT: Bounds = Bounds::new(-3e4, 3e4);
pub(super) const DEPTH: Bounds = Bounds::new(0.0, 3e4);
pub(super) const MANNING: Bounds = Bounds::new(0.0, 10.0);
pub(super) const SLOPE: Bounds = Bounds::new(1e-9, 1.0);
/// In mm/h.
pub(super) const RAIN: Bounds = Bounds::new(0.0, 1e8);
pub(super) const FLOW: Bounds = Bounds::new(-1e10, 1e10);
pub(super) const INWARD_FLOW: Bounds = Bounds::new(0.0, FLOW.most);
