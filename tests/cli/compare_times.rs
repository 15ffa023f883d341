//! `marsilea compare`, on timings that are written here, so that every ratio is known.

use serde_json::{Value, json};

use crate::user::{Folder, assert_holds, assert_near};

/// A row of `bench`, with some `other` keys. `timings` are in order.
fn row(name: &str, timings: &[f64], other: Value) -> Value {
    let seconds = timings[timings.len() / 2];
    let mut row = json!({
        "name": name, "backend": "cuda", "device": "Card", "precision": "f64", "size": 960,
        "seconds": seconds, "rate": 1.0 / seconds, "unit": "Gcell-steps/s", "verified": true,
        "timings": timings,
    });
    (row.as_object_mut().unwrap()).extend(other.as_object().unwrap().clone());
    row
}

fn save(folder: &Folder, name: &str, rows: &[Value]) {
    folder.write(name, format!("{:#}\n", json!(rows)));
}

fn column(list: &Value, key: &str) -> Value {
    (list.as_array().unwrap().iter())
        .map(|it| it[key].clone())
        .collect()
}

/// In the layout of the C++ ports.
fn log(kinetic_energy: &str, verdict: &str, seconds: &str) -> String {
    format!(
        "Clover Version 2.000\nTask Count 4\n x_cells 960\n y_cells 960\n\
         Step 87 time 0.497 control sound timestep  0.0058 1,1 x 0 y 0\nWall clock 0.5\n\
         step: 87 1.0e+02 2.8e+01 2.8e-01 1.67e-01 4.17e+01 {kinetic_energy} 4.29e+01\n\
         {verdict}\nCalculation complete\nClover is finishing\nWall clock {seconds}\n"
    )
}

#[test]
fn a_change_counts_only_beyond_the_tolerance_and_the_noise() {
    let folder = Folder::new();
    let driver = |name| json!({ "provenance": { "driver": name } });
    let names = ["same", "slower", "noisy", "faster"];
    save(
        &folder,
        "a.json",
        &names.map(|name| row(name, &[0.99, 1.0, 1.01], driver("old"))),
    );
    let later = [
        [1.03, 1.04, 1.05],
        [1.1, 1.2, 1.3],
        [0.9, 1.2, 1.3],
        [0.4, 0.5, 0.6],
    ];
    let later = [0, 1, 2, 3].map(|at| row(names[at], &later[at], driver("new")));
    save(&folder, "b.json", &later);

    let found = folder.report("compare a.json b.json");
    let pairs = &found["pairs"];
    assert_eq!(
        column(pairs, "verdict"),
        json!(["same", "slower", "unclear", "faster"])
    );
    assert_eq!(column(pairs, "ratio"), json!([1.04, 1.2, 1.2, 0.5]));
    assert_eq!(pairs[1]["bounds"], json!([1.1 / 1.01, 1.3 / 0.99]));
    assert_eq!(
        found["differences"],
        json!([{ "name": "driver", "a": "old", "b": "new" }])
    );
    let told = folder
        .run("compare a.json b.json --fail-if-slower")
        .ended(1, "")
        .out;
    assert!(told.contains("1 slower, 1 faster"), "{told}");
    folder.succeeds("compare a.json b.json --fail-if-slower --tolerance 25");
}

#[test]
fn sweeps_pair_off_and_unlike_problems_do_not() {
    let folder = Folder::new();
    let on = |backend, devices: u32, seconds| {
        row(
            "hydro/bm",
            &[seconds],
            json!({ "backend": backend, "devices": devices }),
        )
    };
    save(
        &folder,
        "a.json",
        &[on("cuda", 1, 4.0), on("cuda", 4, 1.25), on("wgpu", 1, 5.0)],
    );
    save(
        &folder,
        "b.json",
        &[on("wgpu", 1, 10.0), on("cuda", 4, 3.75), on("cpu", 1, 1.0)],
    );
    let ran = folder.run("compare a.json b.json --json");
    let found = ran.ended(0, "only B has hydro/bm (960, f64) on cpu").json();
    assert_eq!(column(&found["pairs"], "ratio"), json!([2.0, 3.0]));
    assert_eq!(column(&found["only_in_a"], "seconds"), json!([4.0]));

    let scaling = &folder.report("compare a.json")["scaling"][0];
    assert_eq!(scaling["kind"], "strong");
    assert_eq!(column(&scaling["points"], "efficiency"), json!([1.0, 0.8]));
    let weak = |devices: u32, size: u32, seconds: f64| {
        let rate = f64::from(devices) / seconds;
        let keys =
            json!({ "devices": devices, "size": size, "size_per_device": 960, "rate": rate });
        row("hydro/square", &[seconds], keys)
    };
    save(
        &folder,
        "weak.json",
        &[weak(1, 960, 1.0), weak(4, 1920, 2.0)],
    );
    let point = &folder.report("compare weak.json")["scaling"][0]["points"][1];
    assert_holds(point, json!({ "speed_up": 2.0, "efficiency": 0.5 }));

    for other in [json!({ "precision": "f32" }), json!({ "size": 961 })] {
        save(&folder, "c.json", &[row("hydro/bm", &[1.0], other)]);
        folder.refuses_at_once("compare a.json c.json", "c.json has hydro/bm (96");
    }
    save(
        &folder,
        "c.json",
        &[row("hydro/bm", &[1.0], json!({ "verified": false }))],
    );
    let wrong = folder
        .run("compare a.json c.json --json")
        .ended(1, "")
        .json();
    assert_holds(
        &wrong["pairs"][0],
        json!({ "ratio": null, "verdict": "wrong" }),
    );
}

#[test]
fn the_slow_card_of_several_nodes_is_named_with_its_power_limit() {
    let folder = Folder::new();
    let node = |host: &str, second: f64, limit: f64| {
        let card = |index: &str, seconds: f64, limit: f64| {
            let cards = json!([{ "address": format!("0{index}:00"), "power_limit_watts": limit }]);
            let keys = json!({ "index": index, "provenance": { "host": host, "cards": cards } });
            row("hydro/bm", &[0.99 * seconds, seconds, 1.01 * seconds], keys)
        };
        json!([card("0", 1.0, 700.0), card("1", second, limit)]).to_string()
    };
    folder.write("well.json", node("a", 1.02, 700.0));
    folder.succeeds("compare well.json --fail-if-slower");
    folder.write("all.json", node("a", 1.0, 700.0) + &node("<b>", 1.3, 400.0));
    let ran = folder.run("compare all.json --fail-if-slower --report all.html");
    let told = ran.ended(1, "").out;
    let expected = "Slow: <b> device 1 at 01:00, Card, takes 1.30 times as long";
    assert!(
        told.contains(expected) && told.contains("400 W, against 700"),
        "{told}"
    );
    assert_eq!(told.matches("Slow:").count(), 1);

    let page = folder.read("all.html");
    assert!(page.contains("Slow: &lt;b&gt; device 1") && !page.contains("<b>"));
    assert!(page.contains("Tesla K20") && page.contains("H100") && !page.contains("http:"));
    folder.refuses_at_once("compare all.json --report all.html", "`--overwrite`");
    folder.refuses_at_once(
        "compare all.json --report all.json --overwrite",
        "another name",
    );
    folder.refuses_at_once("compare k20 --fail-if-slower", "--each-device");
}

#[test]
fn a_ports_log_is_known_by_its_mesh_steps_and_answer() {
    let folder = Folder::new();
    let passed =
        "Test problem 2 is within 1e-11% of the expected solution\nThis test is considered PASSED";
    let runs = ["2.26", "2.0E+000", "2.5"].map(|seconds| log("1.193169e+00", passed, seconds));
    folder.write("runs.out", runs.concat());
    let pair = &folder.report("compare k20 runs.out")["pairs"][0];
    assert_holds(pair, json!({ "name": "hydro/bm_short", "ratio": 2.0 }));
    let expected = json!({ "port": "CloverLeaf 2.000", "devices": 4, "timings": [2.26, 2.0, 2.5] });
    assert_holds(&pair["b"], expected);

    // The oldest releases have no test problems.
    folder.write("old.out", log("0.1193E+01", "", "1"));
    assert_eq!(
        folder.report("compare k20 old.out")["pairs"][0]["b"]["verified"],
        true
    );
    folder.write("other.out", log("0.1293E+01", "", "1"));
    folder.refuses_at_once("compare old.out other.out", "hydro/960x960x87");
    let failed = passed.replace("PASSED", "NOT PASSED");
    folder.write("failed.out", log("0.1193E+01", &failed, "1"));
    let told = folder.run("compare h100 failed.out").ended(1, "").out;
    assert!(told.contains("WRONG ANSWER"), "{told}");
}

#[test]
fn differences_name_their_sides_and_a_lone_copy_rate_is_no_cause_for_a_warning() {
    let (folder, timings) = (Folder::new(), [0.9, 1.0, 1.1]);
    save(&folder, "a.json", &[row("hydro/bm", &timings, json!({}))]);
    let rows = ["copy", "hydro/bm"].map(|name| row(name, &timings, json!({ "device": "Other" })));
    save(&folder, "b.json", &rows);
    let ran = folder.run("compare a.json b.json").ended(0, "");
    assert!(
        ran.out.contains("device: Card for A, and Other for B"),
        "{}",
        ran.out
    );
    assert!(!ran.err.contains("only"), "{}", ran.err);
}

#[test]
fn our_own_log_and_json_of_one_run_agree() {
    let folder = Folder::on_cpu();
    folder.write("run.json", folder.succeeds("hydro tiny_walls --json").out);
    let found = folder.report("compare clover.out run.json");
    assert_eq!(found["pairs"][0]["name"], "hydro/9x7x40");
    assert_eq!(found["differences"], json!([]));
    let seconds = folder.json("run.json")["seconds"].as_f64().unwrap();
    assert_near(&found["pairs"][0]["b"]["seconds"], seconds, 0.0);

    folder.write(
        "flood.json",
        folder.succeeds("water dam-break --stop-after 1 --json").out,
    );
    assert_eq!(
        folder.report("compare flood.json flood.json")["pairs"][0]["ratio"],
        1.0
    );
}

#[test]
fn the_first_releases_rows_are_read() {
    let folder = Folder::new();
    folder.write("old.json", include_str!("../data/bench_v1.json"));
    let pair = &folder.report("compare k20 old.json")["pairs"][0];
    assert_holds(pair, json!({ "ratio": 2.077119259 / 1.13, "bounds": null }));
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    let folder = Folder::new();
    let (good, rows) = (
        log("1.193", "", "1"),
        json!([row("a", &[1.0], json!({}))]).to_string(),
    );
    for (text, message) in [
        (
            good.replace("Clover is finishing", ""),
            "bad:7: the run stops here",
        ),
        (
            good.replace("Clover is finishing", "") + &good,
            "bad:7: the run stops here",
        ),
        (log("1.193", "", "soon"), "bad:11: `soon` is not"),
        (log("1.193", "", "0.0"), "bad:11: a run cannot take 0.0 s"),
        (
            good.replace("x_cells", "z_cells"),
            "bad:3: this is a run of CloverLeaf 3D",
        ),
        (
            good.replace("x_cells", "cells"),
            "bad:11: the run that ends here has not given",
        ),
        (
            format!("{rows}\n{}", rows.replace("[1.0]", "[-1.0]")),
            "bad:2: a time or a rate cannot be -1",
        ),
        (format!("{rows}\n\n{}", &rows[..40]), "bad:3: EOF"),
        (
            "[{\"name\": \"a\",\n\"passed\": true}]".into(),
            "bad:2: missing field `seconds`",
        ),
        ("[]".into(), "bad: it holds no timing"),
        (String::new(), "bad: it is neither"),
    ] {
        folder.write("bad", text);
        folder.refuses_at_once("compare bad", message);
    }
    folder.refuses_at_once("compare none.json", "none.json: ");
    folder.refuses_at_once("compare k20 .", "it is a folder");
    folder.refuses_at_once("compare k20 h100 --out here", "are for floods");
}
