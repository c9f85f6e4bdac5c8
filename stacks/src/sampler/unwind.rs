//! From a copy of a stack to its return addresses.

use super::{Snapshot, modules};
use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64 as Registers, UnwinderX86_64};
use framehop::{FrameAddress, Unwinder as _};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

const MOST_FRAMES: usize = 512;

/// How far above the stack pointer a lost frame pointer is looked for, and how long a function is taken to be at most.
const LARGEST_FRAME: u64 = 64 * 1024;
const LONGEST_FUNCTION: u64 = 16 * 1024;

/// What a frame pointer that is not known is set to.
const LOST: u64 = 0;

#[derive(Default)]
pub(super) struct Unwinder {
    tables: UnwinderX86_64<Vec<u8>>,
    cache: CacheX86_64,
    modules: Vec<Range<u64>>,
}

impl Unwinder {
    pub(super) fn unwind(&mut self, snapshot: &Snapshot, memory: &File) -> Vec<usize> {
        let (instruction, frame_pointer) =
            (snapshot.instruction as u64, snapshot.frame_pointer.map_or(LOST, |it| it as u64));
        let mut registers = Registers::new(instruction, snapshot.stack_pointer as u64, frame_pointer);
        // A return address points just past its instruction, so the first address is made to.
        let (mut frame, mut addresses) =
            (FrameAddress::from_instruction_pointer(instruction), vec![snapshot.instruction + 1]);
        while addresses.len() < MOST_FRAMES && self.load_module(frame.address_for_lookup(), memory) {
            let (before, caller) = (registers, self.step(frame, &mut registers, snapshot));
            let caller = caller.or_else(|| {
                registers = before;
                registers.set_bp(
                    (before.bp() == LOST).then(|| self.find_frame_pointer(frame, before.sp(), snapshot, memory))??,
                );
                self.step(frame, &mut registers, snapshot)
            });
            let Some(caller) = caller else { break };
            addresses.push(caller.address() as usize);
            frame = caller;
        }
        addresses
    }

    fn step(&mut self, frame: FrameAddress, registers: &mut Registers, snapshot: &Snapshot) -> Option<FrameAddress> {
        let mut read = |address| word_at(snapshot, address).ok_or(());
        FrameAddress::from_return_address(self.tables.unwind_frame(frame, registers, &mut self.cache, &mut read).ok()??)
    }

    fn load_module(&mut self, address: u64, memory: &File) -> bool {
        if !self.modules.iter().any(|module| module.contains(&address)) {
            let Some(module) = modules::containing(address, memory) else { return false };
            self.modules.push(module.avma_range());
            self.tables.add_module(module);
        }
        true
    }

    /// A function with a frame pointer, as in std, has its return address right above where that points. Earlier calls leave
    /// return addresses behind too, so this takes the first whose call leads to this function. Failing that, it takes the
    /// first whose call cannot be followed.
    fn find_frame_pointer(
        &mut self,
        frame: FrameAddress,
        stack_pointer: u64,
        snapshot: &Snapshot,
        memory: &File,
    ) -> Option<u64> {
        let own_code = frame.address().saturating_sub(LONGEST_FUNCTION)..=frame.address();
        let places = (stack_pointer..stack_pointer + LARGEST_FRAME).step_by(8).filter(|place| place % 16 == 0);
        let mut unproven = None;
        for place in places {
            let Some(address) = word_at(snapshot, place + 8) else { break };
            if !self.modules.iter().any(|module| module.contains(&address)) {
                continue;
            }
            match callee_before(address, memory) {
                Some(Callee::At(start)) if own_code.contains(&start) => return Some(place),
                Some(Callee::Unknown) => unproven = unproven.or(Some(place)),
                _ => {}
            }
        }
        unproven
    }
}

fn word_at(snapshot: &Snapshot, address: u64) -> Option<u64> {
    let bytes = snapshot.stack.get((address as usize).checked_sub(snapshot.stack_pointer)?..)?;
    bytes.first_chunk().copied().map(u64::from_le_bytes)
}

enum Callee {
    At(u64),
    /// The call goes through a register.
    Unknown,
}

/// What the instruction before `address` calls, if it is a call.
fn callee_before(address: u64, memory: &File) -> Option<Callee> {
    fn read<const N: usize>(memory: &File, address: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        memory.read_exact_at(&mut bytes, address).ok().map(|()| bytes)
    }
    let [first, second, distance @ ..] = read::<6>(memory, address - 6)?;
    let target = address.wrapping_add_signed(i32::from_le_bytes(distance).into());
    match (first, second, distance) {
        (0xff, 0x15, _) => Some(Callee::At(u64::from_le_bytes(read(memory, target)?))),
        (_, 0xe8, _) => Some(Callee::At(target)),
        (0xff, 0x90..=0x97, _) | (_, _, [_, _, 0xff, 0x10..=0x17 | 0xd0..=0xd7] | [_, 0xff, 0x50..=0x57, _]) => {
            Some(Callee::Unknown)
        }
        _ => None,
    }
}
