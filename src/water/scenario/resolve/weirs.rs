//! `[[weir]]` and `[[bridge]]`: from their features to the problem's lines.

use std::collections::HashMap;

use marsilea_io::text::rounded;

use super::Resolver;
use super::features::{Features, Kind};
use super::weir_checks::{Drawn, Entry, Laid};
use crate::Result;
use crate::water::problem::Problem;
use crate::water::scenario::description::{self, Geometry, Name, PerFeature};
use crate::water::scenario::limits::*;
use crate::water::scenario::site::Site;
use crate::water::structure::Discharge;
use crate::water::weirs::{Barriers, Bridge, Weir};

/// A drowned waterway then passes 0.8 of what it would with no loss.
const DECK_LOSS: f64 = 0.5625;

/// The keys that both tables have.
struct Stated<'a> {
    table: &'static str,
    key: String,
    name: Option<&'a Name>,
    line: &'a Geometry,
    /// `crest` or `top`, and its value.
    crest: (&'static str, Option<&'a PerFeature>),
    coefficient: Option<&'a PerFeature>,
    bridge: Option<&'a description::Bridge>,
}

impl Resolver<'_> {
    pub(super) fn weirs(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, description) = (self.source, self.description);
        let weirs = source.items("weir", &description.weir, MAX_WEIRS)?;
        let weirs = weirs.into_iter().map(|(key, weir)| Stated {
            table: "weir",
            key,
            name: weir.name.as_ref(),
            line: &weir.line,
            crest: ("crest", weir.crest.as_ref()),
            coefficient: weir.coefficient.as_ref(),
            bridge: None,
        });
        let bridges = source.items("bridge", &description.bridge, MAX_WEIRS)?;
        let bridges = bridges.into_iter().map(|(key, bridge)| Stated {
            table: "bridge",
            key,
            name: bridge.name.as_ref(),
            line: &bridge.line,
            crest: ("top", bridge.top.as_ref()),
            coefficient: bridge.coefficient.as_ref(),
            bridge: Some(bridge),
        });
        let entries = weirs.chain(bridges).map(|it| self.weir(it, site, problem));
        let entries: Vec<Entry> = entries.collect::<Result<_>>()?;
        let Some(first) = entries.first() else {
            return Ok(());
        };
        self.limit_faces(&first.key, problem)?;
        let (laid, is_main) = (Laid::of(problem)?, self.within.is_none());
        for entry in entries.iter().filter(|_| is_main) {
            self.check_weir(entry, &laid, site, problem)?;
        }
        self.breaches(&entries, &laid, site, problem)?;
        if let Some(within) = self.within() {
            Self::keep_own_weirs(within, problem);
        }
        self.barriers = Barriers::of(problem);
        Ok(())
    }

    fn weir(&mut self, stated: Stated, site: &Site, problem: &mut Problem) -> Result<Entry> {
        let key = |part: &str| format!("{}.{part}", stated.key);
        let features = self.features(&key("line"), stated.line, &[Kind::Line], site)?;
        let each = |name, value: Option<&PerFeature>, bounds| {
            (value.map(|it| self.per_feature(&key(name), it, &features, bounds))).transpose()
        };
        let crests = each(stated.crest.0, stated.crest.1, HEIGHT)?;
        let coefficients = each("coefficient", stated.coefficient, WEIR_COEFFICIENT)?;
        let bridges = (stated
            .bridge
            .map(|it| self.bridges(&stated.key, it, &features)))
        .transpose()?;
        let names = match stated.name {
            Some(Name::Text(text)) => Some(vec![text.clone(); features.all().len()]),
            Some(name) => Some(self.feature_names(&key("name"), name, &features)?),
            None => None,
        };

        let (mut structures, mut parts) = (HashMap::new(), Vec::<Drawn>::new());
        for (index, feature) in features.all().iter().enumerate() {
            let name = names.as_ref().map(|names| &names[index]);
            if let Some(name) = name.filter(|name| !structures.contains_key(name)) {
                structures.insert(name, problem.structures.len());
                self.add_structure(problem, &key("name"), name.clone(), Discharge::Weirs)?;
            }
            let label = match name {
                Some(name) => format!("{} \"{name}\": {}", stated.table, features.label(feature)),
                None => format!("{}: {}", stated.table, features.label(feature)),
            };
            for part in &feature.parts {
                let heights = match &crests {
                    Some(crests) => &vec![crests[index]; part.points.len()],
                    None => self.heights(&features, feature, part, stated.crest.0)?,
                };
                let places = part.points.iter().map(|point| site.place(*point));
                let points = places.zip(heights).map(|([x, y], z)| [x, y, *z]);
                let weir = Weir {
                    coefficient: coefficients.as_ref().map(|all| all[index]),
                    bridge: bridges.as_ref().map(|all| all[index]),
                    structure: name.map(|name| structures[name]),
                    ..Weir::new(points.collect())
                };
                let top = heights.iter().copied().fold(f64::INFINITY, f64::min);
                if let Some(bridge) = weir.bridge.filter(|bridge| bridge.soffit > top) {
                    let [soffit, top] = [bridge.soffit, top].map(|level| rounded(level, 6));
                    let cause =
                        format!("{label} has its soffit at {soffit}, above its top at {top}");
                    return Err(self.source.error(&key("soffit"), cause));
                }
                let stations = add_line(&mut problem.weirs, weir, !parts.is_empty());
                parts.push(Drawn {
                    label: label.clone(),
                    weir: problem.weirs.len() - 1,
                    stations,
                });
            }
        }
        Ok(Entry {
            key: stated.key,
            parts,
        })
    }

    /// One for each feature.
    fn bridges(
        &self,
        key: &str,
        stated: &description::Bridge,
        features: &Features,
    ) -> Result<Vec<Bridge>> {
        let each = |name: &str, value: Option<&PerFeature>, default: f64, bounds| {
            let default = PerFeature::Number(default);
            let key = format!("{key}.{name}");
            self.per_feature(&key, value.unwrap_or(&default), features, bounds)
        };
        let soffits = each("soffit", Some(&stated.soffit), 0.0, HEIGHT)?;
        let blockages = each("blockage", stated.blockage.as_ref(), 0.0, BRIDGE_BLOCKAGE)?;
        let form_losses = each("form_loss", stated.form_loss.as_ref(), 0.0, BRIDGE_LOSS)?;
        let deck_losses = each(
            "deck_loss",
            stated.deck_loss.as_ref(),
            DECK_LOSS,
            BRIDGE_LOSS,
        )?;
        let bridge = |index: usize| Bridge {
            soffit: soffits[index],
            blockage: blockages[index],
            form_loss: form_losses[index],
            deck_loss: deck_losses[index],
        };
        Ok((0..soffits.len()).map(bridge).collect())
    }

    /// Refuses lines that would take too long to lay, from their lengths alone.
    fn limit_faces(&self, key: &str, problem: &Problem) -> Result<()> {
        let mut faces = 0.0;
        for points in problem.weirs.iter().map(|weir| weir.line.points()) {
            for (from, to) in points.iter().zip(&points[1..]) {
                let crossed = |axis: usize| {
                    let cells = |at: f64| {
                        (at / problem.cell_size[axis]).clamp(0.0, problem.cells[axis].into())
                    };
                    (cells(to[axis]) - cells(from[axis])).abs()
                };
                faces += crossed(0) + crossed(1);
            }
        }
        if faces > MAX_WEIR_FACES {
            let cause = format!(
                "the weirs and bridges cross about {faces:.0} faces of cells; the limit is \
                 {MAX_WEIR_FACES}"
            );
            return Err(self.source.error(key, cause));
        }
        Ok(())
    }
}

/// Gives its first and last station. A levee that is drawn in pieces becomes one line, so that a piece
/// shorter than a cell keeps its crest, and a breach can reach from one into the next.
fn add_line(weirs: &mut Vec<Weir>, weir: Weir, may_join: bool) -> [f64; 2] {
    let kind = |weir: &Weir| (weir.coefficient, weir.bridge, weir.structure);
    let points = weir.line.points();
    let goes_on = |last: &&mut Weir| {
        may_join
            && kind(last) == kind(&weir)
            && last.line.ends_at(points[0])
            && !last.line.is_closed()
    };
    if let Some(last) = weirs.last_mut().filter(goes_on) {
        let first = last.line.length();
        last.line.extend(points.iter().copied());
        return [first, last.line.length()];
    }
    let length = weir.line.length();
    weirs.push(weir);
    [0.0, length]
}
