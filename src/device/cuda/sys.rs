//! The part of CUDA 11.4's driver API that we call, under NVIDIA's names.
//!
//! cudarc would do, but for three things. Its features for CUDA's versions exclude each other, so
//! no program could use both it and us. It takes the toolkit's stub before the driver. And its
//! status is an enum, of which a newer driver's codes are invalid values.

#![allow(non_camel_case_types, non_snake_case, reason = "NVIDIA's names")]

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// The name without a version comes last, since it is also that of the toolkit's stub.
const LIBRARY_NAMES: &[&str] = if cfg!(windows) {
    &["nvcuda.dll"]
} else {
    &["libcuda.so.1", "libcuda.so"]
};

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: loading runs NVIDIA's initialisers, as starting any CUDA program does.
    let open = |name: &&str| unsafe { Library::new(*name) }.ok();
    LIBRARY_NAMES.iter().find_map(open)
});

pub(super) fn is_installed() -> bool {
    LIBRARY.is_some()
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CUresult(pub u32);

pub(super) const CUDA_SUCCESS: CUresult = CUresult(0);
pub(super) const CUDA_ERROR_OUT_OF_MEMORY: CUresult = CUresult(2);
pub(super) const CUDA_ERROR_NO_DEVICE: CUresult = CUresult(100);
pub(super) const CUDA_ERROR_NOT_FOUND: CUresult = CUresult(500);
pub(super) const CUDA_ERROR_NOT_READY: CUresult = CUresult(600);
const CUDA_ERROR_NOT_SUPPORTED: CUresult = CUresult(801);

pub(super) const CU_EVENT_DEFAULT: u32 = 0;
pub(super) const CU_EVENT_DISABLE_TIMING: u32 = 2;
pub(super) const CU_MEM_ATTACH_GLOBAL: u32 = 1;
pub(super) const CU_MEMORYTYPE_DEVICE: u32 = 2;
pub(super) const CU_STREAM_NON_BLOCKING: u32 = 1;

/// Each is `CU_DEVICE_ATTRIBUTE_` and its name.
#[repr(u32)]
#[derive(Clone, Copy)]
pub(super) enum CUdevice_attribute {
    MAX_THREADS_PER_BLOCK = 1,
    MAX_GRID_DIM_X = 5,
    MAX_GRID_DIM_Y = 6,
    MAX_GRID_DIM_Z = 7,
    MAX_SHARED_MEMORY_PER_BLOCK = 8,
    MULTIPROCESSOR_COUNT = 16,
    #[expect(clippy::upper_case_acronyms, reason = "NVIDIA's name")]
    INTEGRATED = 18,
    COMPUTE_CAPABILITY_MAJOR = 75,
    COMPUTE_CAPABILITY_MINOR = 76,
    MANAGED_MEMORY = 83,
    CONCURRENT_MANAGED_ACCESS = 89,
}

pub(super) type CUdevice = i32;
pub(super) type CUdeviceptr = u64;

macro_rules! handles {
    ($($name:ident)*) => { $(pub(super) type $name = *mut c_void;)* };
}

handles!(CUarray CUcontext CUevent CUfunction CUgraph CUgraphExec CUgraphNode CUmodule CUstream);

/// The first version of it.
#[repr(C)]
pub(super) struct CUDA_KERNEL_NODE_PARAMS {
    pub func: CUfunction,
    pub gridDimX: u32,
    pub gridDimY: u32,
    pub gridDimZ: u32,
    pub blockDimX: u32,
    pub blockDimY: u32,
    pub blockDimZ: u32,
    pub sharedMemBytes: u32,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

#[repr(C)]
pub(super) struct CUDA_MEMCPY3D {
    pub src: CopyEnd,
    pub dst: CopyEnd,
    pub WidthInBytes: usize,
    pub Height: usize,
    pub Depth: usize,
}

/// The fields that `CUDA_MEMCPY3D` has twice, after `src` and after `dst`.
#[repr(C)]
pub(super) struct CopyEnd {
    pub XInBytes: usize,
    pub Y: usize,
    pub Z: usize,
    pub LOD: usize,
    pub MemoryType: u32,
    pub Host: *mut c_void,
    pub Device: CUdeviceptr,
    pub Array: CUarray,
    pub reserved: *mut c_void,
    pub Pitch: usize,
    pub Height: usize,
}

/// Each is looked up when first called, so that an old driver can still tell its version.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),* $(,)?);)*) => {$(
        #[allow(clippy::too_many_arguments)]
        pub(super) unsafe fn $name($($argument: $type),*) -> CUresult {
            type Function = unsafe extern "system" fn($($type),*) -> CUresult;
            static FUNCTION: LazyLock<Option<Function>> = LazyLock::new(|| {
                // SAFETY: this is the function's type, and the library is never unloaded.
                let symbol = unsafe { LIBRARY.as_ref()?.get::<Function>(stringify!($name)) };
                symbol.ok().map(|symbol| *symbol)
            });
            // SAFETY: the caller keeps to the driver's rules for the function.
            FUNCTION.map_or(CUDA_ERROR_NOT_SUPPORTED, |call| unsafe { call($($argument),*) })
        }
    )*};
}

functions! {
    cuInit(flags: u32);
    cuDriverGetVersion(version: *mut i32);
    cuGetErrorString(status: CUresult, text: *mut *const c_char);

    cuDeviceGetCount(count: *mut i32);
    cuDeviceGet(device: *mut CUdevice, ordinal: i32);
    cuDeviceGetName(name: *mut c_char, capacity: i32, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceGetAttribute(value: *mut i32, which: CUdevice_attribute, device: CUdevice);
    cuDeviceCanAccessPeer(can: *mut i32, device: CUdevice, peer: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: CUcontext);

    cuStreamCreate(stream: *mut CUstream, flags: u32);
    cuStreamSynchronize(stream: CUstream);
    cuStreamDestroy_v2(stream: CUstream);
    cuEventCreate(event: *mut CUevent, flags: u32);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
    cuEventDestroy_v2(event: CUevent);

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemAllocManaged(address: *mut CUdeviceptr, bytes: usize, flags: u32);
    cuMemPrefetchAsync(address: CUdeviceptr, bytes: usize, to: CUdevice, stream: CUstream);
    cuMemsetD32Async(address: CUdeviceptr, word: u32, words: usize, stream: CUstream);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemHostAlloc(start: *mut *mut c_void, bytes: usize, flags: u32);
    cuMemFreeHost(start: *mut c_void);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);

    cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleUnload(module: CUmodule);
    cuLaunchKernel(
        function: CUfunction,
        grid_x: u32, grid_y: u32, grid_z: u32,
        block_x: u32, block_y: u32, block_z: u32,
        shared_bytes: u32, stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void,
    );

    cuGraphCreate(graph: *mut CUgraph, flags: u32);
    cuGraphAddEmptyNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
    );
    cuGraphAddKernelNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        launch: *const CUDA_KERNEL_NODE_PARAMS,
    );
    cuGraphAddMemcpyNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        copy: *const CUDA_MEMCPY3D, context: CUcontext,
    );
    cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphDestroy(graph: CUgraph);
    cuGraphUpload(executable: CUgraphExec, stream: CUstream);
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream);
    cuGraphExecDestroy(executable: CUgraphExec);
}
