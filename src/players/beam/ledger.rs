//! What each first placement has led to, in one future.

use super::ACTIONS;
use super::judge::LINK;
use crate::bits::set_bits;

/// The bonus for firing the chain aimed at, which outweighs any field that only promises one.
const LONG: i32 = 12_000;
/// The bonus for firing any other, which leaves that as a last resort.
const SHORT: i32 = -4000;
/// Far below the value of any field.
const LOST: i32 = -100 * LINK;

/// A set of first placements, a bit for each action.
pub(super) type Roots = u32;

/// The terms for a chain that is fired at one depth.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub cost: i32,
    /// So many links are worth firing.
    pub goal: i32,
}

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

    /// Notes a chain that `roots` lead to. A single link is only housekeeping.
    pub fn fire(&mut self, roots: Roots, links: i32, Shot { cost, goal }: Shot) {
        if links > 1 {
            let bonus = if links >= goal { LONG } else { SHORT };
            raise(&mut self.fired, roots, LINK * links + bonus - cost);
        }
    }

    pub fn value(&self, action: usize) -> i32 {
        self.built[action].max(self.fired[action])
    }
}

fn raise(values: &mut [i32; ACTIONS], roots: Roots, value: i32) {
    for root in set_bits(roots) {
        values[root] = values[root].max(value);
    }
}
