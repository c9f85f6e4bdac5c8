//! What a watcher reports after each call on a path.

use crate::files::{PathCall, Step, on_path};
use phaseloop::fs::{self, Change};
use std::collections::BTreeSet;
use std::path::Path;

pub(crate) async fn run(root: &Path, steps: &[Step]) -> Vec<String> {
    fs::create_dir_all(root.join("d")).await.unwrap();
    fs::write(root.join("a"), "at first").await.unwrap();
    let (watcher, marker, mut seen) = (fs::watch(root).await.unwrap(), root.join("marker"), Vec::new());
    for step in steps {
        match *step {
            // Linux reports a change under the one name that was used for it, and the simulator under all.
            Step::OnPath(PathCall::HardLink | PathCall::CreateTempDir, ..) | Step::Open(..) | Step::OnFile(..) => {}
            // A thread of the pool could be put aside between the two notices of a rename.
            Step::OnPath(PathCall::Rename, from, to, _) => drop(fs::blocking::rename(root.join(from), root.join(to))),
            Step::OnPath(call, first, second, len) => {
                drop(on_path(call, root.join(first), root.join(second), len).await)
            }
        }
        fs::blocking::write(&marker, "").unwrap();
        fs::blocking::remove_file(&marker).unwrap();
        // How often a change is reported depends on when the watcher looks.
        let mut changes = BTreeSet::new();
        while !changes.contains(&Change::Removed(marker.clone())) {
            changes.insert(watcher.recv().await.unwrap());
        }
        seen.push(format!("{changes:?}"));
    }
    seen.push(format!("{}", watcher.is_polling()));
    seen
}
