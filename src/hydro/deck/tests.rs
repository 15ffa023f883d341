use super::*;
use crate::hydro::problem::{Shape, State};

const BACKGROUND: &str = "*clover\nstate 1 density=0.2 energy=1\n";

/// A deck whose third line is the first of `lines`.
fn with(lines: &str) -> Result<Deck> {
    Deck::parse("a.in", &format!("{BACKGROUND}{lines}\n*endclover\n"))
}

/// The same, as `clover_leaf` reads it.
fn as_reference(lines: &str) -> Result<Deck> {
    let text = format!("{BACKGROUND}{lines}\n*endclover\n");
    Deck::from_text("a.in", &text, Dialect::Reference)
}

#[test]
fn every_built_in_deck_reads_and_only_one_warns() {
    for example in EXAMPLES.iter().chain(STANDARD) {
        let deck = Deck::built_in(example.name).unwrap();
        let expected = usize::from(example.name == "point");
        assert_eq!(deck.warnings().len(), expected, "{:?}", deck.warnings());
        assert!(example.description().ends_with('.'), "{}", example.name);
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/decks"));
    assert_eq!(files.unwrap().count(), EXAMPLES.len());
}

#[test]
fn each_benchmark_has_the_multiple_of_bms_cells_that_its_name_says() {
    let bm = Deck::built_in("bm").unwrap().problem;
    for (power, ending) in (1..=13).flat_map(|power| [(power, ""), (power, "_short")]) {
        let name = format!("bm{}{ending}", 1 << power);
        let problem = Deck::built_in(&name).unwrap().problem;
        let expected = match power {
            // The largest is twice what its name says.
            13 => [122_880; 2],
            _ => [960 << ((power + 1) / 2), 960 << (power / 2)],
        };
        assert_eq!(problem.cells, expected, "{name}");
        assert_eq!(problem.end_step, if ending.is_empty() { 2955 } else { 87 });
        assert_eq!((&problem.states, problem.upper), (&bm.states, bm.upper));
    }
}

#[test]
fn defaults_are_the_references() {
    let deck = with("").unwrap();
    let expected = Problem {
        cells: [10, 10],
        lower: [0.0; 2],
        upper: [100.0; 2],
        initial_timestep: 0.1,
        timestep_rise: 1.5,
        max_timestep: 1.0,
        end_time: 10.0,
        end_step: 640_000,
        states: vec![State {
            density: 0.2,
            energy: 1.0,
            velocity: [0.0; 2],
            shape: Shape::Everywhere,
        }],
        physics: Default::default(),
    };
    assert_eq!(deck.problem, expected);
    assert_eq!(deck.reporting.summary_frequency, 10);
}

#[test]
fn every_spelling_gives_the_same_problem() {
    let text = "\u{feff}A title\r\n*other\r\nx_cells=3\r\n*endother\r\n *CLOVER ! here\r\
        State 2, Density = 1., energy\n\n 25D-1 geometry=Rectangle \\ dropped words\n\
        \txmin=0 xmax=+5 ymin=.0 ymax=2e0 ; x_cells=4\n\
        x_cells=7 use_c_kernels x_cells +000000010 y_cells\u{a0}2 state 1 density .2 energy 1\n\
        xmax=10,ymax=2 initial_timestep=4e-2 max_timestep=4.0D-2 end_time=3 test_problem 1";
    let (deck, plain) = (Deck::parse("a", text), Deck::built_in("default"));
    let (deck, plain) = (deck.unwrap(), plain.unwrap());
    assert_eq!(deck.problem, plain.problem);
    assert_eq!(deck.reporting, plain.reporting);
    assert_eq!(deck.warnings(), [""; 0]);
}

#[test]
fn what_has_no_meaning_is_refused_with_its_line() {
    let long = format!("state 2 density=1 geometry=point xmin=1 {:70}ymin=1", "");
    let message = as_reference(&long).unwrap_err().to_string();
    assert!(
        message.contains("no `ymin` (text past column 100"),
        "{message}"
    );
    for (line, cause) in [
        ("x_cells=0", "integer from 1 to 16777216, not `0`"),
        ("y_cells=16777217", "from 1 to 16777216"),
        ("x_cells=10.0", "not `10.0`"),
        ("end_step=-1", "of 0 or more"),
        ("end_step", "has no value"),
        ("end_time=nan", "finite number"),
        ("end_time=1e999", "finite number"),
        ("end_time=2,5", "decimal point"),
        ("xmin=\u{2212}3", "write a minus as `-`"),
        ("max_timestep=0", "greater than 0"),
        ("timestep_rise=-1", "greater than 0"),
        ("xmin=100", "`xmax` (100.0) must be greater than `xmin`"),
        ("ymin=-1e308 ymax=1e308", "cannot work with"),
        ("ymax=1e-300", "cannot work with"),
        ("state 0 density=1", "of 1 or more"),
        ("state 1 density=1", "twice, first on line 2"),
        ("state 2 density=0", "greater than 0"),
        ("state 2 density=1 energy=-1", "0 or more"),
        ("state 2 energy=1 geometry=point", "no `density`"),
        ("state 2 density=1", "no `geometry`"),
        ("state 2 density=1 geometry=square", "not `square`"),
        ("state 2 density=1 geometry=circle xmin=1 ymin=1", "radius"),
        ("state 2 density=1 geometry=rectangle", "no `xmin`"),
        ("x_cell=20", "`x_cell` is not a setting; is it `x_cells`?"),
        ("x_cells=1 000", "`000` is not a setting"),
        ("x_cells=10\u{b2}", "no meaning outside a comment"),
        ("x_cells=20; y_cells=20", "`y_cells` follows a `;`"),
        ("x_cells=20 \\ y_cells=20", "`y_cells` follows a `\\`"),
        (
            "state 2 density=1 geometry=point xmin=0 ymin=0",
            "paints no cell",
        ),
        ("z_cells=20", "two dimensions"),
        ("energy=2.5", "belongs on a state's line"),
        ("state 2 density=1 enrgy=2", "is it `energy`?"),
        ("state 2 density=1 x_cells=7", "a line of its own"),
        ("opencl_usefirst x_cell=20", "`20` is not a setting"),
        ("*endclover end_step=5", "on the line of `*endclover`"),
        ("*endtea", "does not match `*clover`"),
    ] {
        let message = with(line).unwrap_err().to_string();
        assert!(message.starts_with("a.in:3: "), "{line}: {message}");
        assert!(message.contains(cause), "{line}: {message}");
    }
    for (text, cause) in [
        ("state 1 density=1", "no `*clover` line"),
        ("*clover\n*endclover", "no states are defined"),
        ("x_cells=5\n*clover", "a.in:1: `x_cells` lies outside"),
        ("*clover\n*endclover\nxmax=5", "a.in:3: `xmax` lies outside"),
        ("*clover x_cells=5", "a.in:1: `x_cells` is on the line of"),
        (
            "*clover\n* mesh\nx_cells=5",
            "a.in:2: `*` starts a block that never ends",
        ),
        (
            "*clover\nstate 2 density=1 geometry=point xmin=0 ymin=0",
            "a.in:2: there is no state 1",
        ),
    ] {
        let message = Deck::parse("a.in", text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn what_was_plainly_meant_is_read_with_a_warning_only_where_cloverleaf_differs() {
    for (line, warning) in [
        (
            "x_cells=75\n# x_cells=7",
            "a.in:4: `x_cells` is in a `#` comment",
        ),
        ("x_cells=75 # the state of the mesh, in \u{b5}m", ""),
        ("x_cells=75#7", ""),
        ("x_cells=75; x_cells=70", ""),
        ("x_cells=75 ; y_cells=7", ""),
        ("\u{feff}x_cells=75\u{200b}", ""),
        (
            &format!("{:91}x_cells=75", ""),
            "a.in:3: the text past column 100 is read",
        ),
    ] {
        let deck = with(line).unwrap();
        let warnings = deck.warnings().concat();
        assert_eq!(deck.cells(), [75, 10], "{line}");
        assert!(
            warnings.starts_with(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
    }
    Deck::parse("a.in", &format!("State of the art\n{BACKGROUND}")).unwrap();
}

#[test]
fn other_ports_words_are_passed_over_in_silence() {
    let words = "use_cuda_kernels cuda_device=0 use_opencl_kernels use_vector_loops\n\
                 opencl_vendor=Nvidia opencl_type GPU opencl_device=1 tiles_per_task=60\n\
                 opencl_usefirst x_cells=7 profiler_on=1";
    for deck in [with(words), as_reference(words)].map(Result::unwrap) {
        assert_eq!((deck.cells(), deck.warnings()), ([7, 10], &[][..]));
        assert!(deck.reporting.profiler);
    }
    assert!(!with("profiler_on=0").unwrap().reporting.profiler);
    assert!(as_reference("profiler_on=0").unwrap().reporting.profiler);
}

#[test]
fn for_clover_leaf_a_mistake_is_read_as_the_reference_reads_it_with_a_warning() {
    let circle = "density=1 geometry=circle xmin=50 ymin=50 radius";
    for (line, warning, columns) in [
        ("xcells=7", "is it `x_cells`?", 10),
        ("# x_cells=7", "does not start a comment", 7),
        (&format!("{:91}x_cells=75", ""), "past column 100", 7),
        ("x_cells=7\u{b5}", "read as a blank", 7),
        ("test_problem 9", "no known answer", 10),
        (&format!("state 2 {circle}=1"), "paints no cell", 10),
        (&format!("state 3 {circle}=20"), "no state 2", 10),
        (&format!("state 2 {circle}=20 x_cells=7"), "of a state", 10),
    ] {
        let deck = as_reference(line).unwrap();
        let [message] = deck.warnings() else {
            panic!("{line}: {:?}", deck.warnings());
        };
        assert!(message.starts_with("a.in:3: "), "{message}");
        assert!(message.contains(warning), "{message}");
        assert_eq!(deck.cells()[0], columns, "{line}");
    }
    let comment = format!("x_cells=7 ! {}", "long ".repeat(30));
    assert_eq!(with(&comment).unwrap().warnings(), [""; 0]);
    let flood = as_reference(&"what\n".repeat(50)).unwrap();
    assert_eq!(flood.warnings()[20], "a.in:23: 30 more from here on");
}

#[test]
fn the_largest_mesh_is_read_without_visiting_its_cells() {
    let deck = with(
        "x_cells=16777216 y_cells=16777216\n\
         state 2 density=1 geometry=circle xmin=99 ymin=99 radius=1e-5\n\
         state 3 density=1 geometry=circle xmin=101 ymin=101 radius=1.4",
    );
    assert_eq!(deck.unwrap().warnings(), ["a.in:5: state 3 paints no cell"]);
}

#[test]
fn a_deck_past_a_size_limit_is_refused() {
    let states: String = (2..=10_001)
        .map(|number| format!("state {number} density=1 geometry=point xmin=0 ymin=0\n"))
        .collect();
    for (lines, limit) in [
        (states, "10000 states"),
        (" ".repeat(MAX_BYTES as usize), "larger than the limit"),
        ("a b c d\n".repeat(100_000), "400000 words"),
    ] {
        assert!(with(&lines).unwrap_err().to_string().contains(limit));
    }
    let warnings = as_reference(&"a b c d\n".repeat(1000)).unwrap().warnings;
    assert!(warnings[19].contains("`d` is not") && warnings[20].contains("3980 more"));
}

#[test]
fn damaged_decks_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces: Vec<char> = "\n\\*=,!#-e9. é\u{2212}".chars().collect();
    let mut refused = 0;
    for _ in 0..2000 {
        let example = EXAMPLES[random.usize(..EXAMPLES.len())];
        let mut text: Vec<char> = example.text.chars().collect();
        for _ in 0..3 {
            let at = random.usize(..text.len());
            text[at] = pieces[random.usize(..pieces.len())];
        }
        let text = String::from_iter(text);
        let [ours, theirs] = [Dialect::Marsilea, Dialect::Reference]
            .map(|dialect| Deck::from_text("a", &text, dialect));
        refused += usize::from(theirs.is_err());
        // The two differ silently only where CloverLeaf's reading has a warning.
        if let (Ok(ours), Ok(theirs)) = (ours, theirs) {
            assert!(
                ours.problem == theirs.problem || !theirs.warnings.is_empty(),
                "{text}"
            );
        }
    }
    assert!((200..1900).contains(&refused), "{refused}");
}

#[test]
fn bad_physics_gets_its_line_and_cause() {
    let disc = "state 2 geometry=circle xmin=50 ymin=50 radius=30";
    for (line, cause) in [
        ("gamma=1", "greater than 1"),
        ("gama=1.4", "is it `gamma`?"),
        ("gravity_y=x", "finite number"),
        ("boundary_top=open", "`inflow` or `periodic`, not `open`"),
        ("boundary_left=periodic", "must both be `periodic`"),
        ("symmetry=axial xmin=-1", "`xmin` must be 0 or more"),
        ("symmetry=axial boundary_left=outflow", "must be `wall`"),
        ("conserve_energy=off", "must be `1` or `0`"),
        ("exact_end end_time=0", "no step can land"),
        ("pressure=1", "belongs on a state's line"),
        ("probe x=1", "has no `y`"),
        ("probe x=1 y=101", "off the mesh"),
        ("exact_density=riemann", "needs two uniform states"),
        (&format!("{disc} density=1 energy=1 pressure=1"), "give one"),
        (&format!("{disc} density=1+x"), "in double quotes"),
        (&format!("{disc} density=\"1+x"), "no closing"),
        (
            &format!("{disc} density=\"1+z\""),
            "`z` is not a known name",
        ),
        (
            &format!("{disc} density=\"x-50\""),
            "must be greater than 0",
        ),
    ] {
        let error = with(line).unwrap_err().to_string();
        assert!(
            error.contains("a.in:3:") && error.contains(cause),
            "{line}: {error}"
        );
    }
}

#[test]
fn clover_leaf_skips_the_physics_that_cloverleaf_lacks() {
    let deck = as_reference("gamma=1.67 exact_end").unwrap();
    assert_eq!(deck.problem, as_reference("").unwrap().problem);
    assert!(deck.warnings()[0].contains("only `marsilea hydro` reads it"));
}
