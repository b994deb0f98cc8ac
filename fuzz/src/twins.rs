//! A batch as a plain list of naive games.

use tilefall::games::{Autoreset, Episodes, IllegalAction, Seeds, Step, View};
use tilefall::reference::{Episode, Grid, Twin};
use tilefall::{Engine, Rng};

use super::sample::same;
use super::setup::Fault;

pub struct Twins<T: Twin> {
    game: T::Game,
    episodes: Episodes,
    pub slots: Vec<Episode<T>>,
    rngs: Vec<Rng>,
}

/// What a step did in each slot: its reward, and its game before any same-step reset.
pub struct Outcome<T>(Vec<(f64, Episode<T>)>);

impl<T: Twin> Twins<T> {
    /// Until the first reset, which must take all slots, there are no games.
    pub fn new(game: T::Game, count: usize, episodes: Episodes, entropy: u64) -> Self {
        let rngs = (0..count).map(|slot| Rng::for_slot(entropy, slot)).collect();
        Self { game, episodes, slots: Vec::new(), rngs }
    }

    pub fn reset(
        &mut self,
        slot: usize,
        seeds: Seeds,
        board: Option<&Grid>,
        preview: Option<&[u8]>,
    ) {
        self.rngs[slot] = stream(seeds, slot).unwrap_or(self.rngs[slot]);
        let mut twin = T::start(self.game, &mut self.rngs[slot], board);
        preview.inspect(|preview| twin.show(preview));
        self.slots.splice(slot..self.slots.len().min(slot + 1), [Episode::new(twin)]);
    }

    pub fn redraw(&mut self, seeds: Seeds) {
        for (i, (slot, rng)) in self.slots.iter_mut().zip(&mut self.rngs).enumerate() {
            stream(seeds, i).inspect(|&stream| slot.redraw(rng, stream));
        }
    }

    fn sits_out(&self, slot: &Episode<T>) -> bool {
        slot.terminated || (slot.truncated && self.episodes.autoreset.is_some())
    }

    /// Why a step must be refused, if it must.
    pub fn fault(&self, actions: &[u8]) -> Option<Fault> {
        let slots = || self.slots.iter().zip(actions.iter().map(|&action| usize::from(action)));
        let first = |name, wrong: &dyn Fn(&Episode<T>, usize) -> bool| {
            slots().position(|(slot, action)| wrong(slot, action)).map(|slot| (name, Some(slot)))
        };
        let waits = self.episodes.autoreset == Some(Autoreset::Disabled);
        let raises = self.episodes.illegal_action == IllegalAction::Raise;
        ((actions.len() != self.slots.len()).then_some(("the number of actions", None)))
            .or_else(|| first("actions", &|slot, action| action >= slot.legal.len()))
            .or_else(|| first("game", &|slot, _| waits && self.sits_out(slot)))
            .or_else(|| {
                first("actions", &|slot, action| {
                    raises
                        && !self.sits_out(slot)
                        && slot.legal.contains(&true)
                        && !slot.legal[action]
                })
            })
    }

    pub fn step(&mut self, actions: &[u8]) -> Outcome<T> {
        let mut outcome = Vec::new();
        for (i, &action) in actions.iter().enumerate() {
            let mut reward = 0.0;
            if !self.sits_out(&self.slots[i]) {
                reward = self.slots[i].step(action.into(), &mut self.rngs[i], self.episodes);
            } else if self.episodes.autoreset.is_some() {
                self.reset(i, Seeds::Keep, None, None);
            } else {
                self.slots[i].report = (false, vec![0; self.slots[i].report.1.len()]);
            }
            outcome.push((reward, self.slots[i].clone()));
            if self.is_replaced(&self.slots[i]) {
                self.reset(i, Seeds::Keep, None, None);
            }
        }
        Outcome(outcome)
    }

    fn is_replaced(&self, slot: &Episode<T>) -> bool {
        (slot.terminated || slot.truncated) && self.episodes.autoreset == Some(Autoreset::SameStep)
    }

    /// Panics unless the engine's step, and the view of the games that it replaced, are the twins'.
    pub fn judge_step(&self, Outcome(outcome): &Outcome<T>, ours: &Step, finished: View) {
        let ends = outcome.iter().map(|(reward, slot)| (*reward, slot.terminated, slot.truncated));
        let our_ends = (0..ours.rewards.len())
            .map(|i| (ours.rewards[i], ours.terminated[i], ours.truncated[i]));
        assert_eq!(Vec::from_iter(our_ends), Vec::from_iter(ends), "reward, terminated, truncated");
        judge_reports(&self.slots, &ours.masks, &ours.illegal, &ours.notes);

        let last = outcome.iter().map(|(_, slot)| slot).enumerate();
        let (slots, last): (Vec<_>, Vec<_>) = last
            .filter(|(_, slot)| self.is_replaced(slot))
            .map(|(i, slot)| (i, slot.clone()))
            .unzip();
        assert_eq!(ours.finished.slots, slots, "the slots that finished");
        judge_view(&last, finished);
        judge_reports(&last, &ours.finished.masks, &ours.finished.illegal, &ours.finished.notes);
    }
}

fn stream(seeds: Seeds, slot: usize) -> Option<Rng> {
    match seeds {
        Seeds::Keep => None,
        Seeds::One(seed) => Some(Rng::for_slot(seed, slot)),
        Seeds::Each(seeds) => seeds[slot].map(Rng::new),
    }
}

pub fn masks<T>(slots: &[Episode<T>]) -> Vec<u8> {
    slots.iter().flat_map(|slot| &slot.legal).map(|&legal| legal.into()).collect()
}

fn judge_reports<T>(slots: &[Episode<T>], our_masks: &[u8], illegal: &[bool], notes: &[i64]) {
    assert_eq!(our_masks, masks(slots), "the masks");
    assert_eq!(illegal, Vec::from_iter(slots.iter().map(|slot| slot.report.0)), "illegal");
    assert_eq!(
        notes,
        Vec::from_iter(slots.iter().flat_map(|slot| &slot.report.1).copied()),
        "notes"
    );
}

pub fn judge_view<T: Twin>(slots: &[Episode<T>], view: View) {
    assert_eq!(view.scores.len(), slots.len());
    for (i, Episode { twin, score, .. }) in slots.iter().enumerate() {
        let (board, cells) = (twin.board(), view.boards.len() / slots.len());
        same(
            format_args!("the board in slot {i}"),
            board,
            &view.boards[i * cells..][..cells],
            &board.concat(),
        );
        assert_eq!((view.scores[i], view.preview(i)), (*score, &*twin.preview()), "slot {i}");
    }
}

pub fn one_hot(cells: &[u8], channels: u8) -> Vec<u8> {
    cells.iter().flat_map(|&cell| (0..channels).map(move |c| u8::from(c == cell))).collect()
}

pub fn judge_observations<T: Twin>(
    slots: &[Episode<T>],
    view: View,
    engine: &Engine,
    channels: u8,
) {
    let hot = |cells: &[u8]| one_hot(cells, channels);
    let seen =
        Vec::from_iter(slots.iter().map(|slot| [slot.twin.board().concat(), slot.twin.preview()]));
    let parts =
        [0, 1].map(|part| Vec::from_iter(seen.iter().flat_map(|parts| &parts[part]).copied()));
    let parts = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()));

    let ([plain, ours], flat) = view.every_form(engine).unwrap();
    assert!(ours.into_iter().eq(parts.iter().map(|part| hot(part))), "the one-hot observations");
    assert!(
        flat.into_iter().eq(hot(&seen.concat().concat()).into_iter().map(f32::from)),
        "the flat ones"
    );
    assert_eq!(plain, parts, "the default observations");
}
