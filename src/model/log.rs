use std::cell::{Ref, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use crate::common::Error;
use crate::script::PrintCallback;

const MAX_LINE_COUNT: usize = 500;

/// The lines of the console. All except its own input and results are also echoed to standard error.
#[derive(Clone)]
pub struct ConsoleLog {
    lines: Rc<RefCell<VecDeque<(LineKind, String)>>>,
    echo: PrintCallback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    Output,
    Input,
    Error,
}

impl ConsoleLog {
    pub fn new(echo: PrintCallback) -> Self {
        Self { lines: Rc::default(), echo }
    }

    pub fn lines(&self) -> Ref<'_, VecDeque<(LineKind, String)>> {
        self.lines.borrow()
    }

    /// Returns the callback behind a mod's `print`.
    pub fn create_print_callback(&self) -> PrintCallback {
        let log = self.clone();
        Rc::new(move |line| {
            log.echo(line);
            log.write_line(LineKind::Output, line);
        })
    }

    pub fn echo(&self, line: &str) {
        (self.echo)(line);
    }

    pub fn write_line(&self, kind: LineKind, line: &str) {
        let mut lines = self.lines.borrow_mut();
        if lines.len() == MAX_LINE_COUNT {
            lines.pop_front();
        }
        lines.push_back((kind, line.to_owned()));
    }

    pub fn write_error(&self, error: &Error) {
        self.write_line(LineKind::Error, &error.to_string());
        for location in error.trace.iter().skip(1) {
            self.write_line(LineKind::Error, &format!("    called from {location}"));
        }
    }
}
