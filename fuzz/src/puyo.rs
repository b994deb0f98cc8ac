//! Cases for Puyo's chains, scores and placements.

use arbitrary::Arbitrary;
use tilefall::Rng;
use tilefall::games::{Chains, Puyo};
use tilefall::reference::{self, Grid};

use super::common::{Edit, Size, below, compare, engines, flatten};
use super::settle::Pattern;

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
                rows: if rows < 200 { 3 + rows % 12 } else { 15 + rows % 25 }.into(),
                columns: if columns < 250 { 2 + columns % 9 } else { 32 }.into(),
                colours: 2 + colours % 8,
                k: (1 + k % 7).into(),
                reward_chains: false,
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
            field
        };
        let mut fields: Vec<Grid> = (0..count).map(draw).collect();
        self.edits.iter().for_each(|edit| edit.apply(&mut fields, |n| n % (game.garbage() + 1)));
        fields
    }
}

#[derive(Arbitrary, Debug)]
pub struct PuyoCase {
    variant: Variant,
    count: Size,
    threaded: bool,
    seed: u16,
    fields: Fields,
}

impl PuyoCase {
    pub fn check(&self) {
        let (game, mut rng) = (self.variant.game(), Rng::new(self.seed.into()));
        let cells = game.rows * game.columns;
        // One batch in 64 is more than a task.
        let count = if self.seed % 64 == 63 { 515 } else { self.count.get().min(1 + 5500 / cells) };
        let fields = self.fields.draw(game, count, &mut rng);
        let few = &fields[..fields.len().min(1 + 40 / game.actions())];
        let pairs: Vec<[u8; 2]> = few
            .iter()
            .map(|_| [(); 2].map(|()| 1 + rng.below(game.colours.into()) as u8))
            .collect();

        let resolve = |mut field: Grid| {
            let links = reference::chain(game, &mut field);
            (field.concat(), links)
        };
        let resolved: Vec<_> = fields.iter().cloned().map(resolve).collect();
        let mut placed = Vec::new();
        for (field, &pair) in few.iter().zip(&pairs) {
            for (action, legal) in reference::reachable(field).into_iter().enumerate() {
                placed.push(legal.then(|| resolve(reference::land(field, pair, action))));
            }
        }

        let turns: Vec<([u8; 2], u8)> = (fields.iter())
            .map(|_| (pairs[below(&mut rng, pairs.len())], below(&mut rng, game.actions()) as u8))
            .collect();
        let one_each = fields.iter().zip(&turns).map(|(field, &(pair, action))| {
            let placed = reference::place(game, field, pair, action.into());
            let (after, links) = placed.clone().unwrap_or((field.clone(), vec![]));
            ((after.concat(), links), (placed.is_some(), reference::reachable(&after)))
        });
        let one_each: Vec<_> = one_each.collect();

        for (backend, engine) in engines(self.threaded) {
            let check =
                |what, before, out: &Chains, i: usize, (after, links): &(Vec<u8>, Vec<i64>)| {
                    compare(
                        format_args!("{backend}, {what} {i}, {game:?}: chains, score"),
                        before,
                        (&out.fields[i * cells..][..cells], (out.chains[i], out.scores[i])),
                        (after, (links.len() as i64, links.iter().sum())),
                    );
                };
            let out = game.resolve(&engine, &flatten(&fields)).unwrap();
            resolved
                .iter()
                .enumerate()
                .for_each(|(i, end)| check("field", &fields[i], &out, i, end));
            assert_eq!(game.trace(&engine, &fields[0].concat()).unwrap().1, resolved[0].1);

            let (each_pair, actions): (Vec<_>, Vec<_>) = turns.iter().copied().unzip();
            let out = game.place(&engine, &flatten(&fields), &each_pair, &actions).unwrap();
            for (i, (end, (legal, mask))) in one_each.iter().enumerate() {
                check("place", &fields[i], &out.after, i, end);
                let ours = (out.legal[i], &out.masks[i * mask.len()..][..mask.len()]);
                let what = format_args!("{backend}, place {:?}: legal, mask", turns[i]);
                compare(what, &fields[i], (&[], ours), (&[], (*legal, &mask[..])));
            }

            let out = game.afterstates(&engine, &flatten(few), &pairs).unwrap();
            assert_eq!(game.legal_placements(&engine, &flatten(few)).as_ref(), Ok(&out.legal));
            for (i, end) in placed.iter().enumerate() {
                let field = &few[i / game.actions()];
                let what = format_args!("{backend}, placement {i} is legal");
                compare(what, field, (&[], out.legal[i]), (&[], end.is_some()));
                check(
                    "placement",
                    field,
                    &out.after,
                    i,
                    &end.clone().unwrap_or((field.concat(), vec![])),
                );
            }
        }
    }
}
