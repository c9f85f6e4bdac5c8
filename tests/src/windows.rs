//! Which tests run on Windows, and on what.

/// One test for the real backend, and one for the simulator.
#[cfg(windows)]
#[macro_export]
macro_rules! every_backend {
    ($($function:tt)*) => { $crate::on_variants! { [iocp: Iocp, sim: Sim] $($function)* } };
}

/// One test for the real backend.
#[cfg(windows)]
#[macro_export]
macro_rules! real_backends {
    ($($function:tt)*) => { $crate::on_variants! { [iocp: Iocp] $($function)* } };
}

/// The same.
#[cfg(windows)]
#[macro_export]
macro_rules! named_backends {
    ($($function:tt)*) => { $crate::real_backends! { $($function)* } };
}

/// For a test that cannot apply on Windows. `#[because = "…"]` follows, and the harness shows that there.
#[macro_export]
macro_rules! unix_only {
    (#[because = $reason:literal] $(#[$($meta:tt)*])* fn $name:ident $($rest:tt)*) => {
        #[cfg(unix)]
        $(#[$($meta)*])*
        fn $name $($rest)*

        $crate::skipped_on_windows! { $name: $reason, }
    };
}

/// Lists tests or whole modules as ignored on Windows, each with its reason.
#[macro_export]
macro_rules! skipped_on_windows {
    ($($name:ident: $reason:literal,)*) => {$(
        #[cfg(windows)]
        #[test]
        #[ignore = $reason]
        fn $name() {
            panic!($reason);
        }
    )*};
}

/// Whether this is Wine, which lacks something. If so, it says that what needs it is skipped.
pub fn wine_lacks(what: &str) -> bool {
    let is_wine = cfg!(windows) && std::path::Path::new(r"C:\windows\system32\wineboot.exe").exists();
    is_wine && (crate::say_skipped(format_args!("Wine lacks {what}")), true).1
}
