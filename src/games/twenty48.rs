//! 2048.

use std::ops::Range;

use fearless_simd::prelude::*;
use itertools::izip;

use super::game::{Game, Layout, Observation, Part, SKIP, Turn};
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Result, within};
use crate::lanes::{Size, store_first, with_first};
use crate::memory::collect;
use crate::random::{Rng, scale};
use crate::slide::single::{self, Slid, one_by_one};
use crate::slide::{Direction, MAX_SIDE, Merges, Odds, Rules2048, TileLanes, with_lanes};

/// The largest tile that a large board is said to hold. Making it takes 2^38 moves.
const TOP_EXPONENT: usize = 40;

/// The settings of 2048. Its actions are the numbers of the [`Direction`](crate::Direction)s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Game2048 {
    /// The number of rows, up to 128.
    pub rows: usize,
    /// The number of columns, up to 128.
    pub columns: usize,
    /// The rules that it is played by.
    pub rules: Rules2048,
}

impl Game2048 {
    /// The original game, without its stop at 2048.
    pub const CLASSIC: Self = Self { rows: 4, columns: 4, rules: Rules2048::CLASSIC };

    fn shape(&self) -> Shape {
        Shape::known(self.rows, self.columns)
    }

    fn odds(&self) -> Odds {
        Odds::new(self.rules.four_probability).expect("the settings have been checked")
    }

    /// The largest tile needs one of each smaller size down to 4 beside it, and another 4.
    fn top_exponent(&self) -> usize {
        (self.shape().cells() + 1).min(TOP_EXPONENT)
    }
}

/// The rules for a few games, or very large ones, one by one.
impl Game2048 {
    fn mask(&self, board: &[u8]) -> [u8; 4] {
        let moves = single::legal(board, self.shape());
        let alive = moves != [false; 4] && (!self.rules.lose_when_full || board.contains(&0));
        moves.map(|moves| u8::from(alive && (moves || self.rules.spawn_on_noop)))
    }

    fn play_each(&self, turn: Turn<()>) {
        let shape = self.shape();
        let odds = self.odds();
        let mut before = turn.boards[..shape.cells()].to_vec();
        for (i, board) in turn.boards.chunks_exact_mut(shape.cells()).enumerate() {
            let lost = (self.rules.spawn_on_noop || self.rules.lose_when_full)
                && self.mask(board) == [0; 4];
            let direction = Direction::ALL.get(usize::from(turn.actions[i])).filter(|_| !lost);
            let slid = direction.map_or_else(Slid::default, |&to| {
                before.copy_from_slice(board);
                single::slide(&before, board, shape, self.rules.merges, to)
            });
            let legal = slid.moved || (self.rules.spawn_on_noop && direction.is_some());
            if legal {
                single::spawn(board, &mut turn.rngs[i], odds);
            }
            let mask = self.mask(board);
            turn.masks[4 * i..][..4].copy_from_slice(&mask);
            turn.scores[i] = turn.scores[i].wrapping_add(slid.reward);
            turn.rewards[i] = slid.reward as f64;
            turn.illegal[i] = !legal;
            turn.over[i] = mask == [0; 4] || slid.largest >= self.rules.win_exponent();
        }
    }
}

/// The same rules in lanes.
impl Game2048 {
    /// 1 for each legal direction, and 1 in the lanes that have any.
    #[inline(always)]
    fn legal<S: Simd>(&self, lanes: &TileLanes<S, impl Size>) -> ([S::u8s; 4], S::u8s) {
        let [up, right, down, left] = lanes.legal();
        let mut alive = up | right | down | left;
        if self.rules.lose_when_full {
            alive &= lanes.has_room();
        }
        if self.rules.spawn_on_noop {
            return ([alive; 4], alive);
        }
        ([up & alive, right & alive, down & alive, left & alive], alive)
    }

    #[inline(always)]
    fn play_on<S: Simd>(&self, mut lanes: TileLanes<S, impl Size>, turn: Turn<()>) {
        let (width, cells) = (lanes.width(), lanes.area());
        let (zero, one) = (lanes.splat(0), lanes.splat(1));
        let odds = self.odds();
        let win = self.rules.win_exponent();
        for (actions, boards, rngs, scores, rewards, illegal, over, masks) in izip!(
            turn.actions.chunks(width),
            turn.boards.chunks_mut(width * cells),
            turn.rngs.chunks_mut(width),
            turn.scores.chunks_mut(width),
            turn.rewards.chunks_mut(width),
            turn.illegal.chunks_mut(width),
            turn.over.chunks_mut(width),
            turn.masks.chunks_mut(4 * width),
        ) {
            lanes.load(boards);
            let mut actions = lanes.vector(actions);
            let mut legal = zero;
            // Under the classic rules, an action is legal exactly if it moves something.
            if self.rules.spawn_on_noop || self.rules.lose_when_full {
                actions |= self.legal(&lanes).1.simd_eq(zero).select(lanes.splat(SKIP), zero);
                if self.rules.spawn_on_noop {
                    legal = actions.simd_eq(SKIP).select(zero, one);
                }
            }
            legal |= lanes.slide(actions);
            lanes.spawn(legal, rngs, odds);
            lanes.store(boards, 1);

            let points = lanes.rewards();
            store_first(&points[..width], rewards, |points| points as f64);
            with_first!(width, scores => for (score, &points) in izip!(scores, &points) {
                *score = score.wrapping_add(points);
            });

            let (mask, alive) = self.legal(&lanes);
            lanes.store_fours(mask, masks, |byte| byte);
            let goes_on = lanes.largest_made().simd_ge(win).select(zero, alive);
            store_first(legal.as_slice(), illegal, |legal| legal == 0);
            store_first(goes_on.as_slice(), over, |goes_on| goes_on == 0);
        }
    }
}

impl Game for Game2048 {
    const SEATS: usize = 1;
    type State = ();
    type Opening = ();
    type Scratch = ();

    fn layout(&self) -> Result<Layout> {
        let Self { rows, columns, rules } = *self;
        let Rules2048 { four_probability, spawn_on_noop, lose_when_full, .. } = rules;
        let shape = Shape::with_limit(rows, columns, MAX_SIDE)?;
        within("the number of cells", shape.cells(), 2..=MAX_SIDE * MAX_SIDE)?;
        self.rules.check()?;
        Ok(Layout {
            label: format!(
                "2048 {rows}x{columns} with four_probability={four_probability:.10}, \
                 spawn_on_noop={spawn_on_noop}, win_tile={}, lose_when_full={lose_when_full}{}",
                self.rules.win_tile.unwrap_or(0),
                if self.rules.merges == Merges::Chained { ", chain_merges=true" } else { "" }
            ),
            shape,
            actions: 4,
            channels: self.top_exponent() + 1,
            state_bytes: 0,
            parts: vec![Part::new("board", &[rows, columns])],
            counts: Vec::new(),
            note: None,
        })
    }

    /// Two spawns, with no need to look for the empty cells.
    fn deal(&self, board: &mut [u8], (): &mut (), rng: &mut Rng) {
        let odds = self.odds();
        let bits = [rng.bits(), rng.bits()];
        let first = scale(bits[0], board.len() as u32);
        let second = scale(bits[1], board.len() as u32 - 1);
        board.fill(0);
        board[first as usize] = odds.tile(bits[0]);
        board[(second + u32::from(second >= first)) as usize] = odds.tile(bits[1]);
    }

    fn admit(&self, _: &Engine, boards: Boards, first: usize) -> Result<Vec<u8>> {
        let top = self.top_exponent();

        // With a larger sum, the tiles could merge into one that no observation has room for.
        let most = if top == TOP_EXPONENT { 1 << top } else { (2 << top) - 4 };
        for (slot, board) in (first..).zip(boards.chunks(1)) {
            within("the sum of the tiles of board", tile_sum(board), 2..=most)
                .map_err(|error| error.at(slot))?;
        }
        collect(boards.cells().len(), boards.cells().iter().copied())
    }

    fn could_hold(&self, boards: &[u8]) -> bool {
        // That of the fullest board, which has each tile from 4 up. No step passes it.
        let most = (2 << self.top_exponent()) - 4;
        boards.chunks_exact(self.shape().cells()).all(|board| tile_sum(board) <= most)
    }

    fn masks(&self, engine: &Engine, boards: &[u8], _: &[()], masks: &mut [u8]) {
        let shape = self.shape();
        if one_by_one(engine.backend, shape, masks.len() / 4) {
            for (board, mask) in izip!(boards.chunks_exact(shape.cells()), masks.as_chunks_mut().0)
            {
                *mask = self.mask(board);
            }
            return;
        }
        with_lanes!(engine.backend, shape, mut lanes => {
            let (width, cells) = (lanes.width(), lanes.area());
            for (boards, masks) in boards.chunks(width * cells).zip(masks.chunks_mut(4 * width)) {
                lanes.load(boards);
                lanes.store_fours(self.legal(&lanes).0, masks, |byte| byte);
            }
        });
    }

    fn play(&self, engine: &Engine, (): &(), turn: Turn<()>) -> Result<()> {
        let shape = self.shape();
        if one_by_one(engine.backend, shape, turn.actions.len()) {
            self.play_each(turn);
        } else {
            let backend = engine.backend.narrowed(turn.actions.len());
            with_lanes!(backend, shape, self.rules.merges, lanes => self.play_on(lanes, turn));
        }
        Ok(())
    }

    fn observe(
        &self,
        _: &Engine,
        boards: &[u8],
        _: &[()],
        _: Range<usize>,
        seen: &mut Observation,
    ) {
        seen.parts[0].extend_from_slice(boards);
    }

    fn write_state(&self, (): &(), _: &mut [u8]) {}

    fn read_state(&self, _: &[u8]) -> Option<()> {
        Some(())
    }
}

fn tile_sum(board: &[u8]) -> u64 {
    board.iter().map(|&exponent| (1 << exponent) & !1).sum()
}
