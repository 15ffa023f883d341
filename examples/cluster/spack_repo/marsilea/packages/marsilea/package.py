"""The recipe for Spack 1.0 and later."""

from pathlib import Path

from spack.package import (
    EnvironmentModifications,
    Executable,
    depends_on,
    license,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cargo import CargoPackage


class Marsilea(CargoPackage):
    """Shocks and floods on any GPU: CloverLeaf's benchmarks, and shallow water on real terrain."""

    # The clone that this file is in.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT OR Apache-2.0")

    version("main", branch="main")

    variant("cuda", default=False, description="Take NVRTC from Spack's CUDA toolkit")
    variant("mpi", default=False, description="Divide a grid among MPI ranks")
    variant("viewer", default=False, description="Build the window of `marsilea view`")

    depends_on("c", type="build")
    depends_on("rust@1.95:", type="build")
    # NVRTC is loaded at run time, and the build needs no toolkit.
    depends_on("cuda@11:", type="run", when="+cuda")
    depends_on("mpi", when="+mpi")
    depends_on("llvm+clang", type="build", when="+mpi")

    @property
    def build_args(self) -> list[str]:
        features = ["cli", "cuda", "cudarc/cuda-13040"]
        features += [name for name in ("mpi", "viewer") if self.spec.satisfies(f"+{name}")]
        return ["--locked", "--no-default-features", "--features", ",".join(features)]

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+mpi"):
            env.set("MPICC", self.spec["mpi"].mpicc)
            env.set("LIBCLANG_PATH", self.spec["llvm"].prefix.lib)

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+cuda"):
            env.set("MARSILEA_NVRTC", self.spec["cuda"].prefix.lib64)

    def test_known_answers(self) -> None:
        """Check the quick cases on the processor."""
        Executable(self.prefix.bin.marsilea)("check", "--quick", "--backend", "cpu")
