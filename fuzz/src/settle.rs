//! Cases for settle, trace, fall and groups.

use arbitrary::Arbitrary;
use reference::Grid;
use tilefall::{Boards, Engine, Rng, SettleRules, Trace};

use super::patterns::Pattern;
use super::recipes::{Edit, Effort, Mistake, Scale, Size, below};
use super::sample::{STALE, Sample, same};
use super::setup::{Fault, Setup, expect};

/// A large board is judged only if its cells times its rounds are fewer than this.
const CELL_ROUNDS: usize = 500_000;

#[derive(Arbitrary, Debug)]
pub struct SettleCase {
    call: Call,
    pattern: Pattern,
    k: K,
    rows: Size,
    columns: Size,
    count: Size,
    colours: u8,
    /// Multiplies the colours, to reach the high bit planes.
    spread: Option<u8>,
    garbage: Option<u8>,
    hidden_rows: Option<u8>,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    edits: Vec<Edit>,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Call {
    Settle,
    Trace,
    FallAndGroups,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum K {
    Tiny(u8),
    Small(u8),
    /// The size of one of the first board's larger groups, or one more.
    Exact {
        rank: u8,
        miss: bool,
    },
    Any(u16),
}

impl SettleCase {
    pub fn check(&self) {
        self.check_at(self.effort.scale());
        if matches!(self.k, K::Exact { .. }) && self.seed.is_multiple_of(4) {
            self.check_crowd();
        }
    }

    /// Large groups in many narrow boards take a path of their own, which small cases miss.
    fn check_crowd(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let rows = 4 + below(rng, 24);
        let columns = 1 + below(rng, 17);
        let colours = 2 + usize::from(self.colours % 2);
        let boards = Vec::from_iter((0..5).map(|_| self.pattern.draw(rows, columns, colours, rng)));
        let scale = Scale { count: Some(5 + below(rng, 80)), shape: None };
        let sample = Sample::new(boards, scale, rng);
        let (rules, fault) = self.rules(sample.first());
        self.check_settle(&sample, rules, fault);
    }

    pub(crate) fn check_at(&self, scale: Scale) {
        let rng = &mut Rng::new(self.seed.into());
        let sample = Sample::new(self.boards(scale, rng), scale, rng);
        if let Call::FallAndGroups = self.call {
            return self.check_steps(&sample);
        }
        let (rules, fault) = self.rules(sample.first());
        if scale.shape.is_some() && fault.is_none() && takes_long(sample.first(), rules) {
            return;
        }
        if let Call::Trace = self.call {
            let first = Boards::new(&sample.cells[..sample.shape.cells()], sample.shape).unwrap();
            let judge = |trace| judge_trace(&trace, sample.first(), rules);
            if sample.count() > 1 {
                expect(
                    Some(("the number of boards", None)),
                    Engine::default().trace(sample.boards(), rules),
                );
            }
            return self.setup.check(fault, |engine| engine.trace(first, rules), judge);
        }
        self.check_settle(&sample, rules, fault);
    }

    fn check_settle(&self, sample: &Sample, rules: SettleRules, fault: Option<Fault>) {
        let right = sample.ask(fault, |_, board| {
            let mut board = board.clone();
            let rounds = reference::settle(&mut board, rules).unwrap();
            let groups = rounds.iter().flat_map(|round| &round.groups);
            (board.concat(), rounds.len() as i64, groups.map(|group| group.1 as i64).sum())
        });
        self.setup.over(sample.count()).check(
            fault,
            |engine| engine.settle(sample.boards(), rules),
            |ours| {
                right.same(&format!("the end with {rules:?}"), &ours.boards, |right| &right.0);
                right.same("the chains", &ours.chains, |right| [right.1]);
                right.same("the cleared tiles", &ours.cleared, |right| [right.2]);
            },
        );
    }

    fn check_steps(&self, sample: &Sample) {
        let right = sample.ask(None, |_, board| {
            let (mut fallen, groups) = (board.clone(), reference::groups(board));
            reference::fall(&mut fallen);
            (fallen.concat(), groups.into_iter().unzip::<_, _, Vec<_>, Vec<_>>())
        });
        self.setup.over(sample.count()).check(
            None,
            |engine| {
                let mut after = vec![STALE; sample.cells.len()];
                engine.fall(sample.boards(), &mut after).map(|()| after)
            },
            |ours| {
                right.same("the fall", &ours, |right| &right.0);
            },
        );
        self.setup.over(sample.count()).check(
            None,
            |engine| {
                let mut labels = vec![-1; sample.cells.len()];
                let mut sizes = labels.clone();
                engine.groups(sample.boards(), &mut labels, &mut sizes).map(|()| (labels, sizes))
            },
            |(labels, sizes)| {
                right.same("the labels", &labels, |right| &right.1.0);
                right.same("the sizes", &sizes, |right| &right.1.1);
            },
        );
    }

    fn paint(&self, colour: u8) -> u8 {
        colour.wrapping_mul(self.spread.unwrap_or(1) | 1)
    }

    fn boards(&self, scale: Scale, rng: &mut Rng) -> Vec<Grid> {
        // Palindromes take a round for every two rows.
        let slow = matches!(self.pattern, Pattern::Palindromes) || scale.count.is_some();
        let cells = if slow { self.effort.of(32).min(256) } else { self.effort.of(128) };
        let columns = self.columns.get().min(cells);
        let (rows, columns) =
            scale.shape.unwrap_or((self.rows.get().min(2 * cells / columns), columns));
        let count = self.count.get().min(cells.div_ceil(rows * columns));
        let colours = if self.colours < 240 { 1 + usize::from(self.colours % 6) } else { 255 };
        let mut boards: Vec<Grid> =
            (0..count).map(|_| self.pattern.draw(rows, columns, colours, rng)).collect();
        self.edits.iter().for_each(|edit| edit.apply(&mut boards, |value| value % 8));
        boards.iter_mut().flatten().flatten().for_each(|cell| *cell = self.paint(*cell));
        boards
    }

    fn rules(&self, first: &Grid) -> (SettleRules, Option<Fault>) {
        let rows = first.len();
        let hidden_rows = |n: u8| usize::from(if n < 192 { n % 3 } else { n }) % (rows + 1);
        let mut rules = SettleRules {
            k: 1,
            garbage: self.garbage.map(|n| if n < 224 { self.paint(1 + n % 4) } else { n }),
            hidden_rows: self.hidden_rows.map_or(0, hidden_rows),
        };
        rules.k = match self.k {
            K::Tiny(k) => [4, 4, 4, 3, 3, 2, 2, 1][usize::from(k % 8)],
            K::Small(k) => 5 + usize::from(k % 14),
            K::Any(k) => 1 + usize::from(k),
            K::Exact { rank, miss } => {
                let mut fallen = first.clone();
                reference::fall(&mut fallen);
                let groups = reference::round(&fallen, rules).map_or(vec![], |round| round.groups);
                let mut sizes: Vec<usize> = groups.iter().map(|group| group.1).collect();
                sizes.sort_unstable_by(|a, b| b.cmp(a));
                sizes.dedup();
                sizes.get(usize::from(rank % 4) % sizes.len().max(1)).unwrap_or(&1)
                    + usize::from(miss)
            }
        };
        let wrong = self.mistake.among(&[
            ("k", SettleRules { k: 0, ..rules }),
            ("garbage", SettleRules { garbage: Some(0), ..rules }),
            ("hidden_rows", SettleRules { hidden_rows: rows + 1, ..rules }),
        ]);
        wrong.map_or((rules, None), |(name, rules)| (rules, Some((name, None))))
    }
}

/// Whether the reference would take too long over a large board.
pub fn takes_long(board: &Grid, rules: SettleRules) -> bool {
    let mut board = board.clone();
    (0..CELL_ROUNDS / (board.len() * board[0].len())).all(|_| {
        reference::fall(&mut board);
        reference::round(&board, rules).map(|round| board = round.holed).is_some()
    })
}

pub fn judge_trace(trace: &Trace, given: &Grid, rules: SettleRules) {
    let mut board = given.clone();
    reference::fall(&mut board);
    same(format_args!("the start of a trace"), given, &trace.start, &board.concat());
    for (number, traced) in (1..).zip(&trace.rounds) {
        let mut after = reference::round(&board, rules).expect("the trace is too long").holed;
        let vanished =
            Vec::from_iter(board.iter().flatten().zip(after.iter().flatten()).map(|(a, b)| a != b));
        reference::fall(&mut after);
        same(format_args!("round {number}, {rules:?}"), &board, &traced.vanished, &vanished);
        same(format_args!("round {number}, {rules:?}"), &board, &traced.board, &after.concat());
        board = after;
    }
    assert_eq!(reference::round(&board, rules), None, "the trace is too short");
}
