//! Cases for the greedy Puyo player.

use arbitrary::Arbitrary;
use reference::{greedy_action, greedy_values};
use tilefall::{Engine, Rng};

use super::puyo::{Fields, Variant};
use super::recipes::{Effort, Mistake, Scale, Size, below};
use super::sample::Sample;
use super::setup::{Setup, expect};

#[derive(Arbitrary, Debug)]
pub struct GreedyCase {
    variant: Variant,
    count: Size,
    /// How many times the batch repeats its fields, which costs the reference nothing.
    copies: Option<Size>,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    fields: Fields,
}

impl GreedyCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let mut game = self.variant.game();
        // The reference runs a whole chain for each of the actions.
        game.rows = game.rows.min(self.effort.of(100).min(800) / game.columns);
        let each = game.rows * game.columns * game.actions();
        let distinct = self.count.get().min(self.effort.of(2000).div_ceil(each));
        let fields = self.fields.draw(game, distinct, rng);
        // A pair may have colours that the game does not deal.
        let colours = if self.seed.is_multiple_of(4) { game.garbage() - 1 } else { game.colours };
        let mut pair = || [(); 2].map(|()| 1 + rng.below(colours.into()) as u8);
        let pairs = Vec::from_iter((0..distinct).map(|_| pair()));
        let values =
            Vec::from_iter((0..distinct).map(|i| greedy_values(game, &fields[i], pairs[i])));

        let copies = self.copies.map_or(1, Size::get);
        let count = (distinct * copies).min(self.effort.of(40_000) / each).max(distinct);
        let mut sample = Sample::new(fields, Scale { count: Some(count), shape: None }, rng);
        let mut pairs = Vec::from_iter(pairs.into_iter().cycle().take(count));
        let placements = count * game.actions();
        let mistake = self.mistake.among(&["fields", "pairs", "short", "k"]);
        let fault = mistake.map(|mistake| match mistake {
            "fields" => sample.spoil("fields", game.garbage(), rng),
            "pairs" => {
                let at = below(rng, 2 * count);
                pairs.as_flattened_mut()[at] = [0, game.garbage()][below(rng, 2)];
                ("pairs", Some(at))
            }
            "short" => {
                pairs.pop();
                ("the number of pairs", None)
            }
            _ => {
                game.k = 0;
                ("k", None)
            }
        });

        let seed = rng.bits();
        let right = sample.ask(fault, |i, _| &values[i % distinct]);
        let rank = |engine: &Engine, room: usize| {
            let mut values = vec![-1.0; room];
            engine.greedy_values(&game, &sample.cells, &pairs, &mut values).map(|()| values)
        };
        let setup = self.setup.over(count);
        setup.check(
            fault,
            |engine| engine.greedy(&game, &sample.cells, &pairs, seed),
            |ours| right.same("the action", &ours, |values| [greedy_action(values, seed)]),
        );
        setup.check(
            fault,
            |engine| rank(engine, pairs.len() * game.actions()),
            |ours| right.same("the values", &ours, |values| values),
        );
        if fault.is_none() {
            expect(Some(("the number of values", None)), rank(&Engine::default(), placements + 1));
        }
    }
}
