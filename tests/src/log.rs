//! What a test's callbacks have to say, in order.

use std::cell::RefCell;

/// Lines of output. It is leaked so that closures can copy it.
#[derive(Clone, Copy, Debug)]
pub struct Log(&'static RefCell<Vec<String>>);

impl Default for Log {
    fn default() -> Self {
        Self(Box::leak(Box::default()))
    }
}

impl Log {
    /// Adds a line.
    pub fn say(self, line: impl ToString) {
        self.0.borrow_mut().push(line.to_string());
    }

    /// Adds a line that ends with the current phase.
    pub fn say_phase(self, line: impl ToString) {
        self.say(format!("{} in {}", line.to_string(), phaseloop::current_phase()));
    }

    /// A callback that adds a line.
    pub fn says(self, line: impl ToString) -> impl FnOnce() {
        move || self.say(line)
    }

    /// Takes the lines.
    pub fn take(self) -> Vec<String> {
        self.0.take()
    }

    /// Takes the lines, which must be these.
    #[track_caller]
    pub fn expect(self, lines: &[&str]) {
        assert_eq!(self.take(), lines);
    }
}
