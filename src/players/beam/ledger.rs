//! What each first placement has led to, in one future.

use super::ACTIONS;
use super::aim::Aim;
use super::judge::LINK;
use crate::bits::set_bits;

/// Far below the value of any field.
const LOST: i32 = -100 * LINK;

/// A set of first placements, a bit for each action.
pub(super) type Roots = u32;

#[derive(Clone)]
pub(super) struct Ledger {
    /// The value of each root's best field at the present depth, or a guess if it has none left.
    built: [i32; ACTIONS],
    /// The value of the best chain that each has fired at any depth.
    fired: [i32; ACTIONS],
}

impl Ledger {
    pub const NEW: Self = Self { built: [LOST; ACTIONS], fired: [i32::MIN; ACTIONS] };

    /// Starts the next depth, where the worst field kept is worth `floor`, if any is alive.
    ///
    /// A root that gets no field there ranks below all that the beam keeps. Roots that dropped out
    /// earlier rank lower still, so when every line is lost, the one that lasts longest is chosen.
    pub fn deepen(&mut self, floor: Option<i32>) {
        self.built = self.built.map(|value| value.min(floor.unwrap_or(LOST)) - 1);
    }

    /// Notes a field that `roots` lead to at the present depth.
    pub fn build(&mut self, roots: Roots, value: i32) {
        raise(&mut self.built, roots, value);
    }

    /// Notes a chain that `roots` lead to.
    pub fn fire(&mut self, roots: Roots, value: i32) {
        raise(&mut self.fired, roots, value);
    }

    pub fn value(&self, action: usize, aim: Aim) -> i32 {
        aim.of_root(self.built[action], self.fired[action])
    }
}

fn raise(values: &mut [i32; ACTIONS], roots: Roots, value: i32) {
    for root in set_bits(roots) {
        values[root] = values[root].max(value);
    }
}
