//! Plain values on their way from one engine to another.

use super::returned;
use super::shared_memory::Share;
use rquickjs::{Ctx, Error, Result, Value, qjs};
use std::{ptr, slice};

pub(crate) struct Serialized {
    bytes: Vec<u8>,
    /// The bytes hold the addresses of these.
    _shared: Vec<Share>,
}

impl Serialized {
    /// Takes primitives, arrays and buffers, with their sharing and cycles.
    pub(crate) fn new(value: &Value<'_>) -> Result<Self> {
        let (context, flags) = (value.ctx().as_raw().as_ptr(), qjs::JS_WRITE_OBJ_SAB | qjs::JS_WRITE_OBJ_REFERENCE);
        let (mut len, mut table) = (0, qjs::JSSABTab { tab: ptr::null_mut(), len: 0 });
        // SAFETY: the value is live, and so are the shared buffers in it. Unless it fails, the engine gives `len` bytes
        // and a table, both of which are copied and then freed.
        unsafe {
            let written = qjs::JS_WriteObject2(context, &mut len, value.as_raw(), flags as i32, &mut table);
            if written.is_null() {
                return Err(Error::Exception);
            }
            let bytes = slice::from_raw_parts(written, len as usize).to_vec();
            let _shared = (0..table.len as usize).map(|index| Share::new(*table.tab.add(index))).collect();
            qjs::js_free(context, written.cast());
            qjs::js_free(context, table.tab.cast());
            Ok(Self { bytes, _shared })
        }
    }

    pub(crate) fn to_value<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (bytes, flags) = (&self.bytes, qjs::JS_READ_OBJ_SAB | qjs::JS_READ_OBJ_REFERENCE);
        // SAFETY: this engine wrote the bytes, and the shared buffers that they name are kept.
        unsafe {
            returned(ctx, qjs::JS_ReadObject(ctx.as_raw().as_ptr(), bytes.as_ptr(), bytes.len() as _, flags as i32))
        }
    }
}
