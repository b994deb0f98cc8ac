//! Cases for endgame tables: small stages that are really solved, and play by made-up tables.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use arbitrary::Arbitrary;
use reference::endgames::{TwinStage, endgame_values, free_sum};
use reference::{Grid, likeliest, symmetries};
use tilefall::solver::{Endgames, Stage, StageTable};
use tilefall::{Engine, MAX_EXPONENT, Rng};

use super::choices::assert_first_best;
use super::recipes::{Effort, Mistake, Scale, below, grid};
use super::sample::Sample;
use super::setup::{Setup, expect};
use super::solver::{board_of, key_of};

#[derive(Arbitrary, Debug)]
pub struct EndgamesCase {
    /// Below 32, a stage is solved.
    kind: u8,
    locks: u8,
    goal: u8,
    /// The widths of the passes, or else the depth and how much the tables know.
    sizes: [u8; 2],
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
}

impl EndgamesCase {
    pub fn check(&self) {
        if self.kind < 32 { self.check_table() } else { self.check_play() }
    }

    fn check_table(&self) {
        let stage = Stage { locks: 1 + usize::from(self.locks % 3), goal: 2 + self.goal % 5 };
        let [first, last] = self.sizes.map(|size| 1 + usize::from(size) % self.effort.of(4));
        let solve =
            |engine: &Engine, stage: Stage| stage.solve(engine, &[first, last], &|_| Ok(()));
        let engine = Engine::default().threads(1);
        expect(Some(("locks", None)), solve(&engine, Stage { locks: 4, ..stage }));
        expect(Some(("goal", None)), solve(&engine, Stage { goal: 13, ..stage }));

        let table = solve(&engine, stage).unwrap();
        let kept = afterstates(&table);
        let twin = TwinStage::new(stage, kept.clone());
        for (after, &ours) in kept.iter().zip(table.values.iter()) {
            let right = twin.share(after);
            assert!((f64::from(ours) - right).abs() < 1e-6, "{after:?} has {ours}, not {right}");
        }
        assert_eq!(table, table_of(stage, &kept, &table.values, table.starts.len()));

        let draft = stage.solve(&engine, &[first], &|_| Ok(())).unwrap();
        let guide = afterstates(&draft).into_iter().zip(draft.values.iter().copied()).collect();
        let set_of = |table| BTreeSet::from_iter(afterstates(table));
        assert_eq!(set_of(&draft), likeliest(stage, first, 1.0, &BTreeMap::new()));
        assert_eq!(set_of(&table), likeliest(stage, last, 0.5, &guide));
        self.setup.check(None, |engine| solve(engine, stage), |ours| assert_eq!(ours, table));
    }

    fn check_play(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let boards = Vec::from_iter((0..1 + below(rng, 2)).map(|_| self.board(rng)));
        let mut depth = 1 + usize::from(self.sizes[0]) % self.effort.of(2).min(4);

        // The tables are made of the answers that the twin was given.
        let asked = RefCell::new(BTreeSet::new());
        let made_up = |after: &Grid| {
            let rng = &mut Rng::new(crc32fast::hash(&after.concat()).into());
            (rng.below(200) < self.sizes[1].into()).then(|| rng.below(65) as f32 / 64.0)
        };
        let table = |stage: Stage, after: &Grid| {
            let number = Stage::ALL.iter().position(|&each| each == stage).unwrap();
            let value = made_up(after).filter(|_| free_sum(stage, after) < 8192)?;
            asked.borrow_mut().insert((number, after.clone()));
            Some(f64::from(value))
        };
        let right = Vec::from_iter(boards.iter().map(|it| endgame_values(it, depth, &table)));
        let endgames = Endgames(std::array::from_fn(|number| {
            let (stage, asked) = (Stage::ALL[number], asked.borrow());
            let mut kept = Vec::from_iter(asked.iter().filter(|it| it.0 == number).map(|it| &it.1));
            kept.sort_by_key(|after| (free_sum(stage, after), key_of(after)));
            let values = Vec::from_iter(kept.iter().filter_map(|after| made_up(after)));
            let layers = kept.last().map_or(0, |after| free_sum(stage, after) as usize / 2 + 1);
            table_of(stage, &Vec::from_iter(kept.into_iter().cloned()), &values, layers + 1)
        }));

        let count = boards.len() + below(rng, 3);
        let mut sample = Sample::new(boards, Scale { count: Some(count), shape: None }, rng);
        let fault = self.mistake.among(&["boards", "depth", "a board"]).map(|name| {
            match name {
                "boards" => return sample.spoil(name, MAX_EXPONENT, rng),
                "depth" => depth = [0, 13][below(rng, 2)],
                _ => sample = Sample::new(vec![vec![vec![1; 8]; 2]], Scale::default(), rng),
            }
            (name, None)
        });
        let choose = |engine: &Engine| endgames.choose(engine, sample.boards(), depth);
        self.setup.over(count).check(fault, choose, |ours| {
            assert_eq!(ours.values.len(), count);
            assert_first_best(&ours);
            for (ours, right) in ours.values.iter().zip(right.iter().cycle()) {
                let close = |i: usize| ours[i] == right[i] || (ours[i] - right[i]).abs() < 1e-12;
                assert!((0..4).all(close), "the values are {ours:?}, and not {right:?}");
            }
        });
    }

    /// Large tiles, mostly in order, and a goal or its halves among small ones. It is then turned.
    fn board(&self, rng: &mut Rng) -> Grid {
        let empty = below(rng, 6);
        let mut board =
            grid(4, 4, |_, _| if below(rng, 12) < empty { 0 } else { 1 + rng.below(6) as u8 });
        let smallest = [9, 10, 10, 10, 11, 12, 13, 30][usize::from(self.goal % 8)];
        let mut tile = smallest;
        for column in (0..usize::from(self.locks % 4)).rev() {
            board[0][column] = tile;
            tile += [0, 1, 1, 1, 1, 1, 2, 3][below(rng, 8)];
        }
        for _ in 0..below(rng, 3) {
            let cell = 1 + below(rng, 7);
            board[cell / 4][cell % 4] = smallest.min(12) - rng.below(2) as u8;
        }
        symmetries(&board).swap_remove(below(rng, 8)).0
    }
}

fn afterstates(table: &StageTable) -> Vec<Grid> {
    table.keys.iter().map(|&key| board_of(key, 4, 4)).collect()
}

/// A table of these afterstates, which must be in order, with so many `starts`.
fn table_of(stage: Stage, kept: &[Grid], values: &[f32], starts: usize) -> StageTable<'static> {
    let places = Vec::from_iter(kept.iter().map(|after| (free_sum(stage, after), key_of(after))));
    assert!(places.is_sorted_by(|a, b| a < b));
    let start = |layer| places.partition_point(|&(sum, _)| sum < 2 * layer) as u64;
    StageTable {
        keys: places.iter().map(|&(_, key)| key).collect(),
        values: values.to_vec().into(),
        starts: (0..starts as u64).map(start).collect(),
    }
}
