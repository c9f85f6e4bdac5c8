//! Messages for all members of a group.

use phaseloop::Worker;
use phaseloop::worker::{Broadcast, PostError};
use phaseloop_tests::{Rig, apply, every_backend};

#[apply(every_backend)]
fn each_other_member_gets_each_message_in_order_on_any_thread(rig: &Rig) {
    rig.block_on(async {
        let first = Broadcast::new();
        let workers =
            [1, 2].map(|number| {
                let member = first.join();
                Worker::<u32>::spawn(move |parent| {
                    member.on_message(move |member, message: u32| {
                        if message == 0 { member.close() } else { parent.post(number * message).unwrap() }
                    });
                })
            });
        [10, 20, 0].into_iter().for_each(|message| first.post(message).unwrap());
        for (worker, expected) in workers.iter().zip([[10, 20], [20, 40]]) {
            assert_eq!([worker.port().recv().await, worker.port().recv().await], expected.map(Some));
            assert_eq!(worker.join().await.unwrap(), 0);
        }
        assert_eq!(first.try_recv(), None);
    });
}

#[apply(every_backend)]
fn a_member_hears_only_what_is_posted_while_it_is_one(rig: &Rig) {
    rig.block_on(async {
        let first = Broadcast::new();
        first.post("early").unwrap();
        let (second, third) = (first.join(), first.join());
        drop(first);
        second.post("hello").unwrap();
        assert_eq!((third.recv().await, third.try_recv()), (Some("hello"), None));
        third.close();
        assert_eq!((third.post("late"), third.recv().await), (Err(PostError::Closed("late")), None));
        assert_eq!(second.try_recv(), None);
    });
}
