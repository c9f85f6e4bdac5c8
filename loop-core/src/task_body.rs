//! A task's future and then its output, in one allocation.

use phaseloop_inline_fn::InlineFn;
use pin_project_lite::pin_project;
use std::any::Any;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

pub(crate) trait Body {
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()>;

    /// The `Option` that holds the output, once the future has finished.
    fn output(self: Pin<&mut Self>) -> Option<&mut dyn Any>;
}

/// Gives a body when it is called.
pub(crate) type Seed = InlineFn<(), Pin<Box<dyn Body>>>;

/// A small future is boxed only at its first poll. Most end there, so a burst of them reuses one allocation.
#[inline]
pub(crate) fn seed<F: Future + 'static>(future: F) -> Seed {
    let pin = |future| Box::pin(Stage::<F>::Running { future }) as Pin<Box<dyn Body>>;
    if phaseloop_inline_fn::fits::<F>() {
        return InlineFn::new(move |()| pin(future));
    }
    let body = pin(future);
    InlineFn::new(|()| body)
}

pin_project! {
    #[project = Projected]
    enum Stage<F: Future> {
        Running { #[pin] future: F },
        Finished { output: Option<F::Output> },
    }
}

impl<F: Future + 'static> Body for Stage<F> {
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if let Projected::Running { future } = self.as_mut().project() {
            let output = Some(ready!(future.poll(cx)));
            self.set(Self::Finished { output });
        }
        Poll::Ready(())
    }

    fn output(self: Pin<&mut Self>) -> Option<&mut dyn Any> {
        match self.project() {
            Projected::Running { .. } => None,
            Projected::Finished { output } => Some(output),
        }
    }
}
