//! The long-lived baking service.

mod devices;
mod error;
mod lane;
mod ticket;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use devices::Devices;
pub use error::{Busy, JobError};
use lane::Lane;
use ticket::Resolve;
pub use ticket::Ticket;

use crate::environment::{HdrImage, Payload, Settings, bake_payload_watched};
use crate::gpu::GpuError;
use crate::terrain::{BakePool, Builder, Request, Submission, Submit, bake_into, pack_into};
use crate::{Backend, BackendChoice, Gpu, RowScheduler, RunError, Watcher};

/// While there are chunk jobs, a lighting job works and waits in turns this long, so neither starves.
const TURN: Duration = Duration::from_millis(5);

/// Which of the service's two queues a job joins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobKind {
    /// Long work. One runs at a time, and yields to chunk work between slices. Up to 64 may wait.
    Lighting,
    /// Short work. Two run at a time, so that one's readback overlaps the other's dispatch. Up to 256 may wait.
    Chunks,
    /// Chunk work that runs a user's WGSL. Where `Auto` took the CPU, it takes a software adapter.
    WgslChunks,
}

impl JobKind {
    /// The kind of a job that runs this builder.
    pub fn of(builder: &Builder) -> Self {
        if builder.needs_gpu() { Self::WgslChunks } else { Self::Chunks }
    }
}

/// Bakes in the background. Any thread submits a job and gets a [`Ticket`] at once; submitting never
/// waits for the device. Dropping the baker resolves every ticket, and waits only for the slices in
/// progress.
///
/// ```
/// use ovenbird::environment::{Settings, sky};
///
/// let baker = ovenbird::Baker::new(ovenbird::BackendChoice::Auto)?;
/// let ticket = baker.bake_environment(sky(256)?, Settings { size: 64, ..Settings::default() })?;
/// let payload = ticket.wait()?; // or `.await`, or `try_take()` once a frame
/// # assert_eq!(payload.view().mips().len(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Baker {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

struct Shared {
    devices: Devices,
    lighting: Side,
    chunks: Side,
}

/// Each side has its own CPU threads, so that a lighting job that yields holds none that chunks need.
struct Side {
    lane: Lane,
    pool: BakePool,
}

impl Baker {
    /// Starts the service. Its device opens with the first job, and again if it is lost. It is a
    /// Vulkan, Metal or DirectX 12 one, never OpenGL.
    pub fn new(choice: BackendChoice) -> Result<Self, RunError> {
        Self::start(Devices::chosen(choice))
    }

    /// Starts the service on a back end that is already open.
    pub fn with_backend(backend: Backend) -> Result<Self, RunError> {
        Self::start(Devices::given(backend))
    }

    /// Starts the service on the caller's own device; see [`Gpu::from_device`].
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self, RunError> {
        Self::with_backend(Backend::Gpu(Gpu::from_device(device, queue)))
    }

    /// The back end in use. This waits for it to open.
    pub fn backend(&self) -> Result<Backend, RunError> {
        self.shared.devices.backend(false)
    }

    /// Queues a lighting bake.
    pub fn bake_environment(
        &self,
        source: impl Into<Arc<HdrImage>>,
        settings: Settings,
    ) -> Result<Ticket<Payload>, Busy> {
        let source = source.into();
        self.submit(JobKind::Lighting, move |scheduler, watcher| {
            Ok(bake_payload_watched(&source, &settings, scheduler, watcher)?)
        })
    }

    /// Queues a batch of chunks. Each surface goes from its readback straight into `sink`, and the
    /// ticket gives how many that took. While the sink is full, the job waits and holds its worker.
    pub fn bake_chunks(
        &self,
        builder: &Builder,
        requests: Vec<Request>,
        tile_res: u32,
        sink: impl Submit + 'static,
    ) -> Result<Ticket<usize>, Busy> {
        let builder = builder.clone();
        self.submit(JobKind::of(&builder), move |scheduler, watcher| {
            Ok(bake_into(&builder, &requests, tile_res, &sink, scheduler, watcher)?)
        })
    }

    /// Queues normals for surfaces that came without, and delivers them as [`bake_chunks`](Self::bake_chunks) does.
    pub fn pack_normals(
        &self,
        submissions: Vec<Submission>,
        height_scale: f32,
        sink: impl Submit + 'static,
    ) -> Result<Ticket<usize>, Busy> {
        self.submit(JobKind::Chunks, move |scheduler, watcher| {
            Ok(pack_into(&submissions, height_scale, &sink, scheduler, watcher)?)
        })
    }

    /// Queues any work on the service's back end, such as a bake with decoding before it. It should
    /// pass the watcher on, and is run once more if the device is lost, unless it is a user's WGSL.
    pub fn submit<T: Send + 'static>(
        &self,
        kind: JobKind,
        mut work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, JobError> + Send + 'static,
    ) -> Result<Ticket<T>, Busy> {
        let ((ticket, state), shared) = (Ticket::new(), self.shared.clone());
        self.shared
            .side(kind)
            .lane
            .push(state.clone(), move || state.resolve(shared.run(kind, &*state, &mut work)))?;
        Ok(ticket)
    }

    fn start(devices: Devices) -> Result<Self, RunError> {
        let side = |capacity| {
            Ok::<_, RunError>(Side { lane: Lane::new(capacity), pool: BakePool::new(0)? })
        };
        let mut baker = Self {
            shared: Arc::new(Shared { devices, lighting: side(64)?, chunks: side(256)? }),
            workers: Vec::new(),
        };
        for kind in [JobKind::Lighting, JobKind::Chunks, JobKind::Chunks] {
            let shared = baker.shared.clone();
            let worker = std::thread::Builder::new()
                .name(format!("ovenbird-{kind:?}"))
                .spawn(move || shared.side(kind).lane.work());
            baker.workers.push(worker.map_err(|error| RunError::NoThread(error.to_string()))?);
        }
        Ok(baker)
    }
}

impl Shared {
    fn side(&self, kind: JobKind) -> &Side {
        if kind == JobKind::Lighting { &self.lighting } else { &self.chunks }
    }

    fn run<T>(
        &self,
        kind: JobKind,
        ticket: &dyn Resolve,
        mut work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, JobError>,
    ) -> Result<T, JobError> {
        let started = Instant::now();
        let watcher = |done: f32| {
            ticket.advance(done);
            if kind == JobKind::Lighting {
                let into_round = Duration::from_nanos(
                    (started.elapsed().as_nanos() % (2 * TURN).as_nanos()) as u64,
                );
                self.chunks.lane.wait_until_idle(TURN.saturating_sub(into_round));
            }
            if ticket.is_resolved() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        // A user's own code may be what lost the device, and a second reset can take the desktop's too.
        let mut may_retry = kind != JobKind::WgslChunks;
        loop {
            let gpu = match self.devices.backend(kind == JobKind::WgslChunks)? {
                Backend::Cpu => return work(&self.side(kind).pool, &watcher),
                Backend::Gpu(gpu) => gpu,
            };
            let outcome = work(&gpu, &watcher);
            let is_lost = matches!(outcome, Err(JobError::Run(RunError::Gpu(GpuError::Lost(_)))));
            if !(is_lost && self.devices.forget(&gpu) && std::mem::take(&mut may_retry)) {
                return outcome;
            }
        }
    }
}

impl Drop for Baker {
    fn drop(&mut self) {
        self.shared.lighting.lane.close();
        self.shared.chunks.lane.close();
        // A job may hold the last reference to its baker, and cannot wait for itself.
        for worker in self
            .workers
            .drain(..)
            .filter(|worker| worker.thread().id() != std::thread::current().id())
        {
            // A worker catches its jobs' panics.
            drop(worker.join());
        }
    }
}

impl std::fmt::Debug for Baker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Baker").finish_non_exhaustive()
    }
}
