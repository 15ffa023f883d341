//! What the tests of the solver share.

pub(crate) mod plain;

use super::{Arithmetic, Options};
use crate::device::testing::devices;
use crate::{Device, Precision};

/// Every test device, in each precision and arithmetic that it has.
pub(crate) fn configurations() -> Vec<(Device, Options)> {
    let mut all = Vec::new();
    for precision in [Precision::F32, Precision::F64] {
        for device in devices(precision) {
            for arithmetic in [Arithmetic::Fast, Arithmetic::Exact] {
                if arithmetic == Arithmetic::Fast || device.info().exact_arithmetic {
                    let options = Options {
                        precision,
                        arithmetic,
                        ..Options::default()
                    };
                    all.push((device.clone(), options));
                }
            }
        }
    }
    all
}
