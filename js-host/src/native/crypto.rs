//! PBKDF2, the classic CPU job.

use super::Exports;
use super::convert::OrThrow;
use crate::callback::Callback;
use crate::engine::Bytes;
use pbkdf2::pbkdf2_hmac;
use rquickjs::Result;
use std::io;

type Derive = fn(&[u8], &[u8], u32, &mut [u8]);

const DIGESTS: [(&str, Derive); 8] = [
    ("md5", pbkdf2_hmac::<md5::Md5>),
    ("sha1", pbkdf2_hmac::<sha1::Sha1>),
    ("sha224", pbkdf2_hmac::<sha2::Sha224>),
    ("sha256", pbkdf2_hmac::<sha2::Sha256>),
    ("sha384", pbkdf2_hmac::<sha2::Sha384>),
    ("sha512", pbkdf2_hmac::<sha2::Sha512>),
    ("sha512-224", pbkdf2_hmac::<sha2::Sha512_224>),
    ("sha512-256", pbkdf2_hmac::<sha2::Sha512_256>),
];

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("digests", || Vec::from(DIGESTS.map(|(name, _)| name)))?;
    exports.add("pbkdf2", derive_key)
}

fn derive_key(
    password: Bytes<'_>,
    salt: Bytes<'_>,
    rounds: u32,
    len: usize,
    digest: String,
    done: Option<Callback>,
) -> OrThrow<Option<Vec<u8>>> {
    let Some((_, derive)) = DIGESTS.into_iter().find(|(name, _)| *name == digest) else {
        return OrThrow(Err(io::ErrorKind::InvalidInput.into()));
    };
    let (password, salt) = (password.to_vec(), salt.to_vec());
    let work = move || {
        let mut key = vec![0; len];
        derive(&password, &salt, rounds, &mut key);
        key
    };
    let Some(done) = done else { return OrThrow(Ok(Some(work()))) };
    phaseloop::spawn_blocking(work).on_done(move |key| done.finish(key));
    OrThrow(Ok(None))
}
