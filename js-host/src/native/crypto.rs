//! Hashes, HMAC, PBKDF2 and random bytes.

use super::convert::{OrThrow, or_throw};
use super::{Exports, Handle};
use crate::callback::Callback;
use crate::engine::Bytes;
use hmac::digest::{FixedOutput, Update};
use hmac::{EagerHash, Hmac, KeyInit};
use phaseloop::sim::Simulator;
use rquickjs::Result;
use std::cell::RefCell;
use std::io;

/// A hash or an HMAC that is under way.
trait Summing {
    fn add(&mut self, bytes: &[u8]);
    fn sum(&self) -> Vec<u8>;
    fn copy(&self) -> Box<dyn Summing>;
}

impl<T: FixedOutput + Clone + 'static> Summing for T {
    fn add(&mut self, bytes: &[u8]) {
        Update::update(self, bytes);
    }

    fn sum(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn copy(&self) -> Box<dyn Summing> {
        Box::new(self.clone())
    }
}

type Hash = Handle<RefCell<Box<dyn Summing>>>;

#[derive(Clone, Copy)]
struct Algorithm {
    name: &'static str,
    /// With a key, it starts an HMAC.
    start: fn(Option<&[u8]>) -> Box<dyn Summing>,
    derive: fn(&[u8], &[u8], u32, &mut [u8]),
}

const ALGORITHMS: [Algorithm; 8] = [
    Algorithm::of::<md5::Md5>("md5"),
    Algorithm::of::<sha1::Sha1>("sha1"),
    Algorithm::of::<sha2::Sha224>("sha224"),
    Algorithm::of::<sha2::Sha256>("sha256"),
    Algorithm::of::<sha2::Sha384>("sha384"),
    Algorithm::of::<sha2::Sha512>("sha512"),
    Algorithm::of::<sha2::Sha512_224>("sha512-224"),
    Algorithm::of::<sha2::Sha512_256>("sha512-256"),
];

impl Algorithm {
    const fn of<D: EagerHash<Core: Sync> + FixedOutput + Clone + Default + 'static>(name: &'static str) -> Self {
        let start = |key: Option<&[u8]>| -> Box<dyn Summing> {
            match key {
                Some(key) => Box::new(Hmac::<D>::new_from_slice(key).expect("an HMAC takes a key of any length")),
                None => Box::new(D::default()),
            }
        };
        Self { name, start, derive: pbkdf2::pbkdf2_hmac::<D> }
    }

    fn named(name: &str) -> io::Result<Self> {
        ALGORITHMS.into_iter().find(|it| it.name == name).ok_or(io::ErrorKind::InvalidInput.into())
    }
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("digests", || Vec::from(ALGORITHMS.map(|it| it.name)))?;
    exports.add("newHash", |name: String, key: Option<Bytes<'_>>| {
        let key = key.map(|key| key.to_vec());
        OrThrow(Algorithm::named(&name).map(|it| Hash::new((it.start)(key.as_deref()).into())))
    })?;
    exports.add("copyHash", |hash: Hash| Hash::new(hash.borrow().copy().into()))?;
    exports.add("addToHash", |hash: Hash, bytes: Bytes<'_>| {
        bytes.with(|bytes| (hash.borrow_mut().add(bytes), super::simulation::spend(bytes.len(), 2)).0)
    })?;
    exports.add("sumOfHash", |hash: Hash| super::Js(hash.borrow().sum()))?;
    exports.add("randomBytes", random_bytes)?;
    exports.add("pbkdf2", derive_key)
}

/// In a simulation they follow the seed.
fn random_bytes(len: usize, done: Option<Callback>) -> OrThrow<Option<Vec<u8>>> {
    let seeded = Simulator::current()
        .map(|it| Vec::from_iter(std::iter::repeat_with(|| it.random().to_le_bytes()).flatten().take(len)));
    let work = move || {
        seeded.map(Ok).unwrap_or_else(|| {
            let mut bytes = vec![0; len];
            Ok(getrandom::fill(&mut bytes).map(|()| bytes)?)
        })
    };
    let Some(done) = done else { return or_throw(|| work().map(Some)) };
    phaseloop::spawn_blocking(work).on_done(move |bytes| done.finish(bytes.flatten()));
    OrThrow(Ok(None))
}

fn derive_key(
    password: Bytes<'_>,
    salt: Bytes<'_>,
    rounds: u32,
    len: usize,
    digest: String,
    done: Option<Callback>,
) -> OrThrow<Option<Vec<u8>>> {
    let Ok(Algorithm { derive, .. }) = Algorithm::named(&digest) else {
        return OrThrow(Err(io::ErrorKind::InvalidInput.into()));
    };
    let (password, salt) = (password.to_vec(), salt.to_vec());
    let work = move || {
        let mut key = vec![0; len];
        derive(&password, &salt, rounds, &mut key);
        key
    };
    let Some(done) = done else {
        super::simulation::spend(rounds as usize, 300);
        return OrThrow(Ok(Some(work())));
    };
    phaseloop::spawn_blocking(work).on_done(move |key| done.finish(key));
    OrThrow(Ok(None))
}
