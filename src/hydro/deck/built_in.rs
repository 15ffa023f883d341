//! The decks that come with the program.

use crate::example::{Example, examples};

/// Those whose answers are known, and those that are made to be looked at.
pub(crate) const EXAMPLES: &[Example] = examples!("decks", ".in":
    "bm_short" "bm" "bm16_short" "bm16" "circle_walls" "collide" "column" "default" "drift"
    "odd_states" "point" "ramp" "sod" "squeeze" "tiny_corner" "tiny_walls"
    "blasts" "bubble" "triple_point"
    "noh" "sedov" "implosion" "kelvin_helmholtz" "rayleigh_taylor" "shock_tube" "vortex"
);

/// A hot rectangle in cold gas. Each of `domain` and `hot` is a minimum for both axes and then a
/// maximum for each.
#[rustfmt::skip]
macro_rules! standard {
    (
        $name:expr, $about:expr, $nx:literal x $ny:literal, background $density:literal,
        domain $low:literal $right:literal $top:literal, hot $start:literal $x:literal $y:literal,
        $($setting:literal)*
    ) => {
        Example {
            name: $name,
            text: concat!(
                "! Standard ", $about, ": ", $nx, " x ", $ny, " cells.\n*clover\n",
                " state 1 density=", $density, " energy=1.0\n",
                " state 2 density=1.0 energy=2.5 geometry=rectangle",
                " xmin=", $start, " xmax=", $x, " ymin=", $start, " ymax=", $y, "\n",
                " x_cells=", $nx, "\n y_cells=", $ny, "\n",
                " xmin=", $low, "\n xmax=", $right, "\n ymin=", $low, "\n ymax=", $top, "\n",
                " initial_timestep=0.04\n max_timestep=0.04\n timestep_rise=1.5\n",
                $(" ", $setting, "\n",)*
                "*endclover\n"
            ),
        }
    };
}

#[rustfmt::skip]
macro_rules! bm {
    ($name:literal $nx:literal x $ny:literal) => {
        bm!($name $nx x $ny, "benchmark of 2955 steps", "end_time=15.5" "end_step=2955")
    };
    ($name:literal $nx:literal x $ny:literal short $($more:literal)*) => {
        bm!($name $nx x $ny, "benchmark of 87 steps", "end_time=0.5" "end_step=87" $($more)*)
    };
    ($name:literal $nx:literal x $ny:literal until $end:literal) => {
        bm!($name $nx x $ny, "benchmark of up to 300 steps", $end "end_step=300")
    };
    ($name:literal $nx:literal x $ny:literal, $about:literal, $($setting:literal)*) => {
        standard!($name, $about, $nx x $ny, background 0.2,
            domain 0.0 10.0 10.0, hot 0.0 5.0 2.0, $($setting)*)
    };
}

/// The rest of the decks that CloverLeaf and its Bristol port come with, by their names there.
#[rustfmt::skip]
pub(crate) const STANDARD: &[Example] = &[
    bm!("bm2" 1920 x 960),          bm!("bm2_short" 1920 x 960 short "test_problem 287"),
    bm!("bm4" 1920 x 1920),         bm!("bm4_short" 1920 x 1920 short "test_problem 487"),
    bm!("bm8" 3840 x 1920),         bm!("bm8_short" 3840 x 1920 short),
    bm!("bm32" 7680 x 3840),        bm!("bm32_short" 7680 x 3840 short),
    bm!("bm64" 7680 x 7680),        bm!("bm64_short" 7680 x 7680 short),
    bm!("bm128" 15360 x 7680),      bm!("bm128_short" 15360 x 7680 short),
    bm!("bm256" 15360 x 15360),     bm!("bm256_short" 15360 x 15360 short),
    bm!("bm512" 30720 x 15360),     bm!("bm512_short" 30720 x 15360 short),
    bm!("bm1024" 30720 x 30720),    bm!("bm1024_short" 30720 x 30720 short),
    bm!("bm2048" 61440 x 30720),    bm!("bm2048_short" 61440 x 30720 short),
    bm!("bm4096" 61440 x 61440),    bm!("bm4096_short" 61440 x 61440 short),
    bm!("bm8192" 122880 x 122880),  bm!("bm8192_short" 122880 x 122880 short),
    bm!("bm_short_c" 960 x 960 short "use_c_kernels" "test_problem 2"),
    bm!("bm16_very_short" 3840 x 3840, "benchmark of 8 steps",
        "end_time=0.55" "end_step=8" "test_problem 168"),
    bm!("bm4_300" 1920 x 1920 until "end_time=0.5"),
    bm!("bm16_300" 3840 x 3840 until "end_time=0.55"),
    bm!("bm64_300" 7680 x 7680 until "end_time=0.5"),
    bm!("bm256_300" 15360 x 15360 until "end_time=0.5"),
    standard!("sodx", "shock tube along x", 10 x 2, background 0.2,
        domain 0.0 10.0 2.0, hot 0.0 5.0 2.0, "end_time=3.0"),
    standard!("sody", "shock tube along y", 2 x 10, background 0.2,
        domain 0.0 2.0 10.0, hot 0.0 2.0 5.0, "end_time=3.0"),
    standard!("sodxy", "hot corner", 10 x 10, background 0.2,
        domain 0.0 10.0 10.0, hot 0.0 5.0 5.0, "end_time=3.0"),
    standard!("sodbig", "hot corner", 200 x 200, background 0.2,
        domain 0.0 10.0 10.0, hot 0.0 5.0 5.0, "end_time=30.0"),
    standard!("qa", "hot square", 1024 x 1024, background 0.1,
        domain "-50.0" 50.0 50.0, hot "-30.0" 30.0 30.0, "end_time=3.0"),
];
