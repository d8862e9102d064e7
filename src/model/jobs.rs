//! Work that is too slow for the UI thread. Whoever starts a job owns it, and polls it for results of its own type.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use crate::common::{Error, Result};

/// Asks, from any thread, for the app to be updated soon.
pub type WakeCallback = Arc<dyn Fn() + Send + Sync>;

/// Starts jobs, and tells the app when any of them has a result.
pub struct JobRunner {
    notifier: Sender<()>,
    notifications: Receiver<()>,
    wake: WakeCallback,
    running: Vec<Arc<JobStatus>>,
}

/// The owner's end of a job. Dropping it cancels the job.
#[must_use]
pub struct Job<T> {
    results: Receiver<Result<T>>,
    status: Arc<JobStatus>,
}

/// The worker's end of a job. The job is finished when this is dropped.
pub struct JobSender<T> {
    results: Sender<Result<T>>,
    status: Arc<JobStatus>,
    notifier: Sender<()>,
    wake: WakeCallback,
}

#[derive(Default)]
struct JobStatus {
    is_cancelled: AtomicBool,
    is_finished: AtomicBool,
    blocks_exit: bool,
}

impl JobRunner {
    pub fn new(wake: WakeCallback) -> Self {
        let (notifier, notifications) = mpsc::channel();
        Self { notifier, notifications, wake, running: Vec::new() }
    }

    /// Runs `work` on its own thread. It can send results early, and its return value is the last.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&JobSender<T>) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let (job, sender) = self.create();
        std::thread::spawn(move || sender.send_result(work(&sender)));
        job
    }

    /// Like [`Self::spawn`], for work that the app waits for before it exits, even if the job is dropped.
    pub fn spawn_uncancellable<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let (job, sender) = self.create_channel(JobStatus { blocks_exit: true, ..JobStatus::default() });
        self.running.push(job.status.clone());
        std::thread::spawn(move || sender.send_result(work()));
        job
    }

    /// Creates a job for a thread that is already running.
    pub fn create<T>(&mut self) -> (Job<T>, JobSender<T>) {
        let (job, sender) = self.subscribe();
        self.running.push(job.status.clone());
        (job, sender)
    }

    /// Creates a channel for events that can come at any time. It does not make the queue busy.
    pub fn subscribe<T>(&self) -> (Job<T>, JobSender<T>) {
        self.create_channel(JobStatus::default())
    }

    /// A finished job counts as running until [`Self::take_notifications`], so that no result stays unpolled.
    pub fn is_busy(&self) -> bool {
        self.running.iter().any(|status| status.blocks_exit || !status.is_cancelled.load(Ordering::Relaxed))
    }

    pub fn blocks_exit(&self) -> bool {
        self.running.iter().any(|status| status.blocks_exit)
    }

    /// Returns whether any job has sent a result or finished since the last call.
    pub fn take_notifications(&mut self) -> bool {
        self.running.retain(|status| !status.is_finished.load(Ordering::Acquire));
        self.notifications.try_iter().count() > 0
    }

    /// Blocks until [`Self::take_notifications`] would return true, or until `deadline`.
    pub fn wait(&self, deadline: Instant) {
        if self.notifications.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok() {
            _ = self.notifier.send(());
        }
    }

    fn create_channel<T>(&self, status: JobStatus) -> (Job<T>, JobSender<T>) {
        let (sender, results) = mpsc::channel();
        let status = Arc::new(status);
        let sender = JobSender {
            results: sender,
            status: status.clone(),
            notifier: self.notifier.clone(),
            wake: self.wake.clone(),
        };
        (Job { results, status }, sender)
    }
}

impl<T> Job<T> {
    /// Returns the next result that has arrived. A job that panics sends an error.
    pub fn poll(&self) -> Option<Result<T>> {
        self.results.try_recv().ok()
    }

    /// Polls a job that has only one result, and clears `slot` once that has arrived.
    pub fn take_result(slot: &mut Option<Self>) -> Option<Result<T>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }

    /// Removes the jobs whose one result has arrived, and returns those results.
    pub fn take_results(jobs: &mut Vec<Self>) -> Vec<Result<T>> {
        let mut results = Vec::new();
        jobs.retain(|job| job.poll().map(|result| results.push(result)).is_none());
        results
    }

    /// Polls a job that has several results, and clears `slot` if it has failed.
    pub fn take_next(slot: &mut Option<Self>) -> Result<Option<T>> {
        slot.as_ref().and_then(Self::poll).transpose().inspect_err(|_| *slot = None)
    }
}

impl<T> JobSender<T> {
    pub fn send(&self, value: T) {
        self.send_result(Ok(value));
    }

    pub fn send_result(&self, result: Result<T>) {
        if self.results.send(result).is_ok() {
            _ = self.notifier.send(());
            (self.wake)();
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation_flag().load(Ordering::Relaxed)
    }

    /// Returns [`Self::is_cancelled`] as a closure that does not borrow the sender.
    pub fn get_cancellation_check(&self) -> impl Fn() -> bool + use<T> {
        let status = self.status.clone();
        move || status.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn cancellation_flag(&self) -> &AtomicBool {
        &self.status.is_cancelled
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.status.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl<T> Drop for JobSender<T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.send_result(Err(Error::new("A background task failed with an internal error. Please report it.")));
        }
        self.status.is_finished.store(true, Ordering::Release);
        _ = self.notifier.send(());
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn create_queue() -> JobRunner {
        JobRunner::new(Arc::new(|| ()))
    }

    fn wait_until_idle(queue: &mut JobRunner) {
        while queue.is_busy() {
            queue.wait(Instant::now() + Duration::from_secs(1));
            queue.take_notifications();
        }
    }

    #[test]
    fn results_arrive_in_order() {
        let mut queue = create_queue();
        let job = queue.spawn(|sender| {
            sender.send(1);
            Ok(2)
        });
        wait_until_idle(&mut queue);
        assert_eq!(std::iter::from_fn(|| job.poll()).collect::<Vec<_>>(), [Ok(1), Ok(2)]);
    }

    #[test]
    fn a_job_that_panics_reports_an_error() {
        let mut queue = create_queue();
        let mut slot = Some(queue.spawn::<()>(|_| panic!("expected by the test")));
        wait_until_idle(&mut queue);
        assert!(Job::take_result(&mut slot).unwrap().is_err());
        assert!(slot.is_none());
    }

    #[test]
    fn dropping_a_job_cancels_it() {
        let mut queue = create_queue();
        let (job, sender) = queue.create::<()>();
        drop(job);
        assert!(sender.is_cancelled());
        assert!(!queue.is_busy());
    }
}
