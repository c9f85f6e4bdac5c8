//! Ending processes, and groups of them. A group is a job object, which is known by the id of its first process.

use crate::win32::{check, invalid, is_any, lacks, lock, own};
use phaseloop_scheduler::Signal;
use std::collections::BTreeMap;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::sync::Mutex;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_INVALID_PARAMETER, WAIT_OBJECT_0};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

/// Windows has only exit codes. A process that we end gets this one plus the place of the signal, from the range that is left to programs.
const FIRST_SIGNAL_CODE: u32 = 0xe516_0000;

/// Each job, with its first process, whose id is not used again while we hold that.
static GROUPS: Mutex<BTreeMap<u32, [OwnedHandle; 2]>> = Mutex::new(BTreeMap::new());

pub(crate) fn signal_of(code: u32) -> Option<Signal> {
    Signal::all().nth(code.checked_sub(FIRST_SIGNAL_CODE)? as usize)
}

fn code_for(signal: Signal) -> io::Result<u32> {
    match signal {
        Signal::Kill | Signal::Term | Signal::Int | Signal::Quit | Signal::Hup | Signal::Break => {
            Ok(FIRST_SIGNAL_CODE + signal as u32)
        }
        _ => lacks(&format!("sending {signal}")),
    }
}

/// Makes a group of a process that has not run yet. One that `dies_with_us` is ended even if this process crashes.
pub(crate) fn found(pid: u32, process: &impl AsHandle, dies_with_us: bool) -> io::Result<()> {
    let (process, mut limits) =
        (process.as_handle().try_clone_to_owned()?, JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default());
    // A member may start a process outside if it asks for that, as it may call `setsid` on Unix.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_BREAKAWAY_OK | if dies_with_us { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE } else { 0 };
    // SAFETY: the job has no attributes and no name, and the limits are of the class that is named.
    let job = unsafe {
        let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
        let (value, len) = (ptr::from_ref(&limits).cast(), size_of_val(&limits) as u32);
        check(SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, value, len))?;
        check(AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()))?;
        job
    };
    let mut groups = lock(&GROUPS);
    groups.retain(|_, [job, _]| has_members(job));
    groups.insert(pid, [job, process]);
    Ok(())
}

fn has_members(job: &OwnedHandle) -> bool {
    let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
    let (len, class) = (size_of_val(&counts) as u32, JobObjectBasicAccountingInformation);
    // SAFETY: the structure is of the class that is named.
    let is_known = unsafe {
        QueryInformationJobObject(job.as_raw_handle(), class, (&raw mut counts).cast(), len, ptr::null_mut())
    } != 0;
    !is_known || counts.ActiveProcesses > 0
}

pub(crate) fn group_exists(id: u32) -> bool {
    lock(&GROUPS).get(&id).is_some_and(|[job, _]| has_members(job))
}

pub(crate) fn kill_group(id: u32, signal: Signal) -> io::Result<bool> {
    let (code, groups) = (code_for(signal)?, lock(&GROUPS));
    let Some([job, _]) = groups.get(&id).filter(|[job, _]| has_members(job)) else { return Ok(false) };
    // SAFETY: the handle is open.
    check(unsafe { TerminateJobObject(job.as_raw_handle(), code) }).map(|()| true)
}

fn has_exited(process: &impl AsRawHandle) -> bool {
    // SAFETY: the handle is open, and this does not wait.
    unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0 }
}

fn open(pid: u32, access: u32) -> io::Result<OwnedHandle> {
    if pid == 0 {
        return Err(invalid("that is not a process id"));
    }
    // SAFETY: it takes only numbers.
    unsafe { own(OpenProcess(access | PROCESS_SYNCHRONIZE, 0, pid)) }.map_err(|error| {
        match is_any(&error, &[ERROR_INVALID_PARAMETER]) {
            true => io::Error::new(io::ErrorKind::NotFound, "there is no such process"),
            false => error,
        }
    })
}

pub(crate) fn kill(pid: u32, signal: Signal) -> io::Result<()> {
    let (code, process) = (code_for(signal)?, open(pid, PROCESS_TERMINATE)?);
    // SAFETY: the handle is open.
    match check(unsafe { TerminateProcess(process.as_raw_handle(), code) }) {
        // We were given the right, so it is on its way out already.
        Err(error) if is_any(&error, &[ERROR_ACCESS_DENIED]) => Ok(()),
        ended => ended,
    }
}

pub(crate) fn exists(pid: u32) -> io::Result<bool> {
    open(pid, 0).map(|process| !has_exited(&process)).or_else(|error| match error.kind() {
        io::ErrorKind::NotFound => Ok(false),
        io::ErrorKind::PermissionDenied => Ok(true),
        _ => Err(error),
    })
}
