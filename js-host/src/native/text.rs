//! Between text and bytes.

use super::{Exports, Js, Text};
use crate::engine::{self, Bytes};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::{DecoderResult, Encoding};
use memchr::memmem;
use rquickjs::{Ctx, Error, FromJs, Function, IntoJs, Result, Value};
use std::cell::RefCell;

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::RequireNone),
);

/// How many bytes a search looks at first.
const FIRST_REACH: usize = 1024;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("encode", encode)?;
    exports.add("decode", decode)?;
    exports.add("isUtf8", |bytes: Bytes<'_>| bytes.with(|bytes| str::from_utf8(bytes).is_ok()))?;
    exports.add("compareBytes", |a: Bytes<'_>, b: Bytes<'_>| a.with(|a| b.with(|b| a.cmp(b) as i32)))?;
    exports.add("findBytes", |haystack: Bytes<'_>, needle: Bytes<'_>, last: bool| {
        needle.with(|needle| find(&haystack, needle, last)).map_or(-1.0, |offset| offset as f64)
    })?;
    exports.add("encodingName", |Text(label)| {
        Encoding::for_label(label.as_bytes()).map(|encoding| encoding.name().to_lowercase())
    })?;
    exports.add("newDecoder", new_decoder)
}

/// Searches ever more of the haystack, so that a near match does not cost a copy of all of a shared one.
fn find(haystack: &Bytes<'_>, needle: &[u8], last: bool) -> Option<usize> {
    let (len, search) = (haystack.len(), if last { memmem::rfind } else { memmem::find });
    let mut reach = needle.len() + FIRST_REACH;
    loop {
        let start = if last { len.saturating_sub(reach) } else { 0 };
        let found = haystack.with_part(start..start + reach, |part| search(part, needle));
        if found.is_some() || reach >= len {
            return found.map(|offset| start + offset);
        }
        reach = reach.saturating_mul(8);
    }
}

fn encode<'js>(ctx: Ctx<'js>, text: rquickjs::String<'js>, encoding: String) -> Result<Js<Vec<u8>>> {
    let low_bytes = || engine::to_utf16(&text).map(|units| Vec::from_iter(units.into_iter().map(|unit| unit as u8)));
    Ok(Js(match &*encoding {
        "utf16le" => engine::to_utf16(&text)?.into_iter().flat_map(u16::to_le_bytes).collect(),
        "latin1" => low_bytes()?,
        "hex" => {
            let digits = low_bytes()?;
            let len = digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
            hex::decode(&digits[..len - len % 2]).unwrap_or_default()
        }
        "base64" => {
            let mut digits = Vec::from_iter(low_bytes()?.into_iter().filter_map(standard_base64_digit));
            // One digit is less than a byte.
            digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
            LENIENT_BASE64.decode(digits).unwrap_or_default()
        }
        _ => Text::from_js(&ctx, text.into())?.0.into(),
    }))
}

fn standard_base64_digit(digit: u8) -> Option<u8> {
    match digit {
        b'+' | b'-' => Some(b'+'),
        b'/' | b'_' => Some(b'/'),
        _ => digit.is_ascii_alphanumeric().then_some(digit),
    }
}

fn decode<'js>(ctx: Ctx<'js>, bytes: Bytes<'js>, encoding: String) -> Result<Value<'js>> {
    if encoding == "utf16le" {
        let units = bytes.with(|bytes| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)));
        return engine::from_utf16(&ctx, &units);
    }
    let text: String = bytes.with(|bytes| match &*encoding {
        "latin1" => encoding_rs::mem::decode_latin1(bytes).into(),
        "ascii" => bytes.iter().map(|byte| char::from(byte & 0x7f)).collect(),
        "hex" => hex::encode(bytes),
        "base64" => STANDARD.encode(bytes),
        "base64url" => URL_SAFE_NO_PAD.encode(bytes),
        _ => String::from_utf8_lossy(bytes).into(),
    });
    text.into_js(&ctx)
}

fn new_decoder(ctx: Ctx<'_>, name: String, is_fatal: bool, keeps_bom: bool) -> Result<Function<'_>> {
    let encoding = Encoding::for_label(name.as_bytes()).ok_or(Error::Unknown)?;
    let fresh = move || match keeps_bom {
        true => encoding.new_decoder_without_bom_handling(),
        false => encoding.new_decoder_with_bom_removal(),
    };
    let decoder = RefCell::new(fresh());
    Function::new(ctx, move |bytes: Bytes<'_>, is_last: bool| {
        let decoder = &mut *decoder.borrow_mut();
        let text = bytes.with(|bytes| {
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len())?);
            if is_fatal {
                let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, is_last);
                return (outcome == DecoderResult::InputEmpty).then_some(text);
            }
            _ = decoder.decode_to_string(bytes, &mut text, is_last);
            Some(text)
        });
        // A decoder that has seen the end panics if it is used again.
        if is_last {
            *decoder = fresh();
        }
        text
    })
}
