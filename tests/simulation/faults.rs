//! Faults on request.

use futures::{AsyncReadExt, AsyncWriteExt};
use phaseloop::net::{TcpStream, UdpSocket};
use phaseloop::sim::{Explorer, Settings, Simulator};
use phaseloop::{block_on, fs, timeout};
use phaseloop_tests::net::{listen, pair, read_all};
use phaseloop_tests::{ms, pattern};
use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;

/// Checks that a program passes with no fault, and that with them it fails for this one reason.
#[track_caller]
fn breaks(faults: Settings, message: &str, reason: &str, main: impl AsyncFn() -> io::Result<()>) {
    let explorer = Explorer::new().seeds(0..100);
    explorer.clone().check(|| block_on(main())?);
    let failure = explorer.settings(faults).run(|| block_on(main())?).unwrap_err();
    assert!(failure.message().contains(message), "{failure}");
    assert!(matches!(failure.reasons(), [only] if only.contains(reason)), "{failure}");
}

#[test]
fn a_connection_is_refused_or_reset() {
    breaks(Settings::new().refusals(0.2), "refused", "was refused", async || {
        let (_listener, address) = listen();
        TcpStream::connect(address).await.map(drop)
    });
    breaks(Settings::new().resets(0.2), "reset", "was reset", async || {
        let (mut client, _server) = pair().await;
        client.write_all(b"data").await
    });
}

#[test]
fn a_datagram_is_lost() {
    breaks(Settings::new().lost_datagrams(0.2), "hangs", "was lost", async || {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.send_to(b"data", socket.local_addr()?).await?;
        socket.recv_from().await.map(drop)
    });
}

#[test]
fn a_short_write_breaks_only_a_program_that_ignores_the_count() {
    let faults = Settings::new().short_writes(0.5);
    breaks(faults, "assertion", "took only", async || {
        let (mut client, _server) = pair().await;
        assert_eq!(client.write(b"data").await?, 4);
        Ok(())
    });
    Explorer::new().settings(faults).check(|| {
        block_on(async {
            let (client, server) = pair().await;
            client.send(&pattern(300)).unwrap();
            drop(client);
            assert_eq!(read_all(server).await, pattern(300));
        })
    });
}

#[test]
fn a_full_disk_fails_the_write_until_there_is_room() {
    let simulator = Simulator::seeded(0, Settings::new().disk_space(10));
    let main = async {
        fs::write("first", [0; 8]).await.unwrap();
        assert_eq!(fs::write("second", [0; 8]).await.unwrap_err().kind(), ErrorKind::StorageFull);
        simulator.set_disk_space(None);
        fs::write("second", [0; 8]).await.unwrap();
    };
    simulator.enter(|| block_on(main)).unwrap();
}

#[test]
fn a_partition_holds_a_stream_up_and_loses_none_of_it() {
    Explorer::new().seeds(0..100).check(|| {
        block_on(async {
            let (simulator, host) = (Simulator::current().unwrap(), Ipv4Addr::LOCALHOST.into());
            let ((client, mut server), mut received) = (pair().await, [0; 4]);
            simulator.partition(host, host);
            client.send(b"data").unwrap();
            assert!(timeout(ms(60_000), server.read(&mut received)).await.is_err());
            simulator.heal(host, host);
            server.read_exact(&mut received).await.unwrap();
            assert_eq!(&received, b"data");
            simulator.reset_connections();
            assert_eq!(server.read(&mut received).await.unwrap_err().kind(), ErrorKind::ConnectionReset);
        })
    });
}

#[test]
fn removing_a_directory_gives_back_the_space_of_its_files() {
    let main = async {
        for _ in 0..2 {
            fs::create_dir_all("/cache/deep").await?;
            fs::write("/cache/deep/file", [0; 100]).await?;
            assert_eq!(fs::write("/cache/more", [0]).await.unwrap_err().kind(), ErrorKind::StorageFull);
            fs::remove_dir_all("/cache").await?;
        }
        io::Result::Ok(())
    };
    Simulator::seeded(0, Settings::new().disk_space(100)).enter(|| block_on(main)).unwrap().unwrap();
}
