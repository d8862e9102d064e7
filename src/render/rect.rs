/// A rectangle in integer pixels. The origin is at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// A negative `width` or `height` is clamped to 0.
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width: width.max(0), height: height.max(0) }
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn area(self) -> i64 {
        i64::from(self.width) * i64::from(self.height)
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn center(self) -> [f32; 2] {
        [self.x as f32 + self.width as f32 / 2.0, self.y as f32 + self.height as f32 / 2.0]
    }

    pub fn contains(self, [x, y]: [f32; 2]) -> bool {
        (self.x as f32..self.right() as f32).contains(&x) && (self.y as f32..self.bottom() as f32).contains(&y)
    }

    pub fn intersection(self, other: Self) -> Self {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        Self::new(x, y, self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y)
    }

    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub fn inset(self, x: i32, y: i32) -> Self {
        Self::new(self.x + x, self.y + y, self.width - 2 * x, self.height - 2 * y)
    }

    pub fn translated(self, x: i32, y: i32) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// Returns a rectangle of the given size with the same center.
    pub fn centered(self, width: i32, height: i32) -> Self {
        Self::new(self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height)
    }

    /// Removes a strip of `height` from the bottom, and returns the strip.
    pub fn split_off_bottom(&mut self, height: i32) -> Self {
        let height = height.clamp(0, self.height);
        self.height -= height;
        Self { y: self.bottom(), height, ..*self }
    }
}
