//! Cases that do the same to a batch of games for two and to their naive twins.

use arbitrary::Arbitrary;
use tilefall::games::{
    Autoreset, Batch, Episodes, IllegalAction, Puyo, Seeds, Start, Versus, View,
};
use tilefall::reference::{self, TwinVersus};
use tilefall::{Engine, Rng};

use super::games::Play;
use super::opposed;
use super::puyo::{Fields, Variant};
use super::recipes::below;
use super::setup::expect;
use super::twins::one_hot;

#[derive(Arbitrary, Debug)]
pub struct VersusCase {
    variant: Variant,
    link_steps: u8,
    play: Play,
    fields: Fields,
}

/// A game, and what is counted about it.
#[derive(Clone)]
struct Episode {
    twin: TwinVersus,
    rng: Rng,
    streaks: [u32; 2],
    terminated: bool,
    truncated: bool,
}

struct Table<'a> {
    case: &'a VersusCase,
    rules: (Puyo, usize),
    episodes: Episodes,
    engine: Engine<'static>,
    batch: Batch,
    games: Vec<Episode>,
    rng: Rng,
}

impl VersusCase {
    pub fn check(&self) {
        let (play, game) = (&self.play, self.variant.game());
        let link_steps = usize::from(if self.link_steps < 248 { self.link_steps % 4 } else { 140 });
        let moves = (play.effort.of(1200) / (20 + game.rows * game.columns)).max(2);
        let (count, episodes) = (play.count.get().min(moves / 2), play.episodes());
        let versus = Versus::new(game).link_steps(link_steps);
        expect(Some(("num_envs", None)), Batch::new(&versus, 2 * count + 1, episodes, 0));
        play.setup.each_engine(|engine| {
            let (rules, rng) = ((game, link_steps), Rng::new(play.seed.into()));
            let (batch, games) = (Batch::new(&versus, 2 * count, episodes, 0).unwrap(), Vec::new());
            let mut table = Table { case: self, rules, episodes, engine, batch, games, rng };
            table.reset();
            for _ in 0..moves / count {
                match (table.rng.below(16) < u32::from(play.variety % 4))
                    .then(|| table.rng.below(3))
                {
                    None => table.step(),
                    Some(0) => table.reset(),
                    Some(1) => table.restore(),
                    Some(_) => table.damage(),
                }
                judge_view(&table.games, table.batch.view());
            }
            if play.observe >= 160 {
                judge_observations(&table.games, table.batch.view(), &engine, game.garbage() + 1);
                opposed::judge_observations(table.batch.view(), &engine);
            }
        });
    }
}

impl Episode {
    fn new(twin: TwinVersus, rng: Rng) -> Self {
        Self { twin, rng, streaks: [0; 2], terminated: false, truncated: false }
    }

    fn restart(&mut self, rules: (Puyo, usize)) {
        *self = Self::new(TwinVersus::start(rules, &mut self.rng, None, None), self.rng);
    }

    fn sits_out(&self, episodes: Episodes) -> bool {
        self.terminated || (self.truncated && episodes.autoreset.is_some())
    }

    /// Returns the rewards.
    fn step(&mut self, actions: [usize; 2], episodes: Episodes) -> [f64; 2] {
        let lost = self.twin.step(actions, episodes.illegal_action == IllegalAction::End);
        let illegal = [0, 1].map(|seat| self.twin.sides[seat].illegal);
        self.streaks = [0, 1].map(|seat| if illegal[seat] { self.streaks[seat] + 1 } else { 0 });
        self.terminated = lost.contains(&true);
        self.truncated = episodes.max_steps.is_some_and(|max| self.twin.clock >= max as usize)
            || episodes.max_illegal.is_some_and(|max| self.streaks.iter().any(|&n| n >= max));
        [0, 1].map(|seat| {
            let outcome = f64::from(lost[1 - seat]) - f64::from(lost[seat]);
            outcome - episodes.illegal_penalty * f64::from(illegal[seat])
        })
    }
}

impl Table<'_> {
    fn new_batch(&self) -> Batch {
        let versus = Versus::new(self.rules.0).link_steps(self.rules.1);
        Batch::new(&versus, self.batch.count(), self.episodes, 0).unwrap()
    }

    fn copy(&self) -> Batch {
        let mut copy = self.new_batch();
        copy.restore(&self.batch.save().unwrap()).unwrap();
        copy
    }

    /// Starts some games again, perhaps from given fields, pairs and garbage.
    fn reset(&mut self) {
        let (count, game, rng) = (self.batch.count() / 2, self.rules.0, &mut self.rng);
        let [fields, previews, garbage] = [(); 3].map(|()| [0, 1, count][below(rng, 3)]);
        let fields =
            if fields > 0 { self.case.fields.draw(game, 2 * fields, rng) } else { Vec::new() };
        let previews =
            Vec::from_iter((0..6 * previews).map(|_| 1 + rng.below(game.colours.into()) as u8));
        let garbage =
            Vec::from_iter((0..garbage).map(|_| [(); 2].map(|()| rng.below(80) >> rng.below(6))));
        let mask =
            Vec::from_iter((0..count).flat_map(|_| [self.games.is_empty() || rng.below(3) > 0; 2]));
        let (cells, seed) = (fields.concat().concat(), rng.bits());

        let mut start = Start::default();
        start = if cells.is_empty() { start } else { start.boards(&cells) };
        start = if previews.is_empty() { start } else { start.previews(&previews) };
        start = if garbage.is_empty() { start } else { start.garbage(&garbage) };
        self.batch.reset_from(&self.engine, Seeds::One(seed), Some(&mask), start).unwrap();
        for i in (0..count).filter(|i| mask[2 * i]) {
            let (mut rng, preview) = (Rng::for_slot(seed, i), previews.chunks(6).cycle().nth(i));
            let mut twin =
                TwinVersus::start(self.rules, &mut rng, fields.chunks(2).cycle().nth(i), preview);
            for (side, &count) in
                twin.sides.iter_mut().zip(garbage.iter().cycle().nth(i).unwrap_or(&[0; 2]))
            {
                side.released = count.into();
            }
            self.games.splice(i..self.games.len().min(i + 1), [Episode::new(twin, rng)]);
        }
        assert_eq!(self.batch.masks(&self.engine), Ok(masks(&self.games)));
    }

    /// Picks any action, a legal one, or with the most care the best of a few.
    fn choose(&mut self, game: usize, seat: usize) -> u8 {
        let (twin, care) = (&self.games[game].twin, u32::from(self.case.play.care % 8));
        let (legal, side) = (twin.legal(seat), &twin.sides[seat]);
        let careful = self.rng.below(4) < care && legal.contains(&true) && !twin.is_busy(seat);
        let choices = Vec::from_iter((0..legal.len()).filter(|&action| legal[action] || !careful));
        let tries =
            (0..if care > 5 { 3 } else { 1 }).map(|_| choices[below(&mut self.rng, choices.len())]);
        let links = |&action: &usize| {
            let placed =
                reference::place(self.rules.0, &side.field, [side.pairs[0], side.pairs[1]], action);
            placed.map(|(_, links)| links.len())
        };
        tries.max_by_key(|action| (care > 5).then(|| links(action))).unwrap() as u8
    }

    fn step(&mut self) {
        let (count, episodes) = (self.batch.count(), self.episodes);
        let actions = Vec::from_iter((0..count).map(|slot| self.choose(slot / 2, slot % 2)));
        let stuck = |&slot: &usize| {
            episodes.autoreset == Some(Autoreset::Disabled)
                && self.games[slot / 2].sits_out(episodes)
        };
        let refused = |&slot: &usize| {
            let (game, legal) = (&self.games[slot / 2], self.games[slot / 2].twin.legal(slot % 2));
            let heard = !game.sits_out(episodes) && !game.twin.is_busy(slot % 2);
            let wrong = legal.contains(&true) && !legal[usize::from(actions[slot])];
            episodes.illegal_action == IllegalAction::Raise && heard && wrong
        };
        let mut faults = Vec::from_iter((0..count).find(stuck).map(|slot| ("game", Some(slot))));
        faults.extend((0..count).filter(refused).map(|slot| ("actions", Some(slot))));
        if self.case.play.observe >= 192 {
            opposed::judge_step(|| self.copy(), &self.engine, &actions, &faults);
        }
        let step = self.batch.step(&self.engine, &actions);
        let Some(ours) = expect(faults.first().copied(), step) else {
            return self.reset();
        };

        let (mut slots, mut finished) = (Vec::new(), Vec::new());
        for (i, game) in self.games.iter_mut().enumerate() {
            let (seats, mut rewards) = (2 * i..2 * i + 2, [0.0; 2]);
            if !game.sits_out(episodes) {
                rewards = game.step([0, 1].map(|seat| actions[2 * i + seat].into()), episodes);
            } else if episodes.autoreset.is_some() {
                game.restart(self.rules);
            } else {
                game.twin.sides.iter_mut().for_each(|side| (side.illegal, side.links) = (false, 0));
            }
            assert_eq!(ours.rewards[seats.clone()], rewards, "game {i}");
            assert_eq!(ours.terminated[seats.clone()], [game.terminated; 2], "game {i}");
            assert_eq!(ours.truncated[seats.clone()], [game.truncated; 2], "game {i}");
            if episodes.autoreset == Some(Autoreset::SameStep) && game.sits_out(episodes) {
                slots.extend(seats);
                finished.push(game.clone());
                game.restart(self.rules);
            }
        }
        let last = &ours.finished;
        assert_eq!(last.slots, slots, "the slots that finished");
        judge_reports(&self.games, &ours.masks, &ours.illegal, &ours.notes);
        judge_reports(&finished, &last.masks, &last.illegal, &last.notes);
        judge_view(&finished, last.view(&self.batch));
    }

    /// Moves the games to a new batch, perhaps with a fresh future.
    fn restore(&mut self) {
        let batch = self.new_batch();
        let state = std::mem::replace(&mut self.batch, batch).save().unwrap();
        let seeds = Vec::from_iter(
            (0..self.batch.count()).map(|_| Some(self.rng.bits()).filter(|n| n % 2 == 0)),
        );
        self.batch.restore_with(&state, Seeds::Each(&seeds)).unwrap();
        for (game, seeds) in self.games.iter_mut().zip(seeds.chunks(2)) {
            if let Some(seed) = seeds[0] {
                game.rng = Rng::new(!Rng::new(seed).bits());
                game.twin.redraw(&mut game.rng);
            }
        }
    }

    /// A state with a wrong byte and a right checksum is refused, or else plays on soundly.
    fn damage(&mut self) {
        let (mut spare, mut state) = (self.new_batch(), self.batch.save().unwrap());
        state.truncate(state.len() - 4);
        let at = below(&mut self.rng, state.len());
        state[at] =
            [state[at].wrapping_add(1), 127, self.rng.bits() as u8][below(&mut self.rng, 3)];
        state.extend(crc32fast::hash(&state).to_le_bytes());
        if spare.restore(&state).is_ok() {
            (0..3)
                .for_each(|action| _ = spare.step(&self.engine, &vec![action; self.batch.count()]));
            spare.restore(&spare.save().unwrap()).expect("play keeps a state sound");
        }
    }
}

/// Each slot's game and seat.
fn seats(games: &[Episode]) -> impl Iterator<Item = (&TwinVersus, usize)> {
    games.iter().flat_map(|game| [(&game.twin, 0), (&game.twin, 1)])
}

fn masks(games: &[Episode]) -> Vec<u8> {
    seats(games).flat_map(|(twin, seat)| twin.legal(seat)).map(u8::from).collect()
}

fn judge_reports(games: &[Episode], our_masks: &[u8], illegal: &[bool], notes: &[i64]) {
    let sides = || seats(games).map(|(twin, seat)| &twin.sides[seat]);
    assert_eq!(our_masks, masks(games), "the masks");
    assert_eq!(illegal, Vec::from_iter(sides().map(|side| side.illegal)), "illegal");
    assert_eq!(notes, Vec::from_iter(sides().map(|side| side.links as i64)), "the chains");
}

fn judge_view(games: &[Episode], view: View) {
    assert_eq!(view.scores.len(), 2 * games.len());
    for (slot, (twin, seat)) in seats(games).enumerate() {
        let (side, standing) = (&twin.sides[seat], view.standing(slot).unwrap());
        let field = side.field.concat();
        assert_eq!(view.boards[slot * field.len()..][..field.len()], field, "slot {slot}");
        assert_eq!(
            (view.scores[slot], view.preview(slot)),
            (side.score, &*side.pairs),
            "slot {slot}"
        );
        let statuses = [seat, 1 - seat].map(|seat| twin.status(seat).into());
        assert_eq!((standing.sides, standing.clock), (statuses, twin.clock as i32), "slot {slot}");
    }
}

fn judge_observations(games: &[Episode], view: View, engine: &Engine, channels: u8) {
    let (mut parts, mut rows) = ([Vec::new(), Vec::new()], Vec::new());
    for (twin, seat) in seats(games) {
        let [own, other] = [seat, 1 - seat].map(|seat| &twin.sides[seat]);
        let seen = [
            [own.field.concat(), other.field.concat()].concat(),
            [&own.pairs[..], &other.pairs].concat(),
        ];
        rows.extend(one_hot(&seen.concat(), channels).into_iter().map(f32::from));
        let counts =
            [&twin.status(seat)[..], &twin.status(1 - seat), &[twin.clock as i32]].concat();
        rows.extend(counts.into_iter().map(|count| (1.0 + count as f32).log2() / 31.0));
        parts.iter_mut().zip(seen).for_each(|(part, seen)| part.extend(seen));
    }
    let ([plain, hot], flat) = view.every_form(engine).unwrap();
    assert!(plain == parts, "the default observations");
    assert!(hot == parts.map(|part| one_hot(&part, channels)), "the one-hot ones");
    assert!(flat == rows, "the flat ones");
}
