//! Taking a field's map, or other long work, from an earlier event that had the same input.

use std::fmt::Debug;

use super::{Resolver, Unfilled};
use crate::Result;
use crate::water::Map;
use crate::water::dem::Dem;
use crate::water::scenario::sharing::Sharing;
use crate::water::scenario::site::Site;

/// A map of more cells is resampled for each event, since keeping it would take over a gibibyte.
const MOST_CELLS_KEPT: usize = 1 << 27;

/// A map, and all else that making it left in the resolver.
#[derive(Clone)]
struct Made {
    map: Map,
    warnings: Vec<String>,
    coarse_bed: Vec<f32>,
    dems: Vec<Dem>,
    unfilled: Unfilled,
}

impl<'a> Resolver<'a> {
    /// Nests share only the files, since an identity does not hold their beds.
    fn sharing(&self) -> Option<Sharing<'a>> {
        self.files.sharing().filter(|_| self.within.is_none())
    }

    /// What `make` gives, with its warnings. It may depend on the grid, the bed, `what`, and the `keys`
    /// of the scenario, and may leave nothing else in the resolver.
    pub(super) fn shared<T: Clone + Send + Sync + 'static>(
        &mut self,
        what: &dyn Debug,
        keys: &[&str],
        site: &Site,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(sharing) = self.sharing() else {
            return make(self);
        };
        let stated: String = keys.iter().map(|key| sharing.identity(key)).collect();
        let identity = format!("{what:?} {:?} {} {stated}", site.frame, site.crs.name());
        let earlier = self.warnings.len();
        let make = || Ok((make(self)?, self.warnings.split_off(earlier)));
        let (made, warnings) = sharing.shared.get(identity, make)?;
        self.warnings.extend(warnings);
        Ok(made)
    }

    /// The map that `make` gives for the rasters of a key. With it, `make` says whether its rows have
    /// to be resampled whenever they are asked for.
    pub(super) fn shared_map(
        &mut self,
        key: &str,
        site: &Site,
        make: impl FnOnce(&mut Self) -> Result<(Map, bool)>,
    ) -> Result<Map> {
        let Some(sharing) = self.sharing() else {
            return Ok(make(self)?.0);
        };
        let (frame, earlier) = (site.frame, self.warnings.len());
        let identity = format!("{frame:?} {} {}", site.crs.name(), sharing.identity(key));
        let made = sharing.shared.get(identity, || {
            let (mut map, is_resampled) = make(self)?;
            let mut unfilled = self.unfilled.clone();
            if is_resampled && frame.len() <= MOST_CELLS_KEPT {
                let rows = frame.cells[1];
                map = map.remembered(rows);
                unfilled.bed = (unfilled.bed).map(|bed| match key {
                    "terrain.bed" => bed.remembered(rows),
                    _ => bed,
                });
            }
            Ok(Made {
                map,
                warnings: self.warnings.split_off(earlier),
                coarse_bed: self.coarse_bed.clone(),
                dems: self.dems.clone(),
                unfilled,
            })
        })?;
        self.warnings.extend(made.warnings);
        match key {
            "terrain.bed" => {
                (self.coarse_bed, self.dems) = (made.coarse_bed, made.dems);
                self.unfilled = made.unfilled;
            }
            "initial.level" | "initial.depth" => self.unfilled.water = made.unfilled.water,
            _ => {}
        }
        Ok(made.map)
    }
}
