//! Checks a GPU: runs every kernel on it, compares the results with the CPU's, and times them.
//!
//! ```no_run
//! let report = ovenbird::selftest::run(ovenbird::Gpu::new)?;
//! assert!(report.passes(), "{report:#?}");
//! # Ok::<(), ovenbird::selftest::SelfTestError>(())
//! ```

mod compare;
mod lighting;
mod rebake;
mod report;
mod terrain;
mod timing;

use std::time::Instant;

pub use report::{Check, Clock, Report, SelfTestError, Timing};

use crate::environment::sky;
use crate::gpu::{Gpu, GpuError};

/// The width of the panorama that the lighting starts from, which is that of a common "1k" file.
const PANORAMA_WIDTH: u32 = 1024;

/// Tests the device that `open` gives. A wrong result is in the report; an error means that the
/// device could not be opened, or refused the work.
pub fn run(open: impl FnOnce() -> Result<Gpu, GpuError>) -> Result<Report, SelfTestError> {
    let started = Instant::now();
    let gpu = open()?;
    let mut report = Report::new(&gpu);
    report.add_time("opening the device", Clock::Wall, started.elapsed());

    let panorama = sky(PANORAMA_WIDTH)?;
    lighting::test(&gpu, &panorama, &mut report)?;
    rebake::test(&gpu, &panorama, &mut report)?;
    terrain::test(&gpu, &mut report)?;
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::faulty_gpu;

    #[test]
    fn a_driver_that_drops_work_fails_every_check() {
        let Some(gpu) = faulty_gpu() else { return };
        let report = run(|| Ok(gpu)).unwrap();
        let passed: Vec<_> = report.checks.iter().filter(|check| check.passes()).collect();
        assert!(!report.passes() && passed.is_empty(), "{passed:#?}");
    }
}
