//! Cases for Puyo's chains, scores and placements.

use arbitrary::Arbitrary;
use reference::Grid;
use tilefall::games::{Chains, Placed, Puyo};
use tilefall::{Result, Rng};

use super::patterns::Pattern;
use super::recipes::{Edit, Effort, Mistake, Scale, Size, below};
use super::sample::{Answers, Sample};
use super::settle::{judge_trace, takes_long};
use super::setup::{Fault, Setup};

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Variant {
    Tsu,
    FiveColours,
    /// So easy that random play outlasts the sequence of pairs.
    Easy,
    Other {
        rows: u8,
        columns: u8,
        colours: u8,
        k: u8,
    },
}

impl Variant {
    pub fn game(self) -> Puyo {
        match self {
            Self::Tsu => Puyo::TSU,
            Self::FiveColours => Puyo { colours: 5, reward_chains: true, ..Puyo::TSU },
            Self::Easy => Puyo { colours: 2, k: 2, ..Puyo::TSU },
            Self::Other { rows, columns, colours, k } => Puyo {
                rows: if rows < 200 { 3 + rows % 12 } else { 15 + (rows - 200) * 2 }.into(),
                columns: (2 + columns % if columns < 160 { 9 } else { 31 }).into(),
                colours: 2 + colours % 8,
                k: (1 + k % if k < 224 { 7 } else { 20 }).into(),
                reward_chains: colours >= 128,
            },
        }
    }
}

/// Fields in a pattern, with some garbage, and often with columns near the top.
#[derive(Arbitrary, Debug)]
pub struct Fields {
    pattern: Pattern,
    colours: u8,
    garbage: u8,
    ragged_top: bool,
    /// As in play: nothing floats, and no chain is waiting.
    at_rest: bool,
    edits: Vec<Edit>,
}

impl Fields {
    pub fn draw(&self, game: Puyo, count: usize, rng: &mut Rng) -> Vec<Grid> {
        let colours = usize::from(game.colours - self.colours % game.colours);
        let draw = |_| {
            let mut field = self.pattern.draw(game.rows, game.columns, colours, rng);
            let garbage = [0, 0, 1, 7][usize::from(self.garbage % 4)];
            let hit =
                field.iter_mut().flatten().filter(|cell| **cell != 0 && rng.below(8) < garbage);
            hit.for_each(|cell| *cell = game.garbage());
            for column in 0..if self.ragged_top { game.columns } else { 0 } {
                field[..below(rng, 4)].iter_mut().for_each(|row| row[column] = 0);
            }
            if self.at_rest && game.rows * game.columns < 1000 {
                reference::chain(game, &mut field);
            }
            field
        };
        let mut fields: Vec<Grid> = (0..count).map(draw).collect();
        self.edits.iter().for_each(|edit| edit.apply(&mut fields, |n| n % (game.garbage() + 1)));
        fields
    }
}

#[derive(Arbitrary, Debug)]
pub struct PuyoCase {
    call: Call,
    variant: Variant,
    count: Size,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    fields: Fields,
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
enum Call {
    Resolve,
    Trace,
    LegalPlacements,
    Place,
    Afterstates,
}

/// All that any of the calls takes.
struct Arguments {
    game: Puyo,
    sample: Sample,
    pairs: Vec<[u8; 2]>,
    actions: Vec<u8>,
    fault: Option<Fault>,
}

/// A field after a chain, the score of each link, and whether the placement was legal.
type End = (Grid, Vec<i64>, bool);

/// Room for results, which holds rubbish until a call writes it.
#[derive(Debug, PartialEq)]
struct Room {
    fields: Vec<u8>,
    lengths: Vec<i64>,
    scores: Vec<i64>,
    legal: Vec<bool>,
}

impl Room {
    /// What `call` writes for so many chains.
    fn after(game: Puyo, count: usize, call: impl FnOnce(Placed) -> Result<()>) -> Result<Self> {
        let mut fields = vec![99; count * game.rows * game.columns];
        let mut lengths = vec![-1; count];
        let mut scores = vec![-1; count];
        let mut legal = vec![true; count];
        let after = Chains { fields: &mut fields, lengths: &mut lengths, scores: &mut scores };
        call(Placed { after, legal: &mut legal })?;
        Ok(Self { fields, lengths, scores, legal })
    }
}

fn judge_ends<A: AsRef<[End]>>(right: &Answers<A>, ours: &Room) {
    fn each<T>(ends: &impl AsRef<[End]>, part: impl Fn(&End) -> T) -> Vec<T> {
        ends.as_ref().iter().map(part).collect()
    }
    right.same("what is legal", &ours.legal, |ends| each(ends, |end| end.2));
    right.same("the fields", &ours.fields, |ends| each(ends, |end| end.0.concat()).concat());
    right.same("the chains", &ours.lengths, |ends| each(ends, |end| end.1.len() as i64));
    right.same("the scores", &ours.scores, |ends| each(ends, |end| end.1.iter().sum()));
}

impl PuyoCase {
    pub fn check(&self) {
        self.check_at(self.effort.scale());
    }

    pub(crate) fn check_at(&self, scale: Scale) {
        let Arguments { game, sample, pairs, actions, fault } = self.arguments(scale);
        let fields = &sample.cells;
        let count = sample.count();
        let placements = count * game.actions();
        let setup = self.setup.over(count);
        let rules = reference::puyo_rules(game);
        if scale.shape.is_some()
            && fault.is_none()
            && (self.call == Call::Afterstates || takes_long(sample.first(), rules))
        {
            return;
        }
        let resolve = |field: &Grid| -> End {
            let mut field = field.clone();
            let links = reference::chain(game, &mut field);
            (field, links, true)
        };
        let place = |field: &Grid, pair, action| match reference::place(game, field, pair, action) {
            Some((field, links)) => (field, links, true),
            None => (field.clone(), Vec::new(), false),
        };
        match self.call {
            Call::Resolve => {
                let right = sample.ask(fault, |_, field| [resolve(field)]);
                setup.check(
                    fault,
                    |engine| {
                        Room::after(game, count, |out| game.resolve(engine, fields, out.after))
                    },
                    |ours| judge_ends(&right, &ours),
                );
            }
            Call::Trace => self.setup.check(
                fault,
                |engine| game.trace(engine, fields),
                |(trace, scores)| {
                    judge_trace(&trace, sample.first(), rules);
                    assert_eq!(scores, resolve(sample.first()).1, "the score of each link");
                },
            ),
            Call::LegalPlacements => {
                let right = sample.ask(fault, |_, field| reference::reachable(field));
                setup.check(
                    fault,
                    |engine| {
                        let mut masks = vec![true; placements];
                        game.legal_placements(engine, fields, &mut masks).map(|()| masks)
                    },
                    |ours| right.same("the reach", &ours, |right| right),
                );
            }
            Call::Place => {
                let right =
                    sample.ask(fault, |i, field| [place(field, pairs[i], actions[i].into())]);
                setup.check(
                    fault,
                    |engine| {
                        let mut masks = vec![true; placements];
                        let place = |out: Placed| {
                            game.place(engine, fields, &pairs, &actions, out, &mut masks)
                        };
                        Room::after(game, count, place).map(|room| (room, masks))
                    },
                    |(ours, masks)| {
                        judge_ends(&right, &ours);
                        right.same("the mask", &masks, |[end]| reference::reachable(&end.0));
                    },
                );
            }
            Call::Afterstates => {
                let right = sample.ask(fault, |i, field| {
                    Vec::from_iter((0..game.actions()).map(|action| place(field, pairs[i], action)))
                });
                setup.check(
                    fault,
                    |engine| {
                        Room::after(game, placements, |out| {
                            game.afterstates(engine, fields, &pairs, out)
                        })
                    },
                    |ours| judge_ends(&right, &ours),
                );
            }
        }
    }

    fn arguments(&self, mut scale: Scale) -> Arguments {
        use Call::*;
        let (mut game, rng) = (self.variant.game(), &mut Rng::new(self.seed.into()));
        (game.rows, game.columns) = scale.shape.unwrap_or((game.rows, game.columns));
        if self.call == Afterstates && scale.shape.is_none() {
            // The reference runs a whole chain for each of the actions.
            game.rows = game.rows.min(400 / game.columns);
        }
        let each =
            game.rows * game.columns * if self.call == Afterstates { game.actions() } else { 1 };
        // Afterstates go in lanes a field at a time, so they need more fields to fill them.
        let lanes =
            if self.call == Afterstates && self.effort.scale().count.is_some() { 5 } else { 1 };
        scale.count = scale
            .count
            .map(|count| count.min(80 * count * lanes / each).max(2))
            .filter(|_| self.call != Trace);
        let count = if self.call == Trace {
            1
        } else {
            self.count.get().min(self.effort.of(160 * lanes * lanes).div_ceil(each))
        };
        let mut sample = Sample::new(self.fields.draw(game, count, rng), scale, rng);
        // A field may hold colours that the game does not deal.
        let (count, colours) = (
            sample.count(),
            if self.seed.is_multiple_of(4) { game.garbage() - 1 } else { game.colours },
        );
        let mut pairs = Vec::from_iter(
            (0..count).map(|_| [(); 2].map(|()| 1 + rng.below(colours.into()) as u8)),
        );
        let mut actions = Vec::from_iter((0..count).map(|_| below(rng, game.actions()) as u8));

        let (at, odd) = (below(rng, count), below(rng, 2));
        let mistake = self
            .mistake
            .among(&["fields", "fields", "pairs", "actions", "short", "k", "colours", "sides"]);
        let fault = mistake.map(|mistake| match (mistake, self.call) {
            ("pairs", Place | Afterstates) => {
                pairs[at][odd] = [0, game.garbage()][below(rng, 2)];
                ("pairs", Some(2 * at + odd))
            }
            ("actions", Place) => {
                actions[at] = game.actions() as u8;
                ("actions", Some(at))
            }
            ("short", Place) if odd == 1 => {
                actions.pop();
                ("the number of actions", None)
            }
            ("short", Place | Afterstates) => {
                pairs.pop();
                ("the number of pairs", None)
            }
            ("k", _) => {
                game.k = 0;
                ("k", None)
            }
            ("colours", ..) if self.call != Trace => {
                game.colours = [1, 10][odd];
                ("colours", None)
            }
            ("sides", _) if odd == 1 => {
                game.rows = [2, 1025][at % 2];
                ("the number of rows", None)
            }
            ("sides", _) => {
                game.columns = [1, 33][at % 2];
                ("the number of columns", None)
            }
            _ => sample.spoil(
                if self.call == Trace { "field" } else { "fields" },
                game.garbage(),
                rng,
            ),
        });
        Arguments { game, sample, pairs, actions, fault }
    }
}
