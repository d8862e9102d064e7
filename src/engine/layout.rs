//! The geometry of a board: its cells, directions and lines.

use serde::{Deserialize, Serialize};

use crate::bail;
use crate::common::{BoardSize, Error, Result, text};
use crate::input::KeyChord;

/// A board as lines of cells. Rectangles, maps, hexagons and cubes differ only in their lines and cell centers.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// A free layout has the size of one row that holds all its cells.
    pub size: BoardSize,
    pub shape: Shape,
    pub kind: LayoutKind,
    pub directions: Vec<Direction>,
    /// The center of each cell in cell widths, or `None` for a wall.
    centers: Vec<Option<[f32; 2]>>,
    open_cells: Vec<CellId>,
    neighbors: Vec<Vec<CellId>>,
    rows: Vec<Vec<CellId>>,
}

/// Equality is total, because all coordinates are finite.
impl Eq for Layout {}

#[derive(Clone, Debug, PartialEq)]
pub enum LayoutKind {
    Rectangle,
    Map,
    /// Holds the cell centers as the mod specified them, before gaps are compressed.
    Free(Vec<[f64; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Square,
    Hex,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Direction {
    pub name: String,
    pub keys: Vec<KeyChord>,
    /// Each line starts with the cell that tiles move towards.
    pub lines: Vec<Vec<CellId>>,
}

/// The 0-based index of a cell. Mods and players use the 1-based [`CellId::number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CellId(pub u16);

/// An index into [`Layout::directions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DirectionId(pub u8);

impl CellId {
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn number(self) -> usize {
        self.index() + 1
    }
}

impl Layout {
    pub const MAX_DIRECTIONS: usize = 32;

    /// The name and the vector of each direction that a grid supports. The first four are the default.
    pub const GRID_DIRECTIONS: [(&str, [isize; 2]); 8] = [
        ("left", [-1, 0]),
        ("right", [1, 0]),
        ("up", [0, -1]),
        ("down", [0, 1]),
        ("up-left", [-1, -1]),
        ("up-right", [1, -1]),
        ("down-left", [-1, 1]),
        ("down-right", [1, 1]),
    ];

    /// Creates a rectangle, or a map whose lines are split at `walls`, which are cell indexes in row-major order.
    pub fn grid(size: BoardSize, walls: Option<&[usize]>, directions: &[impl AsRef<str>]) -> Result<Self> {
        let BoardSize { width, height } = size;
        let mut centers: Vec<_> =
            (0..width * height).map(|index| Some([(index % width) as f32, (index / width) as f32])).collect();
        for &wall in walls.unwrap_or_default() {
            *centers
                .get_mut(wall)
                .ok_or_else(|| Error::new(format!("wall index {wall} is outside the {size} board")))? = None;
        }
        let offset_cell = |cell: CellId, dx: isize, dy: isize| {
            let x = (cell.index() % width).checked_add_signed(dx).filter(|&x| x < width)?;
            let y = (cell.index() / width).checked_add_signed(dy).filter(|&y| y < height)?;
            centers[y * width + x].map(|_| CellId((y * width + x) as u16))
        };
        let directions = directions.iter().map(|name| {
            let name = name.as_ref();
            let Some(&(_, [dx, dy])) = Self::GRID_DIRECTIONS.iter().find(|entry| entry.0 == name) else {
                bail!("{}", text::format_unknown_name("direction", name, Self::GRID_DIRECTIONS.map(|entry| entry.0)));
            };
            let front_cells = find_open_cells(&centers).filter(|&cell| offset_cell(cell, dx, dy).is_none());
            let lines = front_cells
                .map(|front| std::iter::successors(Some(front), |&cell| offset_cell(cell, -dx, -dy)).collect());
            Ok(Direction { name: name.to_owned(), keys: Vec::new(), lines: lines.collect() })
        });
        let directions = directions.collect::<Result<_>>()?;
        let kind = if walls.is_some() { LayoutKind::Map } else { LayoutKind::Rectangle };
        Self::new(size, Shape::Square, kind, centers, directions)
    }

    pub fn free(shape: Shape, original_centers: Vec<[f64; 2]>, directions: Vec<Direction>) -> Result<Self> {
        let size = BoardSize::new(original_centers.len(), 1)?;
        let mut centers: Vec<_> = original_centers.iter().map(|center| center.map(|axis| axis as f32)).collect();
        compress_gaps(&mut centers, 0);
        compress_gaps(&mut centers, 1);
        Self::new(size, shape, LayoutKind::Free(original_centers), centers.into_iter().map(Some).collect(), directions)
    }

    fn new(
        size: BoardSize,
        shape: Shape,
        kind: LayoutKind,
        centers: Vec<Option<[f32; 2]>>,
        mut directions: Vec<Direction>,
    ) -> Result<Self> {
        let open_cells: Vec<_> = find_open_cells(&centers).collect();
        if open_cells.is_empty() {
            bail!("the board has no open cell: every cell is a wall");
        }
        if !(1..=Self::MAX_DIRECTIONS).contains(&directions.len()) {
            bail!("a board must have 1 to {} directions, not {}", Self::MAX_DIRECTIONS, directions.len());
        }
        let mut neighbors = vec![Vec::new(); centers.len()];
        for (index, direction) in directions.iter().enumerate() {
            direction.validate(centers.len())?;
            if directions[..index].iter().any(|other| other.name == direction.name) {
                bail!("the direction `{}` is listed twice", direction.name);
            }
            for pair in direction.lines.iter().flat_map(|line| line.windows(2)) {
                neighbors[pair[0].index()].push(pair[1]);
                neighbors[pair[1].index()].push(pair[0]);
            }
        }
        for cells in &mut neighbors {
            cells.sort();
            cells.dedup();
        }
        directions.iter_mut().for_each(|direction| direction.lines.sort());
        Ok(Self {
            size,
            shape,
            kind,
            directions,
            rows: group_into_rows(size, &centers),
            centers,
            open_cells,
            neighbors,
        })
    }

    /// Returns the number of cells, including walls.
    pub fn cell_count(&self) -> usize {
        self.centers.len()
    }

    /// Returns the cells that are not walls, in ascending order.
    pub fn open_cells(&self) -> &[CellId] {
        &self.open_cells
    }

    /// Returns the cell with the 1-based `number`, which may be a wall.
    #[inline]
    pub fn find_cell(&self, number: f64) -> Option<CellId> {
        let integer = number as u16;
        (f64::from(integer) == number && (1..=self.cell_count()).contains(&integer.into())).then(|| CellId(integer - 1))
    }

    /// Returns the cell with the 1-based `number`. Fails if it does not exist or is a wall.
    pub fn resolve_open_cell(&self, number: f64) -> Result<CellId> {
        match self.find_cell(number) {
            Some(cell) if self.is_wall(cell) => bail!("cell {number} is a wall"),
            Some(cell) => Ok(cell),
            None => bail!("there is no cell {number}: this board has cells 1 to {}", self.cell_count()),
        }
    }

    pub fn is_wall(&self, cell: CellId) -> bool {
        self.centers[cell.index()].is_none()
    }

    /// Returns the center in cell widths. A wall, which is never drawn, is at the origin.
    pub fn center(&self, cell: CellId) -> [f32; 2] {
        self.centers[cell.index()].unwrap_or_default()
    }

    /// Returns the cells in reading order, grouped by row. The rows of a grid include its walls.
    pub fn rows(&self) -> &[Vec<CellId>] {
        &self.rows
    }

    /// Returns the 1-based row and column of `cell` in [`Self::rows`].
    pub fn row_and_column(&self, cell: CellId) -> [usize; 2] {
        let locate = |(y, row): (usize, &Vec<CellId>)| Some([y + 1, row.iter().position(|other| *other == cell)? + 1]);
        self.rows.iter().enumerate().find_map(locate).unwrap_or_default()
    }

    pub fn neighbors(&self, cell: CellId) -> &[CellId] {
        &self.neighbors[cell.index()]
    }

    pub fn direction_ids(&self) -> impl Iterator<Item = DirectionId> + use<> {
        (0..self.directions.len() as u8).map(DirectionId)
    }

    pub fn direction(&self, id: DirectionId) -> &Direction {
        &self.directions[usize::from(id.0)]
    }

    /// Returns the screen offset, in cell widths, of a move by one cell in direction `id`.
    pub fn direction_vector(&self, id: DirectionId) -> Option<[f32; 2]> {
        let line = self.direction(id).lines.iter().find(|line| line.len() > 1)?;
        Some([0, 1].map(|axis| self.center(line[0])[axis] - self.center(line[1])[axis]))
    }

    pub fn find_direction(&self, name: &str) -> Option<DirectionId> {
        self.direction_ids().find(|&id| self.direction(id).name == name)
    }

    pub fn resolve_direction(&self, name: &str) -> Result<DirectionId> {
        self.find_direction(name)
            .ok_or_else(|| Error::new(text::format_unknown_name("direction", name, self.direction_names())))
    }

    pub fn direction_names(&self) -> Vec<&str> {
        self.directions.iter().map(|direction| direction.name.as_str()).collect()
    }

    /// Returns whether both layouts have the same cells and lines, regardless of how they were specified.
    pub(super) fn has_same_geometry(&self, other: &Self) -> bool {
        let has_same_lines = self.directions.iter().zip(&other.directions).all(|(a, b)| a.lines == b.lines);
        (self.size, self.shape, &self.centers) == (other.size, other.shape, &other.centers) && has_same_lines
    }

    /// Returns a key that is equal for two layouts if a game on one can continue on the other. Saves contain it.
    pub fn compatibility_key(&self) -> String {
        let walls = (0..self.cell_count())
            .filter(|&index| self.centers[index].is_none())
            .map(|index| format!("#{}", index + 1));
        let names = self.directions.iter().map(|direction| direction.name.clone());
        [self.size.to_string()].into_iter().chain(walls).chain(names).collect::<Vec<_>>().join(" ")
    }
}

impl Direction {
    fn validate(&self, cell_count: usize) -> Result<()> {
        let name = &self.name;
        if name.is_empty() || name.trim() != name {
            bail!("invalid direction name `{name}`: it must not be empty, or start or end with a space");
        }
        if self.lines.iter().any(Vec::is_empty) {
            bail!("the direction `{name}` has a line with no cells");
        }
        let mut visited = vec![false; cell_count];
        for cell in self.lines.iter().flatten() {
            match visited.get_mut(cell.index()) {
                None => bail!(
                    "the direction `{name}` contains cell {}, but the board has {cell_count} cells",
                    cell.number()
                ),
                Some(true) => bail!("cell {} is twice in the lines of the direction `{name}`", cell.number()),
                Some(visited) => *visited = true,
            }
        }
        Ok(())
    }
}

/// Shrinks the gaps along `axis` if the layout is so wide that its cells would be too small to see.
fn compress_gaps(centers: &mut [[f32; 2]], axis: usize) {
    const MAX_UNCOMPRESSED_EXTENT: f32 = 48.0;
    const MAX_GAP: f32 = 1.5;
    let mut order: Vec<_> = (0..centers.len()).collect();
    order.sort_by(|&a, &b| centers[a][axis].total_cmp(&centers[b][axis]));
    let coordinates: Vec<_> = order.iter().map(|&cell| centers[cell][axis]).collect();
    if coordinates[coordinates.len() - 1] - coordinates[0] <= MAX_UNCOMPRESSED_EXTENT {
        return;
    }
    for (cells, coordinates) in order.windows(2).zip(coordinates.windows(2)) {
        centers[cells[1]][axis] = centers[cells[0]][axis] + (coordinates[1] - coordinates[0]).min(MAX_GAP);
    }
}

fn group_into_rows(size: BoardSize, centers: &[Option<[f32; 2]>]) -> Vec<Vec<CellId>> {
    let mut cells: Vec<_> = (0..centers.len() as u16).map(CellId).collect();
    if centers.contains(&None) {
        return cells.chunks(size.width).map(<[_]>::to_vec).collect();
    }
    let get_coordinate = |cell: &CellId, axis: usize| centers[cell.index()].unwrap_or_default()[axis];
    cells.sort_by(|a, b| get_coordinate(a, 1).total_cmp(&get_coordinate(b, 1)));
    let mut rows: Vec<_> =
        cells.chunk_by(|a, b| get_coordinate(b, 1) - get_coordinate(a, 1) < 0.25).map(<[_]>::to_vec).collect();
    for row in &mut rows {
        row.sort_by(|a, b| get_coordinate(a, 0).total_cmp(&get_coordinate(b, 0)));
    }
    rows
}

fn find_open_cells(centers: &[Option<[f32; 2]>]) -> impl Iterator<Item = CellId> {
    (0..centers.len() as u16).map(CellId).filter(|cell| centers[cell.index()].is_some())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LayoutSpec {
    /// A rectangle if `walls` is `None`, and otherwise a map, even if the list is empty.
    Grid {
        width: usize,
        height: usize,
        walls: Option<Vec<usize>>,
        directions: Vec<String>,
    },
    Free {
        shape: Shape,
        centers: Vec<[f64; 2]>,
        directions: Vec<(String, Vec<Vec<CellId>>)>,
    },
}

impl LayoutSpec {
    pub fn from_layout(layout: &Layout) -> Self {
        let directions = layout.directions.iter();
        if let LayoutKind::Free(centers) = &layout.kind {
            let directions = directions.map(|direction| (direction.name.clone(), direction.lines.clone())).collect();
            return Self::Free { shape: layout.shape, centers: centers.clone(), directions };
        }
        let walls = (0..layout.cell_count()).filter(|&index| layout.is_wall(CellId(index as u16)));
        Self::Grid {
            width: layout.size.width,
            height: layout.size.height,
            walls: (layout.kind == LayoutKind::Map).then(|| walls.collect()),
            directions: directions.map(|direction| direction.name.clone()).collect(),
        }
    }

    /// The directions of the result have no key bindings, which always come from the base layout.
    pub fn build(self) -> Result<Layout> {
        match self {
            Self::Grid { width, height, walls, directions } => {
                Layout::grid(BoardSize::new(width, height)?, walls.as_deref(), &directions)
            }
            Self::Free { shape, centers, directions } => {
                let direction = |(name, lines)| Direction { name, keys: Vec::new(), lines };
                Layout::free(shape, centers, directions.into_iter().map(direction).collect())
            }
        }
    }

    /// Sorts the directions into the order of `base_layout`. Fails unless both have the same direction names.
    pub fn align_directions(&mut self, base_layout: &Layout) -> Result<()> {
        let find_index = |name: &str| base_layout.find_direction(name).map(|id| id.0);
        let names: Vec<&str> = match self {
            Self::Grid { directions, .. } => {
                directions.sort_by_key(|name| find_index(name));
                directions.iter().map(String::as_str).collect()
            }
            Self::Free { directions, .. } => {
                directions.sort_by_key(|(name, _)| find_index(name));
                directions.iter().map(|(name, _)| name.as_str()).collect()
            }
        };
        let expected = base_layout.direction_names();
        if names != expected {
            bail!(
                "a new board must keep the game's directions ({}), but has {}",
                expected.join(", "),
                names.join(", ")
            );
        }
        Ok(())
    }
}
