//! `marsilea emit`: every kernel as CUDA C, PTX or a cubin. It needs no GPU.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::{Status, console};
use crate::Result;
use crate::device::{Compiler, Target};
use crate::io::atomic::{Output, cannot_write};
use crate::shader::{BUILT_IN, Program, Source, cuda};

#[derive(Args)]
pub(super) struct Arguments {
    /// What to write
    #[arg(long, ignore_case = true)]
    target: Form,

    /// The architecture of the PTX or the cubins; CUDA C suits all
    #[arg(long, default_value = "sm_80")]
    arch: Target,

    /// The folder to write to, which is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// CUDA C that needs no header
    Cuda,
    /// PTX, compiled by NVRTC
    Ptx,
    /// Machine code, compiled by NVRTC
    Cubin,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let (folder, architecture) = (&arguments.out, arguments.arch.architecture());
    let (extension, target) = match arguments.target {
        Form::Cuda => ("cu", None),
        Form::Ptx => ("ptx", Some(Target::Ptx(architecture))),
        Form::Cubin => ("cubin", Some(Target::Cubin(architecture))),
    };
    let compiler = target.map(Compiler::for_target).transpose()?;
    std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, error))?;

    let write = |source: Source| {
        let path = folder.join(format!("{}.{extension}", source.variant()));
        let mut output = Output::create(&path)?;
        let translation = cuda::translate(&Program::new(source)?)?;
        let bytes = match &compiler {
            Some(compiler) => compiler.compile(&translation)?,
            None => translation.text.into_bytes(),
        };
        (output.write_all(&bytes)).map_err(|error| cannot_write(&path, error))?;
        output.commit()
    };
    let kernels = BUILT_IN.kernels()?;
    let count = kernels.len();
    kernels.into_par_iter().try_for_each(write)?;

    let compiled = compiler.map_or(String::new(), |compiler| {
        format!(", compiled by {compiler},")
    });
    console::print(format!(
        "Wrote {count} kernels{compiled} to {}",
        folder.display()
    ))?;
    Ok(Status::Done)
}
