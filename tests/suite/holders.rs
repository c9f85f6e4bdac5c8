//! The list of what holds a loop.

use phaseloop::diagnostics::{Diagnostics, HolderKind::*, Report, Site, holders};
use phaseloop::net::{TcpListener, TcpStream, UdpSocket};
use phaseloop::process::{Command, Stdio};
use phaseloop::{
    Worker, embed, keep_alive, next_tick, set_immediate, set_interval, set_timeout, spawn_blocking, worker,
};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends};
use std::io::ErrorKind;
use std::sync::mpsc;
use std::time::Duration;

/// It runs until its input ends.
const CAT: &str = if cfg!(windows) { "cmd" } else { "cat" };

#[apply(real_backends)]
fn each_kind_is_listed_with_its_line_details_and_age(rig: &Rig) {
    let main = async {
        let (release, released) = mpsc::channel::<()>();
        let first = line!() + 1;
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let _child = Command::new(CAT).stdout(Stdio::Null).stdin(Stdio::Piped).spawn().unwrap();
        let _job = spawn_blocking(move || released.recv());
        let (port, _other) = worker::channel::<(), ()>();
        let _worker = Worker::<()>::spawn(|port| port.on_message(|_, ()| ()));
        let _remote = phaseloop::remote();
        let _alive = keep_alive();
        set_interval(ms(9000), |_| ());
        set_timeout(ms(9000), || ()).set_ref(false);
        udp.on_message(|_, _| ());
        port.on_message(|_, ()| ());
        phaseloop::sleep(ms(5)).await;

        let addresses = format!("from {} to {}", stream.local_addr().unwrap(), listener.local_addr().unwrap());
        let mut found = Vec::from_iter(holders().iter().filter(|it| it.site.line() <= first + 10).cloned());
        found.sort_by_key(|holder| holder.site.line());
        let expected = [
            (Socket, "a listener on 127.0.0.1:"),
            (Socket, &addresses),
            (Socket, "a socket on 127.0.0.1:"),
            (Child, &format!("the child {CAT:?}, process ")),
            (Request, "job"),
            (Port, "port"),
            (Worker, "phaseloop-worker"),
            (Remote, "Remote"),
            (KeepAlive, "keep_alive"),
            (Timer, "an interval of 9000 ms"),
        ];
        assert_eq!(found.len(), expected.len(), "{found:#?}");
        for ((line, holder), (kind, details)) in (first..).zip(found).zip(expected) {
            assert_eq!((holder.site.file(), holder.site.line(), holder.kind), (file!(), line, kind));
            assert!(holder.details.contains(details) && holder.age.unwrap() >= ms(5), "{holder:?}");
        }
        drop(release);
    };
    rig.builder().diagnostics(Diagnostics::new().ages()).build().unwrap().block_on(main).unwrap();
}

#[apply(every_backend)]
fn holders_are_grouped_by_site_and_need_no_setting(rig: &Rig) {
    rig.run(|| {
        assert!(holders().is_empty());
        let line = line!() + 1;
        set_immediate(|| assert_eq!(holders().len(), 6));
        (0..5).for_each(|_| _ = set_timeout(ms(60_000), || ()));
        let list = holders();
        let groups = Vec::from_iter(list.by_site().map(|(site, group)| (site.line(), group.len(), group[0].age)));
        assert_eq!(groups, [(line + 1, 5, None), (line, 1, None)]);
        assert!(list.to_string().contains("\n    and 2 more\n  1 from "), "{list}");
        set_immediate(phaseloop::stop);
    });
}

#[apply(real_backends)]
fn another_thread_can_ask_a_loop_that_sleeps_or_starves(rig: &Rig) {
    fn starve() {
        next_tick(starve);
    }

    for main in [(|| ()) as fn(), starve] {
        let event_loop = rig.build();
        let remote = event_loop.remote();
        remote.set_ref(false);
        assert_eq!(remote.holders(ms(1)).unwrap_err().kind(), ErrorKind::TimedOut);
        let (line, _) = (line!(), event_loop.enter(|| set_interval(ms(60_000), |_| ())));
        let asker = std::thread::spawn(move || {
            std::thread::sleep(ms(10));
            (remote.holders(Duration::MAX).unwrap(), remote.stop(), remote)
        });
        event_loop.run(main).unwrap();
        let (list, (), remote) = asker.join().unwrap();
        assert_eq!(Vec::from_iter(list.iter().map(|holder| holder.site.line())), [line]);
        drop(event_loop);
        assert_eq!(remote.holders(Duration::MAX).unwrap_err().kind(), ErrorKind::NotConnected);
    }
}

#[apply(real_backends)]
fn a_forgotten_interval_is_reported_after_each_period(rig: &Rig) {
    let (sender, reports) = mpsc::channel();
    let diagnostics = Diagnostics::new().report_holders_every(ms(10)).on_report(move |report| _ = sender.send(report));
    let event_loop = rig.builder().diagnostics(diagnostics).build().unwrap();
    let (line, _) = (line!(), event_loop.enter(|| set_interval(ms(60_000), |_| ())));
    let remote = event_loop.remote();
    let reader = std::thread::spawn(move || (reports.iter().nth(2), remote.stop()).0);
    event_loop.run(|| ()).unwrap();
    let Some(Report::Alive(_, list)) = reader.join().unwrap() else { panic!() };
    assert!(list.iter().any(|holder| holder.site.line() == line && holder.age.is_some()), "{list}");
}

#[apply(every_backend)]
fn an_embedder_supplies_its_own_sites(rig: &Rig) {
    let site = |line| Site::in_script("a\n\u{1b}.js", line, 3, Some("  go(); // \u{202e}"));
    assert!(site(7) == site(7) && site(7) != site(8));
    rig.run(|| {
        embed::with_site(site(7), || set_immediate(|| ()));
        set_immediate(|| ());
        assert_eq!(Vec::from_iter(holders().iter().map(|holder| holder.site.file())), ["a\n\u{1b}.js", file!()]);
    });
    assert_eq!(format!("{:#}", site(7)), "a\\n\\u{1b}.js:7\n      | go(); // \\u{202e}");
}
