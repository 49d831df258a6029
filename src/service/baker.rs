//! Taking jobs in, and running each on the back end.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::devices::Devices;
use super::error::{Busy, JobError};
use super::job_queue::JobQueue;
use super::ticket::{Resolve, Ticket};
use crate::environment::{HdrImage, Payload, Settings, bake_payload_watched};
use crate::gpu::GpuError;
use crate::terrain::{BakePool, Builder, Request, Submission, Submit, bake_into, pack_into};
use crate::{Backend, BackendChoice, Gpu, RowScheduler, RunError, Watcher};

/// While there are chunk jobs, a lighting job works and waits in turns this long, so neither starves.
/// It is a third of a frame at 60 Hz, so chunks get a turn in every frame.
const TURN: Duration = Duration::from_millis(5);

// The jobs that may wait. Enough for a level's probes or a planet's first view, yet a caller who
// submits faster than the jobs end hears of it before memory runs out.
const LIGHTING_CAPACITY: usize = 64;
const CHUNK_CAPACITY: usize = 256;

/// The kind of job that each worker thread takes; see [`JobKind`].
const WORKERS: [JobKind; 3] = [JobKind::Lighting, JobKind::Chunks, JobKind::Chunks];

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
/// # assert_eq!(payload.view().mips().len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Baker {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

struct Shared {
    devices: Devices,
    lighting: Jobs,
    chunks: Jobs,
}

/// The jobs of one kind. Each kind has its own CPU threads, so that a lighting job that yields holds
/// none that chunks need.
struct Jobs {
    queue: JobQueue,
    pool: BakePool,
}

impl Jobs {
    fn new(capacity: usize) -> Result<Self, RunError> {
        let one_thread_a_core = 0;
        Ok(Self { queue: JobQueue::new(capacity), pool: BakePool::new(one_thread_a_core)? })
    }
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
        let (ticket, state) = Ticket::new();
        let shared = self.shared.clone();
        let queue = &self.shared.jobs(kind).queue;
        queue.push(state.clone(), move || state.resolve(shared.run(kind, &*state, &mut work)))?;
        Ok(ticket)
    }

    fn start(devices: Devices) -> Result<Self, RunError> {
        let lighting = Jobs::new(LIGHTING_CAPACITY)?;
        let chunks = Jobs::new(CHUNK_CAPACITY)?;
        let shared = Arc::new(Shared { devices, lighting, chunks });
        // Made before its workers, so that if one cannot start, dropping it ends the others.
        let mut baker = Self { shared, workers: Vec::new() };
        for kind in WORKERS {
            let shared = baker.shared.clone();
            let worker = std::thread::Builder::new()
                .name(format!("ovenbird-{kind:?}"))
                .spawn(move || shared.jobs(kind).queue.work());
            baker.workers.push(worker.map_err(|error| RunError::NoThread(error.to_string()))?);
        }
        Ok(baker)
    }
}

impl Shared {
    fn jobs(&self, kind: JobKind) -> &Jobs {
        if kind == JobKind::Lighting { &self.lighting } else { &self.chunks }
    }

    /// From `started` on, every other turn belongs to the chunks, if there are any.
    fn yield_to_chunks(&self, started: Instant) {
        let into_round = started.elapsed().as_nanos() % (2 * TURN).as_nanos();
        let rest_of_turn = TURN.saturating_sub(Duration::from_nanos(into_round as u64));
        self.chunks.queue.wait_until_idle(rest_of_turn);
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
                self.yield_to_chunks(started);
            }
            if ticket.is_resolved() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        // A user's own code may be what lost the device, and a second reset can take the desktop's too.
        let mut may_retry = kind != JobKind::WgslChunks;
        loop {
            let gpu = match self.devices.backend(kind == JobKind::WgslChunks)? {
                Backend::Cpu => return work(&self.jobs(kind).pool, &watcher),
                Backend::Gpu(gpu) => gpu,
            };
            let outcome = work(&gpu, &watcher);
            let is_lost = matches!(outcome, Err(JobError::Run(RunError::Gpu(GpuError::Lost(_)))));
            let can_reopen = is_lost && self.devices.forget(&gpu);
            if !(can_reopen && may_retry) {
                return outcome;
            }
            may_retry = false;
        }
    }
}

impl Drop for Baker {
    fn drop(&mut self) {
        self.shared.lighting.queue.close();
        self.shared.chunks.queue.close();
        // A job may hold the last reference to its baker, and cannot wait for itself.
        let this_thread = std::thread::current().id();
        for worker in self.workers.drain(..).filter(|worker| worker.thread().id() != this_thread) {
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
