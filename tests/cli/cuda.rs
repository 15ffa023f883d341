//! `emit`, and CUDA's options where CUDA cannot be had.

use crate::user::{Folder, Ran};

#[test]
fn cuda_c_is_written_without_nvrtc_and_ptx_is_refused() {
    let folder = Folder::new();
    let run = |arguments| Ran::of(folder.command(arguments).env("MARSILEA_NVRTC", "absent.so"));
    run("emit --target cuda --out made/here").done();
    let text = folder.read("made/here/conformance_rounding_exact_f64.cu");
    assert!(text.contains("--fmad=false") && text.contains("__global__"));

    run("emit --target ptx --arch sm_35 --out ptx")
        .ended(3, "pip install nvidia-cuda-nvrtc-cu11")
        .ended(3, "absent.so does not work");
    run("emit --target cubin --arch kepler --out cubins").ended(2, "such as sm_35");
    folder.write("file", "");
    run("emit --target cuda --out file").ended(2, "cannot be written");
    assert_eq!(folder.names(), ["file", "made"]);
}

#[test]
fn without_a_compiler_cuda_is_missing_and_nothing_stands_in_for_managed_memory() {
    let folder = Folder::new();
    let run = |arguments| Ran::of(folder.command(arguments).env("MARSILEA_NVRTC", "absent.so"));
    let listing = run("devices").done().out;
    assert!(listing.contains("NVIDIA driver") || listing.contains("NVRTC"));
    run("hydro --backend cuda").ended(3, "cuda: ");
    run("hydro --managed").ended(3, "only CUDA has managed memory");
}

#[cfg(all(target_os = "linux", feature = "cuda"))]
#[test]
fn the_driver_is_preferred_to_the_toolkits_stub_and_may_have_new_errors() {
    let folder = Folder::new();
    for (library, status) in [("libcuda.so", 34), ("libcuda.so.1", 987)] {
        folder.write(
            "driver.cpp",
            format!("extern \"C\" int cuInit(unsigned) {{ return {status}; }}"),
        );
        let mut compile = std::process::Command::new("c++");
        compile.args(["-shared", "-fPIC", "driver.cpp", "-o", library]);
        let Ok(compiled) = compile.current_dir(folder.path("")).status() else {
            assert!(std::env::var_os("CI").is_none(), "no C++ compiler");
            return eprintln!("skipped: there is no C++ compiler");
        };
        assert!(compiled.success());
    }
    let mut command = folder.command("hydro --backend cuda");
    Ran::of(command.env("LD_LIBRARY_PATH", folder.path(""))).ended(3, "CUDA error 987");
}
