//! What a watcher costs, and the limits that it meets.

use crate::fail;
use phaseloop::fs::{self, WatchOptions};
use phaseloop_tests::{Rig, apply, in_own_process, named_backends, open_descriptors, wait_until};
use std::io::ErrorKind;

fn watches() -> usize {
    let descriptors = std::fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
    descriptors
        .flat_map(|it| std::fs::read_to_string(it.path()))
        .map(|it| it.matches("inotify wd").count())
        .max()
        .unwrap()
}

#[apply(named_backends)]
fn a_tree_is_set_up_off_the_loop_and_each_watch_is_given_back(rig: &Rig) {
    in_own_process(&[], || {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("root");
        (0..2000).for_each(|number| std::fs::create_dir_all(root.join(format!("{}/{number}", number % 2))).unwrap());
        let (before, above) = (open_descriptors(), root.canonicalize().unwrap().ancestors().count() - 1);
        rig.builder()
            .file_threads(1)
            .build()
            .unwrap()
            .block_on(async {
                // The pool has its thread by then, so only the loop's own is refused.
                let setting_up = fs::watch(&root);
                fail(&[libc::SYS_inotify_add_watch, libc::SYS_inotify_rm_watch], libc::EPERM);
                let watcher = setting_up.await.unwrap();
                assert_eq!(watches(), 2003 + above);
                std::fs::rename(root.join("0"), dir.path().join("elsewhere")).unwrap();
                watcher.recv().await.unwrap();
                wait_until(|| watches() == 1002 + above);
            })
            .unwrap();
        wait_until(|| open_descriptors() == before);
    });
}

#[apply(named_backends)]
fn each_limit_is_named_and_polling_needs_neither(rig: &Rig) {
    in_own_process(&[], || {
        let dir = tempfile::tempdir().unwrap();
        for (call, errno, limit) in [
            (libc::SYS_inotify_add_watch, libc::ENOSPC, "max_user_watches"),
            (libc::SYS_inotify_init1, libc::EMFILE, "max_user_instances"),
        ] {
            fail(&[call], errno);
            rig.block_on(async {
                let error = fs::watch(dir.path()).await.unwrap_err();
                assert!(error.kind() == ErrorKind::QuotaExceeded && error.to_string().contains(limit), "{error}");
                WatchOptions::new().poll_every(phaseloop_tests::ms(10)).watch(dir.path()).await.unwrap().close();
            });
        }
    });
}
