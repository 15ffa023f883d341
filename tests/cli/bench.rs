//! `marsilea bench`.

use serde_json::{Value, json};

use crate::user::{Folder, assert_holds, assert_near};

#[test]
fn rows_are_verified_and_agree_with_themselves() {
    let folder = Folder::new();
    let rows = folder.report("bench hydro --size 40 --count 1");
    let [copy, hydro] = rows.as_array().unwrap().as_slice() else {
        panic!("{rows}");
    };
    let copied = 2.0 * copy["size"].as_f64().unwrap();
    for (row, name, unit, work) in [
        (copy, "copy", "GB/s", copied),
        (hydro, "hydro/square", "Gcell-steps/s", 40.0 * 40.0 * 87.0),
    ] {
        let keys: Vec<&str> = row.as_object().unwrap().keys().map(|key| &**key).collect();
        let expected = "name backend device precision size seconds rate unit fraction_of_copy verified devices ";
        assert!(keys.join(" ").starts_with(expected), "{keys:?}");
        assert_holds(row, json!({ "timings": [row["seconds"]], "spread": null }));
        assert_eq!([&row["name"], &row["unit"]], [name, unit]);
        assert_eq!(row["verified"], true);
        assert_near(
            &row["rate"],
            work / 1e9 / row["seconds"].as_f64().unwrap(),
            1e-12,
        );
    }
    assert_eq!(copy["fraction_of_copy"], 1.0);
    assert_eq!(folder.names(), [""; 0]);
}

/// Some keys of each row but the copy's, as words.
fn swept(rows: &Value, keys: &[&str]) -> String {
    let rows = rows
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["name"] != "copy");
    let words =
        |row: &Value| Vec::from_iter(keys.iter().map(|&key| row[key].to_string())).join(" ");
    Vec::from_iter(rows.map(words)).join(", ").replace('"', "")
}

#[test]
#[ignore = "each device's copy rate takes 1 GiB"]
fn in_weak_scaling_each_size_grows_with_the_devices() {
    let sweep = "bench hydro --size 24,32 --device 0,0 --device-count 1,2 --weak --count 1";
    let rows = Folder::on_cpu().report(sweep);
    let found = swept(&rows, &["devices", "size_per_device", "size"]);
    assert_eq!(found, "1 24 24, 1 32 32, 2 24 34, 2 32 45");
}

#[test]
fn a_sweep_has_every_combination_and_is_saved_with_its_page() {
    let folder = Folder::on_cpu();
    let sweep = "bench jobs --job dam --coarsen 32 --precision f64,f32 --device 0,0 \
                 --device-count 1,2 --threads 1 --count 2 --out rows.json --report rows.html";
    let told = folder.succeeds(sweep).out;
    assert!(told.contains("efficiency"), "{told}");
    let rows = folder.json("rows.json");
    for row in rows.as_array().unwrap() {
        let [a, b] = [0, 1].map(|at| row["timings"][at].as_f64().unwrap());
        assert_near(&row["seconds"], a.midpoint(b), 1e-12);
        assert_near(&row["spread"], (a - b).abs() / a.midpoint(b), 1e-9);
        assert_eq!(row["provenance"]["ranks"], row["devices"]);
    }
    let found = swept(&rows, &["devices", "index", "precision"]);
    assert_eq!(found, "1 0 f64, 1 0 f32, 2 0,0 f64, 2 0,0 f32");
    assert_eq!(folder.read("rows.html").matches("<polyline").count(), 3);

    // Nothing is timed that could not be saved, or that the machine lacks the devices for.
    folder.refuses_at_once(sweep, "rows.json: it exists");
    folder.refuses_at_once("bench --out a --report a", "another name");
    folder.refuses_at_once("bench reduce --device-count 2", "divide their work");
    let ran = folder.run("bench hydro --device-count 1,2");
    assert_eq!(ran.ended(3, "there are only 1 x").out, "");
    folder.refuses_at_once("hydro --backend cpu,wgpu", "invalid value");
}

#[test]
fn a_result_says_what_made_it() {
    let folder = Folder::on_cpu();
    let check = folder.report("check conformance/atomics --threads 1");
    let made = &check[0]["provenance"];
    let expected = json!({ "version": env!("CARGO_PKG_VERSION"), "ranks": 1, "threads": 1 });
    assert_holds(made, expected);
    assert!(made["compiler"].as_str().unwrap().starts_with("rustc 1."));
    assert_eq!(made["processor"], made["device"]);
    assert!(made["host"].is_string() && made["host"] == made["cards"][0]["host"]);
    for run in ["hydro default", "water dam-break --stop-after 1"] {
        let report = folder.report(&format!("{run} --threads 1"));
        assert_eq!(&report["provenance"], made);
    }
}

#[test]
fn only_a_benchmark_deck_can_be_named() {
    Folder::new().run("bench --deck sod").ended(2, "bm16_short");
}

#[test]
fn the_library_suites_name_and_verify_their_rows() {
    let folder = Folder::new();
    let names = |suite: &str, note: &str| {
        let ran = folder.run(&format!(
            "bench {suite} --count 1 --precision f32 --backend cpu --csv"
        ));
        let table = ran.ended(0, note).out;
        let header =
            "name,backend,device,precision,size,seconds,rate,unit,fraction_of_copy,verified";
        assert!(table.starts_with(header), "{table}");
        assert!(
            table.lines().skip(1).all(|row| row.contains(",true,")),
            "{table}"
        );
        let names = table
            .lines()
            .skip(2)
            .map(|row| row.split(',').next().unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    assert!(names("reduce --size 1001", "").starts_with("reduce/sum reduce/dot"));
    assert!(names("linalg --size 33", "").ends_with("linalg/gemm_tn linalg/gemm_tt"));
    assert_eq!(
        names(
            "matrix --size 33",
            "matrix/add/native is left out: the device is no GPU"
        ),
        "matrix/add/host matrix/add/binding matrix/multiply/host matrix/multiply/binding"
    );
}

#[test]
fn whole_jobs_are_verified_and_leave_no_files() {
    let folder = Folder::new();
    let here = folder.path("");
    let folder = folder.with_env("TMPDIR", here);
    let rows = folder.report("bench jobs --coarsen 24 --count 2 --backend cpu --threads 2");
    let rows = rows.as_array().unwrap();
    let jobs = [
        ("dam", 48 * 25),
        ("rain30", 49 * 26),
        ("levees30", 49 * 26),
        ("rain10", 147 * 78),
        ("rain3", 490 * 260),
    ];
    assert_eq!(rows.len(), jobs.len());
    for (row, (name, cells)) in rows.iter().zip(jobs) {
        let expected = json!({
            "name": format!("jobs/{name}"), "backend": "cpu", "precision": "f32", "size": cells,
            "fraction_of_copy": null, "verified": true,
        });
        assert_holds(row, expected);
        let number = |key: &str| row[key].as_f64().unwrap();
        let work = f64::from(cells) * number("steps") / 1e9;
        assert_near(&row["rate"], work / number("seconds"), 1e-12);
        // The process lasts longer than the run inside it.
        assert!(number("seconds") > number("total_seconds"), "{row}");
    }
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn a_job_is_chosen_by_name_and_its_failure_is_passed_on() {
    let folder = Folder::new();
    let command = "bench jobs --job dam --coarsen 32 --count 1 --backend cpu";
    let table = folder.succeeds(&format!("{command} --precision f64")).out;
    let lines: Vec<_> = table.lines().filter(|it| it.starts_with("jobs/")).collect();
    assert!(
        lines.len() == 2 && lines[0].contains("f64") && lines[0].ends_with("yes"),
        "{table}"
    );
    assert!(
        lines.iter().all(|line| line.starts_with("jobs/dam ")),
        "{table}"
    );

    (folder.run(&format!("{command} --device absent"))).ended(3, "it is not device `absent`");
    folder.run("bench jobs --size 64").ended(2, "`--coarsen`");
    folder.run("bench water --job dam").ended(2, "`bench jobs`");
}
