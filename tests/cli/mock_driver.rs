//! The CUDA back end on a mock of Kepler's last driver.

use marsilea_device::testing::skip;
use serde_json::json;

use crate::user::{Folder, Ran, assert_holds, assert_near};

const MOCK: &str = include_str!("../data/mock_cuda_11_4.cpp");

/// A folder with the mock in it, built with a compiler's option.
fn with_mock(option: &str) -> Option<Folder> {
    let folder = Folder::new();
    folder.write("mock.cpp", MOCK);
    let arguments = format!("-shared -fPIC mock.cpp -o libcuda.so {option}");
    let Ok(status) = folder.program("c++", &arguments).status() else {
        skip("there is no C++ compiler");
        return None;
    };
    assert!(status.success());
    let libraries = folder.path("");
    Some(folder.with_env("LD_LIBRARY_PATH", libraries))
}

fn functions() -> impl Iterator<Item = &'static str> {
    (MOCK.lines()).filter_map(|line| line.strip_prefix("API(")?.split(',').next())
}

#[test]
fn keplers_last_driver_has_all_that_is_called() {
    let Some(folder) = with_mock("") else { return };
    if !folder.run("devices").out.contains("sm_35") {
        return skip("no NVRTC compiles for sm_35");
    }
    let mut calls = String::new();
    for memory in ["", "--managed"] {
        // The cases that need a kernel's results fail, so the status is 1.
        let arguments = format!("check conformance --backend cuda --json {memory}");
        let ran = folder.run(&arguments).ended(1, "Tesla K40c");
        let outcomes = ran.json();
        for name in ["zeroed_buffers", "writes"] {
            let name = format!("conformance/{name}");
            let mut all = outcomes.as_array().unwrap().iter();
            let outcome = all.find(|it| it["name"] == name.as_str());
            assert!(outcome.is_some_and(|it| it["passed"] == true), "{outcomes}");
        }
        calls += &ran.err;
    }
    let unused: Vec<_> = functions()
        .filter(|name| !calls.contains(&format!("called {name}\n")))
        .collect();
    // These take a failure, and a grid of many slabs.
    assert_eq!(unused, ["cuGetErrorString", "cuGraphAddEmptyNode"]);
}

#[test]
fn a_cards_sensors_are_read_where_its_driver_has_them() {
    let Some(folder) = with_mock("") else { return };
    if !folder.run("devices").out.contains("sm_35") {
        return skip("no NVRTC compiles for sm_35");
    }
    folder.write("nvml.cpp", include_str!("../data/mock_nvml.cpp"));
    let with_nvml = |option: &str, arguments: &str| {
        let build = format!("-shared -fPIC nvml.cpp -o libnvidia-ml.so.1 {option}");
        Ran::of(&mut folder.program("c++", &build)).done();
        folder
            .run(&format!("{arguments} --backend cuda --json"))
            .json()
    };

    // The mock runs no kernel, so no row is verified.
    let rows = with_nvml(
        "",
        "bench reduce --size 64 --count 1 --precision f32 --device 1",
    );
    assert_holds(&rows[1], json!({ "clock_mhz": 666, "celsius": 61 }));
    let [watts, seconds] = ["watts", "seconds"].map(|key| rows[1][key].as_f64().unwrap());
    assert!(watts > 0.0 && watts <= 200.0, "{watts}");
    assert_near(&rows[1]["joules"], watts * seconds, 1e-12);

    let check = "check conformance/writes --device 1,0,1";
    let cards = &with_nvml("", check)[0]["provenance"]["cards"];
    let second = json!({
        "address": "0000:02:00.0", "driver": "470.256.02", "power_limit_watts": 180.0,
        "max_clock_mhz": 875, "max_memory_clock_mhz": 3004,
    });
    assert_holds(&cards[0], second);
    assert_holds(&cards[1], json!({ "power_limit_watts": 235.0 }));
    assert!(cards[2].is_null(), "{cards}");

    for (option, clock) in [
        ("-DnvmlDeviceGetEnforcedPowerLimit=renamed", Some(875)),
        ("-DINIT_STATUS=9", None),
    ] {
        let card = &with_nvml(option, check)[0]["provenance"]["cards"][0];
        assert_holds(
            card,
            json!({ "power_limit_watts": null, "max_clock_mhz": clock }),
        );
    }
}

#[test]
fn any_missing_function_is_a_message() {
    for name in functions() {
        let Some(folder) = with_mock(&format!("-D{name}=renamed")) else {
            return;
        };
        folder
            .run("hydro --backend cuda")
            .ended(3, &format!("driver lacks {name}"));
    }
}

#[test]
fn a_fault_of_the_input_or_the_outputs_is_told_before_one_of_the_driver() {
    let Some(folder) = with_mock("-DINIT_STATUS=987") else {
        return;
    };
    let grid = "grid = { cells = [4, 4], size = [4.0, 4.0] }";
    folder.write("good.toml", format!("steps = 1\n{grid}"));
    folder.write("bad.toml", format!("steps = -1\n{grid}"));
    folder.write("file", "mine");
    for (arguments, status, message) in [
        ("bad.toml", 2, "bad.toml:1"),
        ("good.toml --out file", 2, "file"),
        ("good.toml", 3, "CUDA error 987"),
    ] {
        let ran = folder.run(&format!("water {arguments} --backend cuda"));
        let told = ran.ended(status, message).err;
        assert_eq!(told.matches("error: ").count(), 1, "{told}");
    }
}

#[test]
fn a_driver_that_does_not_start_is_explained() {
    for (option, message) in [
        ("-DINIT_STATUS=34", "`stubs` folder out of LD_LIBRARY_PATH"),
        ("-DINIT_STATUS=100", "CUDA_VISIBLE_DEVICES hides"),
        ("-DINIT_STATUS=987", "CUDA error 987, as the mock was told"),
        ("-DVERSION=10020", "is for CUDA 10.2, and 11.4"),
    ] {
        let Some(folder) = with_mock(option) else {
            return;
        };
        folder.run("hydro --backend cuda").ended(3, message);
    }
}
