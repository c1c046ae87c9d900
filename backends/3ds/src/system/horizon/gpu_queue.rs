//! A thread that feeds the GPU and flips the screens, so that the game never waits for a frame that it has sent.

use super::gsp::{Gsp, Interrupt, Job, Picture};
use super::kernel::Handle;
use super::thread::{self, Priority};
use alloc::boxed::Box;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};
use heapless::spsc::{Consumer, Producer, Queue};
use retrohal_hal::Result;
use spin::{Mutex, Once};

/// How many steps can wait at once.
pub const CAPACITY: usize = 63;
/// GSP's ring holds 15, but three is as many as consoles are known to take.
const MOST_IN_FLIGHT: u32 = 3;

/// Steps happen in order, each after the last has finished.
#[derive(Clone, Copy)]
pub enum Step {
    Job(Job),
    Show(Picture),
}

pub struct GpuQueue {
    gsp: &'static Gsp,
    producer: Mutex<Producer<'static, Step>>,
    consumer: Mutex<Consumer<'static, Step>>,
    /// Signalled whenever the thread has done something.
    progress: Handle,
    unfinished: AtomicU32,
    refreshes: AtomicU32,
    halted: AtomicBool,
}

static QUEUE: Once<GpuQueue> = Once::new();

impl GpuQueue {
    pub fn start(gsp: &'static Gsp) -> Result<&'static Self> {
        let (producer, consumer) = Box::leak(Box::new(Queue::<Step, { CAPACITY + 1 }>::new())).split();
        let progress = Handle::event()?;
        let queue = QUEUE.call_once(|| Self {
            gsp,
            producer: producer.into(),
            consumer: consumer.into(),
            progress,
            unfinished: 0.into(),
            refreshes: 0.into(),
            halted: false.into(),
        });
        thread::spawn(Priority::Gpu, || QUEUE.wait().serve())?;
        Ok(queue)
    }

    /// The queue, once it has been started.
    pub fn get() -> Option<&'static Self> {
        QUEUE.get()
    }

    /// Waits for everything earlier, then starts at most [`CAPACITY`] steps. They are dropped if the system has
    /// taken the GPU for good.
    pub fn submit(&self, steps: &[Step]) {
        self.finish();
        if !steps.is_empty() && self.gsp.has_right() {
            let mut producer = self.producer.lock();
            self.unfinished.store(steps.len() as u32, Release);
            assert!(steps.iter().all(|&step| producer.enqueue(step).is_ok()), "too many steps for the GPU");
            self.gsp.event.signal();
        }
    }

    pub fn finish(&self) {
        while self.unfinished.load(Acquire) != 0 {
            self.progress.wait();
        }
    }

    pub fn wait_for_refresh(&self) -> u32 {
        let before = self.refreshes.load(Relaxed);
        while self.refreshes.load(Relaxed) == before && self.gsp.has_right() {
            self.progress.wait();
        }
        self.refreshes.load(Relaxed)
    }

    /// Starts no more steps, ever.
    pub fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    fn serve(&self) -> ! {
        let (mut steps, mut in_flight) = (self.consumer.lock(), 0);
        loop {
            self.gsp.event.wait();
            while let Some(interrupt) = self.gsp.next_interrupt() {
                match interrupt {
                    Interrupt::JobDone if in_flight > 0 => {
                        in_flight -= 1;
                        self.unfinished.fetch_sub(1, Release);
                    }
                    Interrupt::Refresh => _ = self.refreshes.fetch_add(1, Relaxed),
                    _ => {}
                }
            }
            let mut must_run = false;
            while let Some(&step) = steps.peek().filter(|_| !self.halted.load(Relaxed)) {
                match step {
                    // Until the last picture is up, the buffer that this would fill is still on the screen.
                    Step::Job(Job::Transfer { screen, .. }) if self.gsp.is_pending(screen) => break,
                    Step::Job(job) if in_flight < MOST_IN_FLIGHT => {
                        must_run |= self.gsp.add_job(job);
                        in_flight += 1;
                    }
                    Step::Show(picture) if in_flight == 0 => {
                        self.gsp.show(picture);
                        self.unfinished.fetch_sub(1, Release);
                    }
                    _ => break,
                }
                steps.dequeue();
            }
            if must_run {
                self.gsp.run_jobs().expect("the GPU takes jobs while the game is in front");
            }
            self.progress.signal();
        }
    }
}
