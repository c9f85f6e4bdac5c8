//! From the target of a request to a file inside the served folder.

use crate::response::Status;
use percent_encoding::percent_decode_str;
use phaseloop::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

pub(crate) struct Site {
    root: PathBuf,
}

pub(crate) struct Found {
    pub(crate) file: File,
    pub(crate) len: u64,
    pub(crate) content_type: &'static str,
}

impl Site {
    pub(crate) async fn open(dir: &Path) -> io::Result<Self> {
        let root = fs::canonicalize(dir).await?;
        if !fs::metadata(&root).await?.is_dir() {
            return Err(io::Error::new(io::ErrorKind::NotADirectory, format!("{dir:?} is not a folder")));
        }
        Ok(Self { root })
    }

    pub(crate) async fn find(&self, target: &str) -> Result<Found, Status> {
        let mut path = self.resolve(&relative_path(target)?).await?;
        let mut metadata = fs::metadata(&path).await?;
        if metadata.is_dir() {
            path = self.resolve(&path.join("index.html")).await?;
            metadata = fs::metadata(&path).await?;
        }
        // Opening a named pipe would hold a thread until someone writes to it.
        if !metadata.is_file() {
            return Err(Status::FORBIDDEN);
        }
        let content_type = mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream");
        Ok(Found { file: File::open(&path).await?, len: metadata.len(), content_type })
    }

    /// Refuses a symbolic link that leads outside. It trusts local users not to swap one in just after the check.
    async fn resolve(&self, path: &Path) -> Result<PathBuf, Status> {
        let path = fs::canonicalize(self.root.join(path)).await?;
        if path.starts_with(&self.root) { Ok(path) } else { Err(Status::FORBIDDEN) }
    }
}

/// Refuses `..` before looking, so that a client cannot learn what exists outside.
fn relative_path(target: &str) -> Result<PathBuf, Status> {
    let target = target.split_once('?').map_or(target, |(path, _query)| path);
    let path = match target.strip_prefix("http://") {
        Some(rest) => rest.split_once('/').map_or("", |(_host, path)| path),
        None => target.strip_prefix('/').ok_or(Status::BAD_REQUEST)?,
    };
    #[cfg(unix)]
    let decoded: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(percent_decode_str(path).collect());
    #[cfg(not(unix))]
    let decoded = percent_decode_str(path).decode_utf8().map_err(|_| Status::BAD_REQUEST)?.into_owned();
    let path: PathBuf = Path::new(&decoded).components().filter(|component| *component != Component::RootDir).collect();
    // On Windows a prefix names a drive, or another machine.
    let leads_outside = |component| matches!(component, Component::ParentDir | Component::Prefix(_));
    if path.components().any(leads_outside) { Err(Status::FORBIDDEN) } else { Ok(path) }
}
