//! A thousand lighting and chunk jobs from eight threads, a third of them cancelled.

use std::sync::Arc;

use ovenbird::environment::{HdrImage, Settings};
use ovenbird::terrain::{ChunkId, NoiseProvider, Request, SubmitQueue};
use ovenbird::{Baker, RunError, Ticket};

/// Panics unless each ends well or was cancelled.
pub fn run(baker: &Baker, source: &Arc<HdrImage>, lighting: Settings, tile_res: u32) {
    let (queue, noise) = (SubmitQueue::new(), NoiseProvider::default().into());
    let inbox = queue.open(tile_res, 100).unwrap();
    let requests: Vec<_> =
        ChunkId::all_at(0).filter_map(|id| Request::new(inbox.tag(), id)).collect();
    let job = |index: u32| {
        let cancel = index.is_multiple_of(3);
        match index % 5 {
            0 => end(baker.bake_environment(source.clone(), lighting).unwrap(), cancel),
            _ => end(
                baker.bake_chunks(&noise, requests.clone(), tile_res, queue.clone()).unwrap(),
                cancel,
            ),
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| (0..125).for_each(job)))));
    assert_eq!(inbox.queued(), 20);
}

fn end<T>(ticket: Ticket<T>, cancel: bool) {
    if cancel {
        ticket.cancel();
    }
    assert!(ticket.wait().err().is_none_or(|error| cancel && error == RunError::Cancelled.into()));
}
