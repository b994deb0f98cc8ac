//! Where a pair can go, and where it lands.

use crate::boards::Shape;

/// The columns of a pair's halves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    axis: usize,
    child: usize,
    child_below: bool,
}

impl Placement {
    #[inline(always)]
    pub fn of(action: usize, columns: usize) -> Self {
        let (below, right, left) = (columns, 2 * columns, 3 * columns - 1);
        let past = |first: usize| usize::from(action >= first);
        let axis = action - (past(below) + past(right)) * columns - past(left) * (columns - 2);
        let child = axis + past(right) - 2 * past(left);
        Self { axis, child, child_below: (below..right).contains(&action) }
    }

    /// Drops both halves on a field that has no gaps. A half with no room is discarded.
    #[inline(always)]
    pub fn land(self, field: &mut [u8], shape: Shape, [axis, child]: [u8; 2]) {
        let (first, second) = if self.child_below { (child, axis) } else { (axis, child) };
        let room =
            |column| field.chunks_exact(shape.columns()).filter(|row| row[column] == 0).count();
        let rooms =
            [room(self.axis), room(self.child).saturating_sub((self.axis == self.child).into())];
        for (column, room, colour) in [(self.axis, rooms[0], first), (self.child, rooms[1], second)]
        {
            if room > 0 {
                field[(room - 1) * shape.columns() + column] = colour;
            }
        }
    }
}

/// The columns that a pair can get to, a bit each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    columns: usize,
    open: u64,
    /// The open columns with room for the axis on top of the child.
    roomy: u64,
}

impl Reach {
    /// The reach on a field that has no gaps.
    ///
    /// Pairs enter in the middle, and none does once that column is full to the last visible row.
    /// A column as full as that is climbed only with a kick: off the column before it, if that is at
    /// most a row lower, or off the one before that, if it is full too. A column that reaches the
    /// hidden row blocks the way.
    #[inline(always)]
    pub fn of(field: &[u8], shape: Shape) -> Self {
        let columns = shape.columns();
        let filled = |row: usize| {
            let cells = field[row * columns..][..columns].iter().rev();
            cells.fold(0, |bits, &cell| 2 * bits + u64::from(cell != 0))
        };
        let (full, entry) = (filled(1), 1 << ((columns - 1) / 2));
        let all = (1 << columns) - 1;
        if full == 0 {
            return Self { columns, open: all, roomy: all };
        }
        let (blocked, high) = (filled(0), filled(2));
        let rightwards = all & !blocked & (!full | high << 1 | full << 2);
        let leftwards = all & !blocked & (!full | high >> 1 | full >> 2);
        let mut open = entry & !full;
        for _ in 0..columns / 2 {
            open |= (open << 1 & rightwards & !(entry - 1)) | (open >> 1 & leftwards & (entry - 1));
        }
        Self { columns, open, roomy: open & !full }
    }

    pub fn is_dead(self) -> bool {
        self.open == 0
    }

    #[inline(always)]
    pub fn allows(self, placement: Placement) -> bool {
        let columns = if placement.child_below { self.roomy } else { self.open };
        (columns >> placement.axis) & (columns >> placement.child) & 1 == 1
    }

    /// Writes for each action whether it is legal.
    #[inline(always)]
    pub fn write<T: From<bool> + Copy>(self, mask: &mut [T]) {
        if self.roomy == (1 << self.columns) - 1 {
            return mask.fill(true.into());
        }
        for (action, legal) in mask.iter_mut().enumerate() {
            *legal = self.allows(Placement::of(action, self.columns)).into();
        }
    }
}
