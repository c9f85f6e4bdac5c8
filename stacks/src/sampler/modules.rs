//! The unwind tables of the program and its libraries.

use framehop::{ExplicitModuleSectionInfo, Module};
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// Version 1 of `.eh_frame_hdr`, with a signed 32-bit distance to `.eh_frame`. Each linker writes that.
const USUAL_HEADER: [u8; 2] = [1, 0x1b];

struct Search {
    address: u64,
    found: Option<Loaded>,
}

struct Loaded {
    base: u64,
    segments: Vec<Range<u64>>,
    header: Option<Range<u64>>,
}

/// The module that has `address`, with copies of its tables, since it may be unloaded.
pub(super) fn containing(address: u64, memory: &File) -> Option<Module<Vec<u8>>> {
    let mut search = Search { address, found: None };
    // SAFETY: the callback gets the pointer that it expects.
    unsafe { libc::dl_iterate_phdr(Some(examine), (&raw mut search).cast()) };
    let Loaded { base, segments, header } = search.found?;
    let read = |range: &Range<u64>| {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        memory.read_exact_at(&mut bytes, range.start).ok().map(|()| bytes)
    };
    let (header, header_bytes) = header.and_then(|header| read(&header).map(|bytes| (header, bytes)))?;
    let distance = i32::from_le_bytes(header_bytes.strip_prefix(&USUAL_HEADER)?.get(2..6)?.try_into().ok()?);
    let start = (header.start + 4).checked_add_signed(distance.into())?;
    let tables = start..segments.iter().find(|segment| segment.contains(&start))?.end;
    let relative = |range: &Range<u64>| Some(range.start - base..range.end - base);
    let sections = ExplicitModuleSectionInfo {
        eh_frame_svma: relative(&tables),
        eh_frame: read(&tables),
        eh_frame_hdr_svma: relative(&header),
        eh_frame_hdr: Some(header_bytes),
        ..Default::default()
    };
    Some(Module::new(String::new(), segments.first()?.start..segments.last()?.end, base, sections))
}

unsafe extern "C" fn examine(module: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
    // SAFETY: the loader passes a module with that many headers, and the pointer that it was given.
    let (base, headers, search) = unsafe {
        let module = &*module;
        (
            module.dlpi_addr,
            std::slice::from_raw_parts(module.dlpi_phdr, module.dlpi_phnum.into()),
            &mut *search.cast::<Search>(),
        )
    };
    let ranges = |kind| {
        let of_that_kind = headers.iter().filter(move |header| header.p_type == kind);
        of_that_kind.map(move |header| base + header.p_vaddr..base + header.p_vaddr + header.p_memsz)
    };
    if ranges(libc::PT_LOAD).any(|segment| segment.contains(&search.address)) {
        search.found = Some(Loaded {
            base,
            segments: ranges(libc::PT_LOAD).collect(),
            header: ranges(libc::PT_GNU_EH_FRAME).next(),
        });
    }
    search.found.is_some().into()
}
