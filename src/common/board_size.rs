use std::fmt;
use std::str::FromStr;

use super::{Error, Result};
use crate::bail;

/// The dimensions of a rectangular board, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardSize {
    pub width: usize,
    pub height: usize,
}

impl BoardSize {
    pub const MAX_CELLS: usize = 1024;

    pub fn new(width: usize, height: usize) -> Result<Self> {
        if width == 0 || height == 0 {
            bail!("a board of size {width}x{height} has no cells");
        }
        if width.saturating_mul(height) > Self::MAX_CELLS {
            bail!("a size of {width}x{height} exceeds the limit of {} cells (32x32)", Self::MAX_CELLS);
        }
        Ok(Self { width, height })
    }
}

/// Parses `5x4`, `5X4`, `5×4`, `5*4`, or `5` for a square.
impl FromStr for BoardSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×', '*']).unwrap_or((text, text));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Self::new(width, height),
            _ => Err(Error::new(format!("`{text}` is not a board size")).with_hint("write one like 5x5")),
        }
    }
}

impl fmt::Display for BoardSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
