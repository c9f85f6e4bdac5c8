//! Ending a wait on time. The port's own limit ends only on a tick of the system's clock, which comes every 15.6 ms.

use crate::port::{Bell, Port};
use crate::signalled::Signalled;
use crate::win32::{check, own};
use phaseloop_scheduler::Readiness;
use std::os::windows::io::AsRawHandle;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, ptr};
use windows_sys::Win32::System::Threading::{
    CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, CancelWaitableTimer, CreateWaitableTimerExW, SetWaitableTimer,
    TIMER_ALL_ACCESS,
};

/// A loop works its wait out anew in each turn, so two deadlines that are this close are the same.
const SLACK: Duration = Duration::from_micros(100);

pub(crate) struct Alarm {
    timer: Signalled,
    rings_at: Option<Instant>,
}

impl Alarm {
    pub(crate) fn new(port: Arc<Port>) -> io::Result<Self> {
        // SAFETY: it takes no attributes and no name.
        let create = |flags| unsafe { own(CreateWaitableTimerExW(ptr::null(), ptr::null(), flags, TIMER_ALL_ACCESS)) };
        // The flag is from Windows 10, version 1803.
        let timer = create(CREATE_WAITABLE_TIMER_HIGH_RESOLUTION).or_else(|_| create(0))?;
        Ok(Self { timer: Signalled::each_time(timer, Bell { port, slot: 0 }, Readiness::default())?, rings_at: None })
    }

    /// Wakes the port after this time, or not at all.
    pub(crate) fn set(&mut self, after: Option<Duration>) -> io::Result<()> {
        let (now, timer) = (Instant::now(), self.timer.as_raw_handle());
        let Some((after, due)) = after.and_then(|after| Some((after, now.checked_add(after)?))) else {
            // SAFETY: it is our timer.
            return self.rings_at.take().map_or(Ok(()), |_| check(unsafe { CancelWaitableTimer(timer) }));
        };
        if self.rings_at.is_some_and(|set| set > now + SLACK && set.max(due) - set.min(due) < SLACK) {
            return Ok(());
        }
        // A negative time is from now, in units of 100 ns.
        let time = -i64::try_from(after.as_nanos().div_ceil(100)).unwrap_or(i64::MAX);
        // SAFETY: it only reads the time, and has no routine to call.
        check(unsafe { SetWaitableTimer(timer, &time, 0, None, ptr::null(), 0) })?;
        self.rings_at = Some(due);
        Ok(())
    }
}
