//! Finding a package's file in `node_modules`. It reads through the loop, so a simulation sees its own files.

use super::modules::decode_source;
use super::{Exports, Text};
use crate::host::Host;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};
use phaseloop::fs::{FileType, Metadata, blocking};
use rquickjs::convert::List;
use std::io;
use std::path::{Path, PathBuf};

pub(super) struct Resolvers {
    require: ResolverGeneric<LoopFiles>,
    import: ResolverGeneric<LoopFiles>,
}

pub(super) fn install(exports: &Exports<'_>) -> rquickjs::Result<()> {
    exports.add("findPackage", |Text(specifier), Text(folder), is_import: bool| {
        List(match find(&specifier, &folder, is_import) {
            Ok(file) => (None, file.to_string_lossy().into_owned()),
            Err(error) => (Some(code(&error)), error.to_string()),
        })
    })
}

impl Resolvers {
    fn new() -> Self {
        let options = |condition: &str| ResolveOptions {
            condition_names: ["node", "module-sync", condition].map(String::from).into(),
            fully_specified: condition == "import",
            node_path: condition == "require",
            ..ResolveOptions::default()
        };
        let require = ResolverGeneric::new_with_file_system(LoopFiles, options("require"));
        Self { import: require.clone_with_options(options("import")), require }
    }
}

fn find(specifier: &str, folder: &str, is_import: bool) -> Result<PathBuf, ResolveError> {
    let host = Host::current();
    let resolvers = host.state.resolvers.get_or_init(Resolvers::new);
    let resolver = if is_import { &resolvers.import } else { &resolvers.require };
    // The script may have made the file since the cache learnt that there was none.
    let found = resolver.resolve(folder, specifier).or_else(|_| {
        resolver.clear_cache();
        resolver.resolve(folder, specifier)
    });
    found.map(|resolution| resolution.into_path_buf())
}

fn code(error: &ResolveError) -> &'static str {
    match error {
        ResolveError::NotFound(_) | ResolveError::IOError(_) => "MODULE_NOT_FOUND",
        ResolveError::PackagePathNotExported { .. } => "ERR_PACKAGE_PATH_NOT_EXPORTED",
        ResolveError::PackageImportNotDefined(..) => "ERR_PACKAGE_IMPORT_NOT_DEFINED",
        ResolveError::InvalidPackageTarget(..) => "ERR_INVALID_PACKAGE_TARGET",
        ResolveError::InvalidModuleSpecifier(..) | ResolveError::Specifier(_) => "ERR_INVALID_MODULE_SPECIFIER",
        _ => "ERR_INVALID_PACKAGE_CONFIG",
    }
}

struct LoopFiles;

impl FileSystem for LoopFiles {
    fn new() -> Self {
        Self
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        blocking::read(path).map(|bytes| decode_source(&bytes))
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        blocking::metadata(path).map(kind)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        blocking::symlink_metadata(path).map(kind)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(blocking::read_link(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        blocking::canonicalize(path)
    }
}

fn kind(metadata: Metadata) -> FileMetadata {
    FileMetadata::new(metadata.is_file(), metadata.is_dir(), metadata.file_type() == FileType::Symlink)
}
