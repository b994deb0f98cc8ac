//! Cases for slide, afterstates, legal moves, spawn, step and symmetries.

use std::collections::HashMap;

use arbitrary::Arbitrary;
use tilefall::reference::{self, Grid};
use tilefall::{Boards, Direction, Error, MAX_EXPONENT, Merges, Moved, Rng, Shape};

use super::common::{Edit, Seeds, Size, below, compare, engines, flatten, grid};

/// A batch is cut to about this many cells, which keeps the fuzzer quick.
const CELLS: usize = 1500;

#[derive(Arbitrary, Debug)]
pub struct SlideCase {
    rows: Size,
    columns: Size,
    count: Size,
    tiles: Tiles,
    /// How many different tiles there are. Few make many merges.
    kinds: u8,
    /// How many cells in 8 are empty.
    empty: u8,
    /// One direction for all boards.
    direction: Option<u8>,
    /// Above 253, the batch is large enough to be split into tasks.
    bulk: u8,
    four_probability: u8,
    chained: bool,
    seed_each: bool,
    threaded: bool,
    seed: u16,
    edits: Vec<Edit>,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Tiles {
    /// From a tile up to 65536.
    Usual(u8),
    From(u8),
    Largest,
}

impl SlideCase {
    fn build(&self, rng: &mut Rng) -> (Shape, Vec<Grid>) {
        // A side of 129 is one past the limit.
        let columns = 1 + (self.columns.get() - 1) % 129;
        let rows = (1 + (self.rows.get() - 1) % 129).min(CELLS / columns);
        let bulk = if rows * columns <= 100 { self.bulk } else { self.bulk.min(253) };
        let count = match bulk {
            ..=239 => self.count.get().min(CELLS.div_ceil(rows * columns)),
            // Enough for long boards to go into lanes.
            240..=253 => 2 + rows.max(columns) / 3,
            _ => {
                ((1 << 16) / (rows * columns).max(16)).next_multiple_of(64) + self.count.get() % 16
            }
        };
        let kinds = [1, 1, 1, 2, 2, 3, 4, 6][usize::from(self.kinds % 8)];
        let lowest = match self.tiles {
            Tiles::Usual(n) => 1 + n % 16,
            Tiles::From(n) => 1 + n % (MAX_EXPONENT - kinds),
            Tiles::Largest => MAX_EXPONENT + 1 - kinds,
        };
        let mut cell = |_, _| {
            let empty = rng.below(8) < u32::from((self.empty % 14).saturating_sub(5));
            if empty { 0 } else { lowest + below(rng, kinds.into()) as u8 }
        };
        let distinct: Vec<Grid> =
            (0..count.min(131)).map(|_| grid(rows, columns, &mut cell)).collect();
        let mut boards: Vec<Grid> = distinct.into_iter().cycle().take(count).collect();
        let value =
            |n| if n < 253 { n % (MAX_EXPONENT + 1) } else { [49, 128, 255][usize::from(n - 253)] };
        self.edits.iter().take(8).for_each(|edit| edit.apply(&mut boards, value));
        if self.bulk == 255 {
            boards.reverse();
        }
        (Shape::new(rows, columns).unwrap(), boards)
    }

    pub fn check(&self) {
        let mut rng = Rng::new(self.seed.into());
        let (shape, before) = self.build(&mut rng);
        let directions: Vec<Direction> = match self.direction {
            Some(n) => vec![Direction::ALL[usize::from(n % 4)]],
            None => before.iter().map(|_| Direction::ALL[below(&mut rng, 4)]).collect(),
        };
        let seeds = Seeds::draw(self.seed_each, before.len(), &mut rng);
        let four = f64::from(self.four_probability) / 255.0;
        let merges = if self.chained { Merges::Chained } else { Merges::Once };
        let cells = flatten(&before);
        let boards = Boards::new(&cells, shape).unwrap();

        // A large batch repeats its boards, and the reference is slow.
        let mut known = HashMap::new();
        let mut four_moves = |board| {
            let after = |d| {
                reference::slide_with(board, d, merges)
                    .map(|(after, reward)| (after.concat(), reward))
            };
            known.entry(board).or_insert_with(|| Direction::ALL.map(after)).clone()
        };
        let moves: Option<Vec<_>> = before.iter().flat_map(&mut four_moves).collect();
        let mut spawned = before.clone();
        for (i, board) in spawned.iter_mut().enumerate() {
            reference::spawn(board, &mut seeds.stream(i), four);
        }
        let spawned = flatten(&spawned);
        // A large batch is sampled, at both ends.
        let sample = (0..before.len()).filter(|i| i.min(&(before.len() - 1 - i)) < &70);
        let turn = |i: usize| {
            let (mut board, direction) = (before[i].clone(), directions[i % directions.len()]);
            let (reward, moved) =
                reference::step(&mut board, direction, &mut seeds.stream(i), four);
            (
                i,
                board.concat(),
                (reward, moved, reference::legal_moves(&board)),
                reference::symmetries(&before[i]),
            )
        };
        let turns: Vec<_> = sample.filter(|_| moves.is_some()).map(turn).collect();

        for (backend, engine) in engines(self.threaded) {
            let (one, all) = (
                engine.slide_with(boards, &directions, merges),
                engine.afterstates_with(boards, merges),
            );
            let (legal, new) =
                (engine.legal_moves(boards), engine.spawn_with(boards, seeds.get(), four));
            let stepped = engine.step(boards, &directions, seeds.get(), four);
            let Some(moves) = &moves else {
                let sides_fit = shape.rows().max(shape.columns()) <= 128;
                let first =
                    cells.iter().position(|&cell| cell > MAX_EXPONENT).filter(|_| sides_fit);
                for error in [one.err(), all.err(), legal.err(), new.err(), stepped.err()] {
                    let located =
                        matches!(error, Some(Error::Invalid { index, .. }) if index == first);
                    assert!(located, "{backend} gave {error:?} for a fault at {first:?}");
                }
                continue;
            };
            let (one, all, legal, new) = (one.unwrap(), all.unwrap(), legal.unwrap(), new.unwrap());
            let part = |i: usize| i * shape.cells()..(i + 1) * shape.cells();
            let (stepped, images) = (stepped.unwrap(), engine.symmetries(boards).unwrap());
            for &(i, ref after, figures, ref expected) in &turns {
                let Moved { boards, rewards, moved, .. } = &stepped.after;
                compare(
                    format_args!("{backend}, step, board {i}: reward, moved, mask"),
                    &before[i],
                    (&boards[part(i)], (rewards[i], moved[i], stepped.masks[i])),
                    (after, figures),
                );
                assert_eq!(images.directions.len(), expected.len());
                for (s, (image, moves)) in expected.iter().enumerate() {
                    let ours = (&images.boards[part(i * expected.len() + s)], images.directions[s]);
                    compare(format_args!("image {s}"), &before[i], ours, (&image.concat(), *moves));
                }
            }
            for (i, board) in before.iter().enumerate() {
                let check = |what: &str, out: &Moved, at: usize, direction: Direction| {
                    let (after, reward) = &moves[4 * i + direction as usize];
                    let moved = after[..] != cells[part(i)];
                    compare(
                        format_args!(
                            "{backend}, {what} {direction:?}, board {i}: reward, moved, legal"
                        ),
                        board,
                        (
                            &out.boards[part(at)],
                            (out.rewards[at], out.moved[at], legal[i][direction as usize]),
                        ),
                        (after, (*reward, moved, moved)),
                    );
                };
                check("slide", &one, i, directions[i % directions.len()]);
                Direction::ALL
                    .into_iter()
                    .for_each(|d| check("afterstate", &all, 4 * i + d as usize, d));
                let what = format_args!("{backend}, spawn, board {i}");
                compare(what, board, (&new[part(i)], ()), (&spawned[part(i)], ()));
            }
        }
    }
}
