//! Deflate, with or without the wrapping of zlib or gzip.

use super::convert::{OrThrow, or_throw, to_js};
use super::{Exports, Handle, Js};
use crate::callback::Callback;
use crate::engine::Bytes;
use crate::lock;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use rquickjs::convert::List;
use std::io;
use std::sync::{Arc, Mutex};

enum Codec {
    Deflate(Compress),
    /// With a dictionary, until the data asks for it.
    Inflate(Decompress, Option<Vec<u8>>),
}

struct Step {
    taken: usize,
    output: Vec<u8>,
    has_ended: bool,
}

to_js! {
    Step, |step, ctx| List((step.taken, Js(step.output), step.has_ended));
}

pub(super) fn install(exports: &Exports<'_>) -> rquickjs::Result<()> {
    exports.add("newCodec", new_codec)?;
    exports.add("runCodec", run_codec)?;
    exports.add("crc32", |bytes: Bytes<'_>, start: f64| {
        let mut sum = crc32fast::Hasher::new_with_initial(start as u32);
        bytes.with(|bytes| sum.update(bytes));
        f64::from(sum.finalize())
    })
}

fn new_codec(
    wrapping: String,
    level: Option<u32>,
    window_bits: u8,
    dictionary: Option<Bytes<'_>>,
) -> OrThrow<Handle<Arc<Mutex<Codec>>>> {
    let (is_gzip, is_zlib, bits) = (wrapping == "gzip", wrapping == "zlib", window_bits.clamp(9, 15));
    let mut dictionary = dictionary.filter(|_| !is_gzip).map(|bytes| bytes.to_vec());
    or_throw(|| {
        let mut codec = match level.map(Compression::new) {
            Some(level) if is_gzip => Codec::Deflate(Compress::new_gzip(level, bits)),
            Some(level) => Codec::Deflate(Compress::new_with_window_bits(level, is_zlib, bits)),
            None if is_gzip => Codec::Inflate(Decompress::new_gzip(bits), None),
            None => Codec::Inflate(Decompress::new_with_window_bits(is_zlib, bits), dictionary.take_if(|_| is_zlib)),
        };
        match (&mut codec, dictionary) {
            (Codec::Deflate(stream), Some(dictionary)) => _ = stream.set_dictionary(&dictionary)?,
            (Codec::Inflate(stream, _), Some(dictionary)) => _ = stream.set_dictionary(&dictionary)?,
            (_, None) => {}
        }
        Ok(Handle::new(Arc::new(Mutex::new(codec))))
    })
}

fn run_codec(
    codec: Handle<Arc<Mutex<Codec>>>,
    input: Bytes<'_>,
    flush: u8,
    room: usize,
    done: Option<Callback>,
) -> OrThrow<Option<Step>> {
    let Some(done) = done else {
        let step = input.with(|input| lock(&codec).step(input, flush, room));
        return OrThrow(step.inspect(|step| super::simulation::spend(step.taken + step.output.len(), 10)).map(Some));
    };
    let (codec, input) = (Arc::clone(&codec), input.to_vec());
    phaseloop::spawn_blocking(move || lock(&codec).step(&input, flush, room))
        .on_done(move |step| done.finish(step.flatten()));
    OrThrow(Ok(None))
}

impl Codec {
    /// `flush` is zlib's number.
    fn step(&mut self, input: &[u8], flush: u8, room: usize) -> io::Result<Step> {
        let (before, mut output) = (self.taken(), Vec::with_capacity(room));
        let status = match self {
            Self::Deflate(stream) => {
                let flush = match flush {
                    0 => FlushCompress::None,
                    3 => FlushCompress::Full,
                    4 => FlushCompress::Finish,
                    _ => FlushCompress::Sync,
                };
                stream.compress_vec(input, &mut output, flush)?
            }
            Self::Inflate(stream, dictionary) => match stream.decompress_vec(input, &mut output, FlushDecompress::Sync)
            {
                Err(error) if error.needs_dictionary().is_some() => {
                    stream.set_dictionary(&dictionary.take().ok_or_else(|| io::Error::other("Missing dictionary"))?)?;
                    Status::Ok
                }
                status => status.map_err(|error| io::Error::other(error.message().unwrap_or("invalid data")))?,
            },
        };
        Ok(Step { taken: (self.taken() - before) as usize, output, has_ended: status == Status::StreamEnd })
    }

    fn taken(&self) -> u64 {
        match self {
            Self::Deflate(stream) => stream.total_in(),
            Self::Inflate(stream, _) => stream.total_in(),
        }
    }
}
