//! NVIDIA's management library, which comes with its driver. It is opened at run time, and only read.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::sync::LazyLock;

use libloading::Library;

use crate::sensors::Reading;

const NAME: &str = if cfg!(windows) {
    "nvml.dll"
} else {
    "libnvidia-ml.so.1"
};
const SUCCESS: c_uint = 0;
const SM_CLOCK: c_uint = 1;
const MEMORY_CLOCK: c_uint = 2;
const DIE_SENSOR: c_uint = 0;

type Handle = *mut c_void;
type Start = unsafe extern "C" fn() -> c_uint;
type Version = unsafe extern "C" fn(*mut c_char, c_uint) -> c_uint;
type Find = unsafe extern "C" fn(*const c_char, *mut Handle) -> c_uint;
type Get<T> = unsafe extern "C" fn(Handle, *mut T) -> c_uint;
type GetOneOf = unsafe extern "C" fn(Handle, c_uint, *mut c_uint) -> c_uint;

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: loading runs NVIDIA's initialisers, as `nvidia-smi` does, and that is the function's type.
    unsafe {
        let library = Library::new(NAME).ok()?;
        let start = *library.get::<Start>("nvmlInit_v2").ok()?;
        (start() == SUCCESS).then_some(library)
    }
});

/// Fills in what is known of the card at the reading's address. An old driver lacks some functions,
/// and a virtual or a divided card refuses some.
pub(crate) fn fill(reading: &mut Reading) -> Option<()> {
    let address = CString::new(reading.card.address.as_deref()?).ok()?;
    let library = LIBRARY.as_ref()?;
    // SAFETY: these are the types in `nvml.h`, and each function writes only to what it is lent.
    unsafe {
        let find = library.get::<Find>("nvmlDeviceGetHandleByPciBusId_v2");
        let (find, mut handle) = (find.ok()?, std::ptr::null_mut());
        (find(address.as_ptr(), &mut handle) == SUCCESS).then_some(())?;
        let one_of = |name: &str, which| {
            let get = library.get::<GetOneOf>(name).ok()?;
            written(|value| get(handle, which, value))
        };
        let card = &mut reading.card;
        card.driver = (library.get::<Version>("nvmlSystemGetDriverVersion").ok()).and_then(|get| {
            let mut text = [0u8; 80];
            (get(text.as_mut_ptr().cast(), text.len() as c_uint) == SUCCESS).then_some(())?;
            Some(
                CStr::from_bytes_until_nul(&text)
                    .ok()?
                    .to_str()
                    .ok()?
                    .into(),
            )
        });
        let limit = library.get::<Get<c_uint>>("nvmlDeviceGetEnforcedPowerLimit");
        let milliwatts = limit.ok().and_then(|get| written(|it| get(handle, it)));
        card.power_limit_watts = milliwatts.map(|it| f64::from(it) / 1e3);
        card.max_clock_mhz = one_of("nvmlDeviceGetMaxClockInfo", SM_CLOCK);
        card.max_memory_clock_mhz = one_of("nvmlDeviceGetMaxClockInfo", MEMORY_CLOCK);
        reading.clock_mhz = one_of("nvmlDeviceGetClockInfo", SM_CLOCK);
        reading.celsius = one_of("nvmlDeviceGetTemperature", DIE_SENSOR);
        let energy = library.get::<Get<u64>>("nvmlDeviceGetTotalEnergyConsumption");
        let millijoules = energy.ok().and_then(|get| written(|it| get(handle, it)));
        reading.joules = millijoules.map(|it| it as f64 / 1e3);
    }
    Some(())
}

fn written<T: Default>(call: impl FnOnce(&mut T) -> c_uint) -> Option<T> {
    let mut value = T::default();
    (call(&mut value) == SUCCESS).then_some(value)
}
