//! Runs a review on other threads, and reports its results as they arrive.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Job, Services};
use crate::analysis::{MoveAnalysis, review_game};
use crate::common::{Error, ModStack};
use crate::engine::ReplayTimeline;
use crate::script::{LuaRules, discard_prints};

/// Each result causes a frame, so results are batched.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(80);

pub enum ReviewProgress {
    /// The analyses since the last result, and the total number of inputs that are done.
    Partial {
        analyses: Vec<MoveAnalysis>,
        input_count: usize,
    },
    Finished,
}

pub fn start_review(stack: ModStack, timeline: Arc<ReplayTimeline>, services: &mut Services) -> Job<ReviewProgress> {
    services.jobs.spawn(move |sender| {
        let progress = Mutex::new((Vec::new(), 0, Instant::now()));
        let on_input = |analysis: Option<&MoveAnalysis>| {
            let (unsent, input_count, sent_at) = &mut *progress.lock().expect("no holder panics");
            unsent.extend(analysis.cloned());
            *input_count += 1;
            if sent_at.elapsed() >= PROGRESS_INTERVAL || *input_count == timeline.inputs.len() {
                sender.send(ReviewProgress::Partial { analyses: std::mem::take(unsent), input_count: *input_count });
                *sent_at = Instant::now();
            }
            !sender.is_cancelled()
        };
        // The review has its own pool, because the thumbnails of the picker would otherwise wait for it.
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(Error::new);
        // One input takes thousands of turns, so `on_input` alone would stop a slow mod too late.
        let load = || {
            LuaRules::load(stack.clone(), discard_prints())
                .inspect(|rules| rules.set_cancellation_check(sender.get_cancellation_check()))
        };
        pool?.install(|| review_game(&timeline, load, on_input))?;
        Ok(ReviewProgress::Finished)
    })
}
