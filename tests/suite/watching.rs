//! Watching files.

use futures::{FutureExt, StreamExt};
use phaseloop::diagnostics::{self, HolderKind};
use phaseloop::fs::{self, Change, WatchOptions, Watcher, blocking};
use phaseloop::{immediate, next_tick, sleep, spawn, timeout};
use phaseloop_tests::{Rig, Variant, apply, every_backend, ms, real_backends, say_skipped};
use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Whether a test that expects just what inotify reports has to be skipped.
fn reports_otherwise(rig: &Rig) -> bool {
    let is_other = !cfg!(target_os = "linux") && rig.variant != Variant::Sim;
    is_other && (say_skipped("this system reports the same changes in other words"), true).1
}

/// A watched folder, beside one that is not watched.
struct Site {
    root: PathBuf,
    outside: PathBuf,
    _dir: tempfile::TempDir,
}

impl Site {
    /// Names that end in a slash are folders.
    fn with(names: &[&str]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let site = Self { root: dir.path().join("root"), outside: dir.path().join("outside"), _dir: dir };
        [&site.root, &site.outside].into_iter().for_each(|dir| blocking::create_dir(dir).unwrap());
        names.iter().for_each(|name| site.make(name));
        site
    }

    fn at(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn make(&self, name: &str) {
        let path = self.at(name);
        if name.ends_with('/') { blocking::create_dir_all(path) } else { blocking::write(path, "") }.unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        blocking::rename(self.at(from), self.at(to)).unwrap();
    }

    fn show(&self, change: &Change) -> String {
        let short = |path: &Path| {
            path.strip_prefix(&self.root).unwrap().display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
        };
        match change {
            Change::Created(path) => format!("+{}", short(path)),
            Change::Modified(path) => format!("~{}", short(path)),
            Change::Removed(path) => format!("-{}", short(path)),
            Change::Renamed { from, to } => format!("{}>{}", short(from), short(to)),
            other => format!("?{}", short(other.path())),
        }
    }

    /// All that has been reported by now. A marker comes behind it.
    async fn changes(&self, watcher: &Watcher) -> Vec<String> {
        let mut seen = Vec::new();
        self.make("~marker");
        while seen.last().is_none_or(|last| last != "-~marker") {
            seen.push(self.show(&watcher.recv().await.unwrap()));
            // A rescan may stand for the marker.
            if ["+~marker", "?"].contains(&&**seen.last().unwrap()) {
                _ = blocking::remove_file(self.at("~marker"));
            }
        }
        seen.retain(|change| !change.ends_with("~marker"));
        seen.dedup();
        seen
    }
}

#[apply(every_backend)]
fn each_kind_of_change_is_reported_with_its_path(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["sub/deep/", "sub/deep/old"]);
        let watcher = fs::watch(&site.root).await.unwrap();
        assert_eq!(watcher.path(), site.root);
        fs::write(site.at("sub/n é w"), "x").await.unwrap();
        assert_eq!(site.changes(&watcher).await, ["+sub/n é w", "~sub/n é w"]);
        fs::set_permissions(site.at("sub/deep/old"), 0o600).await.unwrap();
        site.rename("sub/deep/old", "top");
        fs::remove_file(site.at("top")).await.unwrap();
        fs::remove_dir(site.at("sub/deep")).await.unwrap();
        assert_eq!(site.changes(&watcher).await, ["~sub/deep/old", "sub/deep/old>top", "-top", "-sub/deep"]);
    });
}

#[apply(every_backend)]
fn nothing_is_missed_in_a_folder_that_fills_before_it_is_watched(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&[]);
        let watcher = fs::watch(&site.root).await.unwrap();
        ["a/b/c/", "a/b/c/file", "a/file"].into_iter().for_each(|name| site.make(name));
        assert_eq!(site.changes(&watcher).await, ["+a", "+a/b", "+a/file", "+a/b/c", "+a/b/c/file"]);
        site.make("a/b/c/later");
        assert_eq!(site.changes(&watcher).await, ["+a/b/c/later"]);
    });
}

#[apply(every_backend)]
fn a_folder_is_followed_when_it_is_renamed_or_moved_in_and_left_when_it_is_moved_out(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["a/b/", "../outside/guest/inner/"]);
        let watcher = fs::watch(&site.root).await.unwrap();
        site.rename("a", "z");
        site.make("z/b/file");
        assert_eq!(site.changes(&watcher).await, ["a>z", "+z/b/file"]);
        site.rename("../outside/guest", "guest");
        site.rename("z", "../outside/z");
        assert_eq!(site.changes(&watcher).await, ["+guest", "+guest/inner", "-z"]);
        blocking::write(site.outside.join("z/b/unseen"), "").unwrap();
        site.make("guest/inner/seen");
        assert_eq!(site.changes(&watcher).await, ["+guest/inner/seen"]);
    });
}

/// The loop hears of these changes only when all are done, so each path that it has is out of date.
#[apply(every_backend)]
fn every_folder_is_watched_under_its_own_name_after_any_burst_of_renames(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    for seed in 0..40 {
        rig.block_on(async {
            let (site, mut random) = (Site::with(&["a/a/", "b/"]), fastrand::Rng::with_seed(seed));
            let watcher = fs::watch(&site.root).await.unwrap();
            for step in 0..60 {
                let mut path = || {
                    site.root.join(PathBuf::from_iter((0..random.usize(1..4)).map(|_| ["a", "b"][random.usize(..2)])))
                };
                let (first, second) = (path(), path());
                _ = match random.u8(..8) {
                    0..3 => blocking::create_dir_all(first),
                    3..7 => blocking::rename(first, second),
                    _ => blocking::remove_dir_all(first),
                };
                if step % (1 + seed) == 0 {
                    immediate().await;
                }
            }
            site.changes(&watcher).await;
            let (mut folders, mut expected) = (vec![site.root.clone()], BTreeSet::new());
            while let Some(folder) = folders.pop() {
                folders.extend(blocking::read_dir(&folder).unwrap().iter().map(fs::DirEntry::path));
                blocking::write(folder.join("probe"), "").unwrap();
                expected.insert(site.show(&Change::Created(folder.join("probe"))));
            }
            assert_eq!(BTreeSet::from_iter(site.changes(&watcher).await), expected, "seed {seed}");
        });
    }
}

#[apply(every_backend)]
fn a_file_is_still_watched_after_each_way_of_saving_it(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["file"]);
        blocking::symlink(site.at("file"), site.outside.join("link")).unwrap();
        let (watcher, by_link) =
            (fs::watch(site.at("file")).await.unwrap(), fs::watch(site.outside.join("link")).await.unwrap());
        let next = async || site.show(&watcher.recv().await.unwrap());
        for _ in 0..2 {
            ["other", "file.tmp"].into_iter().for_each(|name| site.make(name));
            site.rename("file.tmp", "file");
            assert_eq!(next().await, "file.tmp>file");
            site.rename("file", "file~");
            site.make("file");
            assert_eq!([next().await, next().await], ["file>file~", "+file"]);
            fs::append(site.at("file"), "x").await.unwrap();
            assert_eq!(next().await, "~file");
        }
        assert_eq!(by_link.recv().await.unwrap().path(), site.outside.join("link"));
    });
}

#[apply(every_backend)]
fn a_watched_folder_that_is_removed_is_watched_again_when_it_returns(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["file"]);
        let watcher = fs::watch(&site.root).await.unwrap();
        let next = async || site.show(&watcher.recv().await.unwrap());
        fs::remove_dir_all(&site.root).await.unwrap();
        assert_eq!([next().await, next().await], ["-file", "-"]);
        ["sub/", "sub/file"].into_iter().for_each(|name| site.make(name));
        assert_eq!([next().await, next().await, next().await], ["+", "+sub", "+sub/file"]);
        site.make("sub/later");
        assert_eq!(site.changes(&watcher).await, ["+sub/later"]);
    });
}

#[apply(every_backend)]
fn options_leave_out_inner_folders_and_names_and_links_are_not_followed(rig: &Rig) {
    for polls in [false, true] {
        rig.block_on(async {
            let (site, mut options) = (Site::with(&["sub/.git/"]), WatchOptions::new());
            // Making a link needs a privilege on Windows.
            let outside = if cfg!(unix) { "link/file" } else { "../outside/file" };
            _ = cfg!(unix).then(|| blocking::symlink(&site.outside, site.at("link")).unwrap());
            _ = polls.then(|| options.poll_every(ms(5)));
            let ignoring = options.clone().ignore(".git").watch(&site.root).await.unwrap();
            let shallow = options.recursive(false).watch_blocking(&site.root).unwrap();
            assert!([ignoring.is_polling(), shallow.is_polling()] == [polls; 2] || !cfg!(target_os = "linux"));
            ["sub/.git/index", ".git/", outside, "sub/file"].into_iter().for_each(|name| site.make(name));
            assert_eq!(site.changes(&ignoring).await, ["+sub/file"]);
            assert_eq!(site.changes(&shallow).await, ["+.git"]);
        });
    }
}

#[apply(every_backend)]
fn polling_sees_each_difference(rig: &Rig) {
    rig.block_on(async {
        let site = Site::with(&["changed", "dir/", "dir/gone", "kind", "moved", "same"]);
        let watcher = WatchOptions::new().poll_every(ms(5)).watch(&site.root).await.unwrap();
        blocking::append(site.at("changed"), "x").and_then(|()| blocking::remove_dir_all(site.at("dir"))).unwrap();
        blocking::remove_file(site.at("kind")).unwrap();
        site.make("kind/");
        site.rename("moved", "there");
        assert_eq!(
            site.changes(&watcher).await,
            ["-moved", "-kind", "-dir/gone", "-dir", "~changed", "+kind", "+there"]
        );
    });
}

#[apply(every_backend)]
fn an_overflow_says_look_again_and_folders_made_meanwhile_are_watched(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["a", "b"]);
        let watcher = fs::watch(&site.root).await.unwrap();
        let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
            .map_or(0, |it| it.trim().parse().unwrap());
        if watcher.is_polling() || limit > 100_000 {
            return say_skipped("this system has no queue that a test can fill");
        }
        let files = ["a", "b"].map(|name| blocking::File::open(site.at(name)).unwrap());
        files.iter().cycle().take(limit.max(16_384) + 2).for_each(|file| file.set_permissions(0o600).unwrap());
        site.make("unheard/");
        while watcher.recv().await.unwrap() != Change::Rescan(site.root.clone()) {}
        site.make("unheard/file");
        assert_eq!(site.changes(&watcher).await, ["+unheard/file"]);
    });
}

#[apply(every_backend)]
fn debouncing_gives_one_list_for_a_burst_and_never_early(rig: &Rig) {
    rig.block_on(async {
        let (site, clock) = (Site::with(&["a", "b"]), rig.stopwatch());
        let mut batches = fs::watch(&site.root).await.unwrap().debounce(ms(300));
        let began = clock();
        ["a", "b", "a"].into_iter().for_each(|name| blocking::append(site.at(name), "x").unwrap());
        let batch = batches.next().await.unwrap().unwrap();
        assert!(clock() - began >= ms(300));
        assert_eq!(
            BTreeSet::from_iter(batch.iter().map(|change| site.show(change))),
            ["~a".into(), "~b".into()].into()
        );
        assert_eq!(batch.len(), 2);
    });
}

#[apply(every_backend)]
fn changes_that_never_stop_are_still_reported_after_debouncing(rig: &Rig) {
    rig.block_on(async {
        let site = Site::with(&["log"]);
        let (batches, log) = (fs::watch(&site.root).await.unwrap().debounce(ms(10)), site.at("log"));
        let writer = spawn(async move {
            loop {
                blocking::append(&log, "x").unwrap();
                sleep(ms(1)).await;
            }
        });
        assert_eq!(batches.recv().await.unwrap(), [Change::Modified(site.at("log"))]);
        writer.abort();
    });
}

#[apply(every_backend)]
fn a_callback_runs_in_the_poll_phase_with_a_drain_and_holds_the_loop_until_it_closes(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    let (log, dir) = (rig.log, tempfile::tempdir().unwrap());
    rig.run(|| {
        let line = line!() + 1;
        blocking::watch(dir.path()).unwrap().on_change(move |watcher, change| {
            let name = change.unwrap().path().file_name().unwrap().display().to_string();
            log.say_phase(&name);
            next_tick(log.says("tick"));
            _ = (name == "b").then(|| watcher.close());
        });
        let holders = Vec::from_iter(diagnostics::holders().iter().map(|it| (it.kind, it.site.line())));
        assert_eq!(holders, [(HolderKind::Watcher, line)]);
        ["a", "b", "c"].into_iter().for_each(|name| blocking::write(dir.path().join(name), "").unwrap());
    });
    log.expect(&["a in poll", "tick", "b in poll", "tick"]);
}

#[apply(every_backend)]
fn giving_up_on_a_change_loses_none_and_holds_nothing(rig: &Rig) {
    rig.block_on(async {
        let site = Site::with(&[]);
        assert!(fs::watch(&site.root).now_or_never().is_none());
        let watcher = fs::watch(&site.root).await.unwrap();
        assert!(timeout(ms(5), watcher.recv()).await.is_err());
        assert!(diagnostics::holders().iter().all(|it| it.kind != HolderKind::Watcher));
        site.make("file");
        assert_eq!(site.changes(&watcher).await, ["+file"]);
        watcher.close();
        assert_eq!(watcher.recv().await.unwrap_err().kind(), ErrorKind::NotConnected);

        let error = fs::watch(site.at("absent")).await.unwrap_err();
        assert!(error.kind() == ErrorKind::NotFound && error.to_string().contains("absent"), "{error}");
    });
}

#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn a_file_system_that_reports_nothing_is_polled(rig: &Rig) {
    assert!(rig.block_on(async { fs::watch("/proc/version").await }).unwrap().is_polling());
}

#[apply(every_backend)]
fn a_folder_that_is_in_use_or_whose_parent_is_renamed_is_seen_to_go(rig: &Rig) {
    if reports_otherwise(rig) {
        return;
    }
    rig.block_on(async {
        let site = Site::with(&["above/watched/"]);
        let watcher = fs::watch(site.at("above/watched")).await.unwrap();
        let next = async || site.show(&watcher.recv().await.unwrap());
        site.rename("above", "elsewhere");
        assert_eq!(next().await, "-above/watched");
        site.make("above/watched/");
        assert_eq!(next().await, "+above/watched");
        let _in_use = blocking::File::open(site.at("above/watched")).unwrap();
        blocking::remove_dir(site.at("above/watched")).unwrap();
        assert_eq!(next().await, "-above/watched");
    });
}

#[apply(every_backend)]
fn every_system_reports_a_folder_that_is_moved_away_and_watches_the_next(rig: &Rig) {
    rig.block_on(async {
        let site = Site::with(&["dist/"]);
        let watcher = fs::WatchOptions::new().recursive(false).watch(site.at("dist")).await.unwrap();
        let hear = async |change| while site.show(&watcher.recv().await.unwrap()) != change {};
        site.rename("dist", "old");
        hear("-dist").await;
        site.make("dist/");
        hear("+dist").await;
        site.make("dist/file");
        hear("+dist/file").await;
    });
}

#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn folders_that_swap_their_names_are_told_apart(rig: &Rig) {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    rig.block_on(async {
        let site = Site::with(&["a/in-a/", "b/in-b/", "file"]);
        let watcher = fs::watch(&site.root).await.unwrap();
        for (first, second) in [("a", "b"), ("b", "file")] {
            renameat_with(CWD, site.at(first), CWD, site.at(second), RenameFlags::EXCHANGE).unwrap();
            site.changes(&watcher).await;
        }
        ["a/in-b/x", "file/in-a/y"].into_iter().for_each(|name| site.make(name));
        assert_eq!(site.changes(&watcher).await, ["+a/in-b/x", "+file/in-a/y"]);
    });
}

#[apply(every_backend)]
fn every_system_reports_each_path_that_changes(rig: &Rig) {
    rig.block_on(async {
        let site = Site::with(&["old/inner/", "old/inner/edited", "old/removed", "file"]);
        let (tree, file) = (fs::watch(&site.root).await.unwrap(), fs::watch(site.at("file")).await.unwrap());
        ["new/inner/", "new/inner/made"].into_iter().for_each(|name| site.make(name));
        blocking::append(site.at("old/inner/edited"), "x").and(blocking::remove_file(site.at("old/removed"))).unwrap();
        blocking::write(site.at("file.tmp"), "saved").unwrap();
        site.rename("file.tmp", "file");
        let mut unheard =
            BTreeSet::from(["new/inner/made", "old/inner/edited", "old/removed", "file"].map(|name| site.at(name)));
        while !unheard.is_empty() {
            unheard.remove(tree.recv().await.unwrap().path());
        }
        assert_eq!(file.recv().await.unwrap().path(), site.at("file"));
    });
}
