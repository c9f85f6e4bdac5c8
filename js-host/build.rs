//! Compiles each module in `lib` to bytecode, which loads many times faster than source.

use rquickjs::{CatchResultExt, Context, Module, Runtime, WriteOptions};
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=lib");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let context = Context::full(&Runtime::new()?)?;
    let mut table = String::from("&[\n");
    for (number, path) in scripts(Path::new("lib"))?.into_iter().enumerate() {
        let id = path.strip_prefix("lib")?.with_extension("").display().to_string();
        // On one line, so that line numbers are those of the file.
        let source = format!("export default function (module, require) {{{}\n}}", fs::read_to_string(&path)?);
        let bytecode = context.with(|ctx| {
            let options = WriteOptions { strip_source: true, ..WriteOptions::default() };
            let module = Module::declare(ctx.clone(), format!("phaseloop:{id}"), source);
            module.and_then(|module| module.write(options)).catch(&ctx).map_err(|error| error.to_string())
        })?;
        let file = out.join(format!("{number}.bytecode"));
        fs::write(&file, bytecode)?;
        writeln!(table, "({id:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("builtins.rs"), table + "]")?)
}

fn scripts(dir: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(dir)? {
        match entry?.path() {
            path if path.is_dir() => found.extend(scripts(&path)?),
            path if path.extension().is_some_and(|extension| extension == "js") => found.push(path),
            _ => {}
        }
    }
    found.sort();
    Ok(found)
}
