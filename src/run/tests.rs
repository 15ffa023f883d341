//! What only a program can ask of a run. `tests/cli` has the rest.

use std::path::PathBuf;
use std::time::Duration;

use marsilea_device::testing::{cramped, devices, plain_wgpu_parts};

use super::*;
use crate::Error;
use crate::hydro::Field::{Density, Energy, VelocityX};
use crate::water::Field::{Bed, Depth, DischargeX, Level, MaxDepth};

/// A basin with a gauge, whose frames make the device pause.
const BASIN: &str = "end_time = 6.0
[grid]
cells = [24, 10]
size = [24.0, 10.0]
[initial]
depth = 1.0
[[gauge]]
name = 'middle'
at = [12.5, 5.5]
[output]
every = 1.0";

fn each_device(test: impl Fn(&Device)) {
    devices(Precision::F32).iter().for_each(test);
}

fn basin(device: &Device, settings: &Settings) -> Run {
    let options = WaterOptions {
        slabs: Some(2),
        ..WaterOptions::default()
    };
    let scenario = Scenario::parse("basin", BASIN).unwrap();
    Run::water(device, &scenario, &options, settings).unwrap()
}

/// The basin, with 6 m³ more in one place and 3 m³ less in another.
fn disturbed(device: &Device) -> Run {
    let mut run = basin(device, &Settings::default());
    run.write_region(Depth, 2..5, 4..6, &[2.0; 6]).unwrap();
    run.write_region(Level, 20..22, 0..3, &[0.5; 6]).unwrap();
    run
}

/// 300 steps of a deck in f32.
fn gas(device: &Device, settings: &Settings) -> Run {
    let mut deck = Deck::built_in("tiny_walls").unwrap();
    (deck.problem.end_step, deck.problem.end_time) = (300, 1e9);
    let options = HydroOptions {
        precision: Precision::F32,
        slabs: Some(2),
        ..HydroOptions::default()
    };
    Run::hydro(device, &deck, &options, settings).unwrap()
}

fn assert_budget(run: &mut Run, inflow: f64, outflow: f64) {
    run.advance(u64::MAX).unwrap();
    let volume = run.as_water().unwrap().statistics().unwrap().volume;
    assert_eq!((volume.inflow, volume.outflow), (inflow, outflow));
    assert!(volume.error.abs() < 1e-4, "{volume:?}");
}

fn assert_refused<T: fmt::Debug>(result: Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn polling_gives_the_bits_and_the_samples_of_waiting() {
    each_device(|device| {
        let water = (disturbed(device), disturbed(device), Field::from(Depth));
        let [first, second] = [(); 2].map(|()| gas(device, &Settings::default()));
        for (mut waiting, mut polling, field) in [water, (first, second, Density.into())] {
            let end = waiting.advance(u64::MAX).unwrap();
            let mut events = Vec::new();
            while !polling.is_finished() {
                polling.submit(7).unwrap();
                while !polling.is_idle() {
                    events.extend(polling.poll().unwrap());
                }
            }
            events.retain(|event| !matches!(event, Event::Progress(_)));
            assert_eq!(events, waiting.events().collect::<Vec<_>>());
            assert_eq!(polling.progress(), end);
            assert_eq!(polling.read(field).unwrap(), waiting.read(field).unwrap());
        }
    });
}

#[test]
fn a_run_goes_on_in_another_thread() {
    let mut run = disturbed(&devices(Precision::F32)[0]);
    let thread = std::thread::spawn(move || run.advance(3).unwrap().step);
    assert_eq!(thread.join().unwrap(), 3);
}

#[test]
fn written_water_counts_as_inflow_and_outflow() {
    each_device(|device| assert_budget(&mut disturbed(device), 6.0, 3.0));
}

#[test]
fn a_new_bed_keeps_its_water_and_moves_its_gauge() {
    each_device(|device| {
        let mut run = basin(device, &Settings::default());
        run.write_region(Bed, 12..13, 5..6, &[0.25]).unwrap();
        assert_eq!(run.as_water().unwrap().gauges()[0].final_level, 1.25);
        assert_budget(&mut run, 0.0, 0.0);
        let folder = tempfile::tempdir().unwrap();
        assert_refused(
            run.save(folder.path().join("saved")),
            "does not hold the bed",
        );
    });
}

#[test]
fn a_style_that_is_saved_during_a_run_or_a_rerun_is_kept() {
    let (device, folder) = (&devices(Precision::F32)[0], tempfile::tempdir().unwrap());
    let settings = Settings {
        out: Some(folder.path().to_owned()),
        ..Settings::default()
    };
    let styles = ["max_depth.qml", "max_speed.qml"].map(|name| folder.path().join(name));
    for style in &styles {
        let mut run = basin(device, &settings);
        std::fs::write(style, "<qgis/>").unwrap();
        run.finish().unwrap();
    }
    for style in &styles {
        assert_eq!(std::fs::read(style).unwrap(), b"<qgis/>");
    }
}

#[test]
fn pictures_show_an_edited_bed() {
    let (device, folder) = (&devices(Precision::F32)[0], tempfile::tempdir().unwrap());
    // With no water, only the ground can differ.
    let dry = "steps = 2\ndt = 1.0\ngrid = { cells = [90, 3], size = [90.0, 3.0] }";
    let scenario = Scenario::parse("dry", dry).unwrap();
    let pictures = |name: &str, height: f64| {
        let out = folder.path().join(name);
        let files = [out.with_extension("png"), out.with_extension("gif")];
        let settings = Settings {
            out: Some(out.clone()),
            image: Some(files[0].clone()),
            movie: Some(files[1].clone()),
            ..Settings::default()
        };
        let mut run = Run::water(device, &scenario, &WaterOptions::default(), &settings).unwrap();
        run.advance(1).unwrap();
        run.write_region(Bed, 40..42, 1..2, &[height; 2]).unwrap();
        run.advance(1).unwrap();
        run.finish().unwrap();
        [&out.join("max_depth.png"), &files[0], &files[1]].map(|it| std::fs::read(it).unwrap())
    };
    for (level, raised) in pictures("level", 0.0).iter().zip(pictures("raised", 2.0)) {
        assert!(*level != raised);
    }
}

#[test]
fn bad_values_are_refused_and_change_nothing() {
    let device = &devices(Precision::F32)[0];
    let mut run = basin(device, &Settings::default());
    let mut write = |field: Field, value| run.write_region(field, 3..5, 0..1, &[2.0, value]);
    assert_refused(
        write(Depth.into(), -1.0),
        "the depth is -1.0 in cell (5, 1)",
    );
    assert_refused(write(Bed.into(), f64::NAN), "the bed is NaN in cell (5, 1)");
    assert_refused(write(DischargeX.into(), f64::INFINITY), "is inf");
    assert_refused(write(MaxDepth.into(), 1.0), "cannot be written");
    assert_refused(write(Density.into(), 1.0), "the other solver");
    assert_refused(run.write(Depth, &[1.0]), "1 values were given");
    assert_refused(run.write_region(Depth, 24..25, 0..1, &[1.0]), "has 24 x 10");
    assert_budget(&mut run, 0.0, 0.0);

    let mut run = gas(device, &Settings::default());
    let before = run.read(Density).unwrap();
    for (field, value) in [(Density, 1e-60), (Energy, -1.0), (VelocityX, 1e60)] {
        assert_refused(
            run.write_region(field, 0..2, 0..1, &[1.0, value]),
            "at (2, 1)",
        );
    }
    assert_eq!(run.read(Density).unwrap(), before);
}

#[test]
fn written_gas_enters_the_totals_and_every_slab() {
    each_device(|device| {
        let mut run = gas(device, &Settings::default());
        let [nx, ny] = run.size_of(Density).unwrap();
        let uniform = vec![2.0; (nx * ny) as usize];
        run.write(Density, &uniform).unwrap();
        run.write(Energy, &uniform).unwrap();
        let Totals::Hydro(totals) = run.progress().totals else {
            panic!("a deck has the totals of gas");
        };
        assert!((totals.mass / totals.volume - 2.0).abs() < 1e-6);
        run.advance(5).unwrap();
        assert!(
            run.read(Density)
                .unwrap()
                .iter()
                .all(|it| (it - 2.0).abs() < 1e-5)
        );
    });
}

#[test]
fn writing_the_same_gas_again_leaves_the_time_step_alone() {
    let device = &devices(Precision::F32)[0];
    let deck = crate::hydro::testing::deck("state 1 density=1 energy=1\ninitial_timestep=1e-3");
    let options = HydroOptions {
        precision: Precision::F32,
        ..HydroOptions::default()
    };
    let [mut plain, mut edited] =
        [(); 2].map(|()| Run::hydro(device, &deck, &options, &Settings::default()).unwrap());
    for _ in 0..3 {
        let density = edited.read(Density).unwrap();
        edited.write(Density, &density).unwrap();
        assert_eq!(edited.advance(1).unwrap().dt, plain.advance(1).unwrap().dt);
    }
}

#[test]
fn a_run_with_no_files_is_saved_and_resumed_to_the_same_bits() {
    each_device(|device| {
        let folder = tempfile::tempdir().unwrap();
        let [water, hydro, other] =
            ["water", "hydro", "other"].map(|name| folder.path().join(name));
        let resuming = |path: &PathBuf| Settings {
            resume: Some(path.clone()),
            ..Settings::default()
        };
        let (mut flood, mut shock) = (disturbed(device), gas(device, &Settings::default()));
        assert_eq!(flood.advance_to(2.5).unwrap().time, 2.5);
        let reached = shock.advance_to(0.3).unwrap();
        assert!(reached.time >= 0.3 && reached.time - reached.dt < 0.3);
        flood.save(&water).unwrap();
        shock.save(&hydro).unwrap();
        std::fs::write(&other, "notes").unwrap();
        assert_refused(flood.save(&other), "not a checkpoint");
        assert_refused(flood.save(&hydro), "the checkpoint of");

        let water = (flood, basin(device, &resuming(&water)), Field::from(Depth));
        let hydro = (shock, gas(device, &resuming(&hydro)), Density.into());
        for (mut first, mut resumed, field) in [water, hydro] {
            assert_eq!(
                first.advance(u64::MAX).unwrap(),
                resumed.advance(u64::MAX).unwrap()
            );
            assert_eq!(first.read(field).unwrap(), resumed.read(field).unwrap());
            assert!(resumed.finish().unwrap().finished);
            assert_refused(resumed.advance(1), "it has been finished");
        }
    });
}

/// The deck's run, with frames and a checkpoint after every batch, in a folder of its own.
struct Trial(tempfile::TempDir);

impl Trial {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// It goes on from the checkpoint, if there is one.
    fn start(&self, device: &Device) -> Run {
        let settings = Settings {
            fields: Some(self.path("fields.nc")),
            fields_every: Some(50),
            checkpoint: Some(self.path("saved")),
            checkpoint_every: Some(Duration::ZERO),
            resume: Some(self.path("saved")).filter(|path| path.exists()),
            ..Settings::default()
        };
        gas(device, &settings)
    }

    /// The density and the frames at the end.
    fn complete(&self, device: &Device) -> (Vec<f64>, Vec<u8>) {
        let mut run = self.start(device);
        run.advance(u64::MAX).unwrap();
        run.finish().unwrap();
        let frames = std::fs::read(self.path("fields.nc")).unwrap();
        (run.read(Density).unwrap(), frames)
    }

    fn assert_resumes_from(&self, step: u64, device: &Device) {
        assert_eq!(Reader::open(&self.path("saved")).unwrap().header.step, step);
        assert!(self.complete(device) == Self::new().complete(device));
    }
}

#[test]
fn an_interrupted_run_saves_its_checkpoint() {
    let (trial, device) = (Trial::new(), &devices(Precision::F32)[0]);
    let mut run = trial.start(device);
    run.context.settings.interrupt.store(true, SeqCst);
    let step = run.advance(u64::MAX).unwrap().step;
    assert!(run.is_interrupted() && !run.finish().unwrap().finished);
    trial.assert_resumes_from(step, device);
}

#[test]
fn saving_does_not_hide_a_frame_that_could_not_be_written() {
    let (trial, device) = (Trial::new(), &devices(Precision::F32)[0]);
    let (list, saved) = (trial.path("fields.pvd"), trial.path("saved"));
    let settings = Settings {
        fields: Some(list.clone()),
        fields_every: Some(5),
        ..Settings::default()
    };
    let mut run = gas(device, &settings);
    run.save(&saved).unwrap();
    std::fs::remove_file(&list).unwrap();
    std::fs::create_dir(&list).unwrap();
    run.advance(5).unwrap();
    assert_refused(run.save(&saved), "fields.pvd");
    assert_refused(run.finish(), "cannot go on");
}

#[test]
fn a_lost_device_ends_the_run_and_leaves_its_last_checkpoint() {
    let open = || plain_wgpu_parts(wgpu::Limits::default());
    let (Some((doomed, queue)), Some((sound, other_queue))) = (open(), open()) else {
        return;
    };
    let trial = Trial::new();
    let mut run = trial.start(&Device::from_wgpu(doomed.clone(), queue));
    run.advance(60).unwrap();
    run.save(trial.path("saved")).unwrap();
    doomed.destroy();
    let lost = run.advance(u64::MAX);
    assert!(matches!(lost, Err(Error::Device(_))), "{lost:?}");
    assert_refused(run.finish(), "cannot go on");
    drop(run);
    trial.assert_resumes_from(60, &Device::from_wgpu(sound, other_queue));
}

#[test]
fn a_device_with_no_room_for_a_copy_waits_for_the_writing() {
    each_device(|roomy| {
        let (trial, (device, is_full)) = (Trial::new(), cramped(roomy));
        let mut run = trial.start(&device);
        for _ in 0..2 {
            let builder = run.model.checkpoint(&mut run.context).unwrap();
            assert_eq!(builder.blocks_the_run, is_full.swap(true, SeqCst));
        }
        run.advance(170).unwrap();
        run.finish().unwrap();
        trial.assert_resumes_from(170, roomy);
    });
}

#[test]
fn steps_land_on_the_same_times_however_the_run_is_driven() {
    let text = "*clover\nstate 1 density=1 energy=\"1 + x\"\n\
                x_cells=30 y_cells=2 xmax=1 ymax=1 end_time=1 output_interval=0.3";
    let (device, deck) = (Device::host().unwrap(), Deck::parse("a", text).unwrap());
    let start = || Run::hydro(&device, &deck, &Default::default(), &Settings::default()).unwrap();
    let (mut waiting, mut polling, mut stepping) = (start(), start(), start());
    assert_eq!(waiting.advance_to(0.6).unwrap().time, 0.6);
    assert_eq!(waiting.advance(u64::MAX).unwrap().time, 1.0);
    polling.submit(1000).unwrap();
    let mut times = Vec::new();
    while !polling.is_idle() {
        if let Some(Event::Frame(at)) = polling.poll().unwrap() {
            times.push(at.time);
        }
    }
    assert_eq!(times, [0.3, 0.6, 3.0 * 0.3]);
    while !stepping.is_finished() {
        stepping.advance(1).unwrap();
    }
    let expected = waiting.read(Density).unwrap();
    assert_eq!(polling.read(Density).unwrap(), expected);
    assert_eq!(stepping.read(Density).unwrap(), expected);
}
