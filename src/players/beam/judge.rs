//! How promising a field is: the best chain that a few more puyos would set off, and its build.
//!
//! The weights come from an evolution strategy: pairs of opposite random changes played the same
//! known sequence with a narrow beam, and the weights moved towards the longer chains.

use itertools::{Itertools, izip};

use super::bitboards::{Bitboards, Cells, VISIBLE, around, count, left, up};
use super::{COLOURS, COLUMNS, Field, GAME};
use crate::backend::{Backend, dispatch};
use crate::bits::set_bits;
use crate::boards::Shape;
use crate::engine::{Engine, Poller};
use crate::error::Result;
use crate::games::puyo::{Placement, Reach, Resolver};

/// Each link of the best chain. This sets the scale of all other weights.
pub(super) const LINK: i32 = 1000;
/// Each puyo that its trigger lacks.
const MISSING: i32 = -100;
/// Each row under its trigger: a high trigger is not easily buried.
const TRIGGER_HEIGHT: i32 = 220;
/// Each puyo that the chain leaves behind.
const SPARE: i32 = -50;
/// Each two of those that touch and match, since more links grow from them.
const SPARE_BOND: i32 = 240;

/// Each two puyos of one colour side by side.
const ACROSS: i32 = 100;
/// Each two puyos of one colour, one on the other.
const UPRIGHT: i32 = 60;
/// Each puyo that is garbage or hidden.
const DEAD_WEIGHT: i32 = -120;
/// Each row of difference between neighbouring columns.
const STEP: i32 = -70;
/// The square of that difference.
const CLIFF: i32 = -12;
/// Each row by which the outer columns stand above the middle ones.
const BOWL: i32 = 40;
/// Each row by which a column passes its [`SAFE_HEIGHTS`].
const CROWDED: i32 = -150;

/// Pairs enter in the third column, and must get past the others.
const SAFE_HEIGHTS: [i32; COLUMNS] = [13, 11, 9, 10, 11, 13];
/// The most puyos that a trigger may lack.
const MAX_MISSING: usize = 3;
/// From the bit of one stack, those of the taller stacks in its column.
const TALLER: u32 = 1 << COLUMNS | 1 << (2 * COLUMNS);
/// The fields whose probes are resolved together.
const BATCH: usize = 128;

/// Working space for rating fields.
pub(super) struct Judge<'a> {
    backend: Backend,
    resolver: Resolver,
    poller: Poller<'a>,
    /// Copies of the fields, each with puyos added that set off one group.
    probes: Vec<Field>,
    /// For each probe, the field that it copies and the worth of its trigger.
    triggers: Vec<(usize, i32)>,
}

impl<'a> Judge<'a> {
    pub fn new(engine: &'a Engine) -> Result<Self> {
        Ok(Self {
            backend: engine.backend,
            resolver: Resolver::new(engine.backend, &GAME, BATCH)?,
            poller: Poller::new(engine),
            probes: Vec::new(),
            triggers: Vec::new(),
        })
    }

    /// The value of each field. All must be at rest.
    pub fn rate(&mut self, fields: &[Field]) -> Result<Vec<i32>> {
        // No vectors are used, but CPUs that have them also count bits in one step.
        dispatch!(self.backend, _simd => self.rate_here(fields))
    }

    #[inline(always)]
    fn rate_here(&mut self, fields: &[Field]) -> Result<Vec<i32>> {
        let mut values = Vec::with_capacity(fields.len());
        for fields in fields.chunks(BATCH) {
            self.probes.clear();
            self.triggers.clear();
            let all_bits = fields.iter().map(Bitboards::of).collect_vec();
            for (index, (field, bits)) in izip!(fields, &all_bits).enumerate() {
                self.probe(index, field, bits);
            }
            let chains = self.resolver.lengths(self.probes.as_flattened_mut(), &mut self.poller)?;

            // The worth of each field's best chain, and what that leaves behind.
            let mut best = fields.iter().map(|field| (0, field)).collect_vec();
            for (&(index, trigger), rest, links) in izip!(&self.triggers, &self.probes, chains) {
                let chain = LINK * links as i32 + trigger;
                if chain > best[index].0 {
                    best[index] = (chain, rest);
                }
            }
            for (bits, (chain, rest)) in izip!(&all_bits, best) {
                values.push(chain + spare(&Bitboards::of(rest)) + bonds(bits) + skyline(bits));
            }
        }
        Ok(values)
    }

    /// Adds a probe for each group that a short stack of its colour would complete.
    #[inline(always)]
    fn probe(&mut self, index: usize, field: &Field, bits: &Bitboards) {
        let reach = Reach::of(field, Shape::PUYO);
        // For each number of puyos and each column: a stack of them, and the cells that it touches.
        let mut stacks = [(0, 0); MAX_MISSING * COLUMNS];
        for column in (0..COLUMNS).filter(|&column| reach.allows(Placement::of(column, COLUMNS))) {
            let mut added = bits.landing(column);
            for stack in stacks[column..].iter_mut().step_by(COLUMNS) {
                *stack = (added, around(added));
                added |= up(added) & VISIBLE;
            }
        }
        for colour in 1..=COLOURS {
            let own = bits.colour(colour);
            let mut tried = 0;
            // Which stacks touch the colour cannot be guessed, so they are listed without a branch.
            let mut waiting = 0u32;
            for (i, (_, beside)) in stacks.iter().enumerate() {
                waiting |= u32::from(beside & own != 0) << i;
            }
            while waiting != 0 {
                let i = waiting.trailing_zeros() as usize;
                let (missing, column) = (1 + i / COLUMNS, i % COLUMNS);
                let (added, beside) = stacks[i];
                waiting &= waiting - 1;
                // No group at rest has more than three puyos, so two steps find them all.
                let touched = beside & own;
                let group = touched | (around(touched) & own);
                let group = group | (around(group) & own);
                if (touched & !tried == 0) | (count(group | added) < GAME.k as i32) {
                    continue;
                }
                tried |= group;
                waiting &= !(TALLER << i);
                // With nothing on top of it, a group has no second link.
                if up(group) & bits.filled & !group != 0 {
                    let worth = MISSING * missing as i32 + TRIGGER_HEIGHT * bits.height(column);
                    self.probes.push(painted(*field, added, colour));
                    self.triggers.push((index, worth));
                }
            }
        }
    }
}

#[inline(always)]
fn painted(mut field: Field, cells: Cells, colour: u8) -> Field {
    for cell in set_bits(cells) {
        field[cell] = colour;
    }
    field
}

#[inline(always)]
fn spare(rest: &Bitboards) -> i32 {
    SPARE * count(rest.coloured) + SPARE_BOND * (count(rest.alike(left)) + count(rest.alike(up)))
}

#[inline(always)]
fn bonds(bits: &Bitboards) -> i32 {
    ACROSS * count(bits.alike(left))
        + UPRIGHT * count(bits.alike(up))
        + DEAD_WEIGHT * count(bits.filled & !bits.coloured)
}

#[inline(always)]
fn skyline(bits: &Bitboards) -> i32 {
    let heights: [i32; COLUMNS] = std::array::from_fn(|column| bits.height(column));
    let outer = heights[0] + heights[5];
    let middle = heights[2] + heights[3];
    let steps = heights.windows(2).map(|pair| (pair[0] - pair[1]).abs());
    let excess = izip!(heights, SAFE_HEIGHTS).map(|(height, safe)| (height - safe).max(0));
    steps.map(|step| STEP * step + CLIFF * step * step).sum::<i32>()
        + BOWL * (outer - middle)
        + CROWDED * excess.sum::<i32>()
}
