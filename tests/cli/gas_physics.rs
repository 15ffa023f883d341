//! Decks that go beyond CloverLeaf. `marsilea check hydro` has their known answers.

use crate::user::Folder;

const DECK: &str = "*clover
 state 1 density=\"1 + 0.3*sin(2*pi*y)\" pressure=1 xvel=0.5 tracer=\"x < 0.5\"
 gamma=5/3 gravity_x=0.2 boundary_left=inflow boundary_right=outflow
 boundary_bottom=periodic boundary_top=periodic
 x_cells=20 y_cells=24 xmax=1 ymax=1 end_time=0.9 output_interval=0.3
 probe x=0.52 y=0.9
 probe x=0 y=0
 line_out x0=0.52 y0=0 x1=0.52 y1=1
*endclover
";
const RUN: &str = "hydro --fields gas.nc --probes probes.csv --line-outs lines.csv";

fn folder() -> Folder {
    let folder = Folder::on_cpu();
    folder.write("clover.in", DECK);
    folder
}

fn rows(text: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').map(|it| it.parse().unwrap()).collect();
    text.lines().skip(1).map(row).collect()
}

#[test]
fn line_outs_land_on_their_times_and_agree_with_the_probes() {
    let folder = folder();
    let report = folder.report(RUN);
    let [probes, lines] = ["probes.csv", "lines.csv"].map(|name| folder.read(name));
    assert!(
        lines.starts_with(
            "line,step,time,distance,x,y,density,energy,pressure,x_vel,y_vel,tracer\n"
        )
    );
    let (probes, lines) = (rows(&probes), rows(&lines));
    assert_eq!(
        probes.len() as u64,
        2 * (report["steps"].as_u64().unwrap() + 1)
    );
    let times: Vec<f64> = lines.chunks(24).map(|line| line[0][2]).collect();
    assert_eq!(times, [0.0, 0.3, 0.6, 0.9]);
    for cell in lines.chunks(24).map(|line| &line[21]) {
        assert_eq!(probes[2 * cell[1] as usize][3..], cell[4..]);
    }
}

#[test]
fn info_gives_gamma_as_the_run_has_it() {
    let folder = folder();
    for (typed, shown) in [("5/3", "1.6666666666666667"), ("1.4", "1.4")] {
        folder.write("clover.in", DECK.replace("5/3", typed));
        let told = folder.run("info clover.in").ended(0, "").out;
        assert!(told.contains(&format!("gamma {shown}, gravity")), "{told}");
    }
}

#[test]
fn a_resumed_run_on_other_slabs_writes_the_same_files() {
    let (whole, pieces) = (folder(), folder());
    whole.succeeds(RUN);
    pieces.succeeds(&format!("{RUN} --stop-after 21 --checkpoint saved"));
    pieces.succeeds(&format!("{RUN} --resume saved --slabs 3"));
    for name in ["gas.nc", "probes.csv", "lines.csv"] {
        let [a, b] = [&whole, &pieces].map(|folder| std::fs::read(folder.path(name)).unwrap());
        assert!(a == b, "{name}");
    }
    pieces.write("clover.in", DECK.replace("5/3", "1.4"));
    pieces.run("hydro --resume saved").ended(2, "physics");
}

#[test]
fn options_that_the_deck_cannot_have_are_refused() {
    let folder = folder();
    folder
        .run("hydro --walls reference")
        .ended(2, "physics that CloverLeaf lacks");
    folder
        .run("hydro sod --probes a.csv")
        .ended(2, "a `probe` line");
}
