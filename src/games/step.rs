//! One step of a whole batch: action, reward, mask, truncation and autoreset.

use itertools::{Itertools, izip};

use super::batch::{
    Autoreset, Batch, Episodes, IllegalAction, Part, TERMINATED, TRUNCATED, View, front,
};
use super::game::{ILLEGAL, OVER, Rules, SKIP, Turn};
use crate::backend::dispatch;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, zeros};

/// The slots in a task: few enough that all their state stays in a near cache.
const TASK: usize = 1024;

/// The result of [`Batch::step`], with an entry or a row for each slot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The rewards.
    pub rewards: Vec<f64>,
    /// Whether the game ended.
    pub terminated: Vec<bool>,
    /// Whether the episode met one of its limits.
    pub truncated: Vec<bool>,
    /// The masks of the boards as they now stand, as from [`Batch::masks`].
    pub masks: Vec<u8>,
    /// The games that [`Autoreset::SameStep`] replaced.
    pub finished: Finished,
}

/// Games as they stood when their episodes ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finished {
    /// Their slots, in order.
    pub slots: Vec<usize>,
    /// Their last masks.
    pub masks: Vec<u8>,
    boards: Vec<u8>,
    extras: Vec<u8>,
    scores: Vec<i64>,
}

impl Finished {
    /// Their last boards and scores. `batch` is the one that they came from.
    pub fn view<'a>(&'a self, batch: &'a Batch) -> View<'a> {
        let Self { boards, extras, scores, .. } = self;
        View { layout: batch.rules.layout(), boards, extras, scores }
    }
}

/// Room for a [`Step`].
pub(crate) struct StepOut<'a> {
    pub rewards: &'a mut [f64],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    pub masks: &'a mut [u8],
}

impl StepOut<'_> {
    fn reborrow(&mut self) -> StepOut<'_> {
        let Self { rewards, terminated, truncated, masks } = self;
        StepOut { rewards, terminated, truncated, masks }
    }

    fn split_off(&mut self, count: usize, actions: usize) -> Self {
        Self {
            rewards: front(&mut self.rewards, count),
            terminated: front(&mut self.terminated, count),
            truncated: front(&mut self.truncated, count),
            masks: front(&mut self.masks, count * actions),
        }
    }
}

impl Batch {
    /// Takes one action in each slot. A step that has begun is not interrupted.
    ///
    /// # Errors
    /// If an action is out of range, or [`Episodes`] forbids the step. No game has moved then.
    pub fn step(&mut self, engine: &Engine, actions: &[u8]) -> Result<Step> {
        let (mut rewards, mut masks) =
            (zeros(self.count())?, zeros(self.count() * self.actions())?);
        let (mut terminated, mut truncated) = (zeros(self.count())?, zeros(self.count())?);
        let out = StepOut {
            rewards: &mut rewards,
            terminated: &mut terminated,
            truncated: &mut truncated,
            masks: &mut masks,
        };
        let finished = self.step_into(engine, actions, out)?;
        Ok(Step { rewards, terminated, truncated, masks, finished })
    }

    pub(crate) fn step_into(
        &mut self,
        engine: &Engine,
        actions: &[u8],
        mut out: StepOut,
    ) -> Result<Finished> {
        let engine = &engine.unstoppable();
        self.allow(engine, actions)?;
        let (rules, episodes, nanos) = (&*self.rules, &self.episodes, self.slots.boards.len() / 2);
        let (layout, mut slots, mut rest) = (rules.layout(), self.slots.all(), out.reborrow());
        let tasks = actions.chunks(TASK).map(|actions| {
            (actions, slots.split_off(layout, TASK), rest.split_off(TASK, layout.actions))
        });
        engine.run(
            nanos,
            tasks,
            || Ok(()),
            |(), _, (actions, part, out)| step_part(engine, rules, episodes, actions, part, out),
        )?;
        Ok(match self.episodes.autoreset {
            Some(Autoreset::SameStep) => self.replace_finished(engine, out.masks),
            _ => Finished::default(),
        })
    }

    /// All that can refuse a step, before any game moves.
    fn allow(&self, engine: &Engine, actions: &[u8]) -> Result<()> {
        self.expect_each("the number of actions", actions.len())?;
        all_at_most("actions", actions, self.actions() as u8 - 1)?;
        if !self.started {
            return Err(Error::invalid("the environment", "new", "reset before its first step"));
        }
        let ended = &self.slots.ended;
        if self.episodes.autoreset == Some(Autoreset::Disabled)
            && let Some(slot) = ended.iter().position(|&ended| ended != 0)
        {
            let allowed = "reset before the next step, since autoreset is disabled";
            return Err(Error::invalid("game", "over", allowed).at(slot));
        }
        if self.episodes.illegal_action == IllegalAction::Raise {
            let masks = self.masks(engine)?;
            for (slot, (mask, &action)) in masks.chunks(self.actions()).zip(actions).enumerate() {
                // A game that starts out lost has no right action: any ends it.
                let plays = ended[slot] & self.episodes.sitting_out() == 0 && mask.contains(&1);
                if plays && mask[usize::from(action)] == 0 {
                    let legal = mask.iter().positions(|&legal| legal == 1).join(", ");
                    let allowed = format!("a legal action: one of [{legal}]");
                    return Err(Error::invalid("actions", action, allowed).at(slot));
                }
            }
        }
        Ok(())
    }

    fn replace_finished(&mut self, engine: &Engine, masks: &mut [u8]) -> Finished {
        let (rules, mut slots) = (&*self.rules, self.slots.all());
        let (cells, extra) = (rules.layout().shape.cells(), rules.layout().extra);
        let actions = rules.layout().actions;
        let (mut old, mut new_boards) = (Finished::default(), Vec::new());
        each_nonzero(slots.ended, |slot| old.slots.push(slot));
        for &slot in &old.slots {
            old.masks.extend(&masks[slot * actions..][..actions]);
            old.boards.extend(&slots.boards[slot * cells..][..cells]);
            old.extras.extend(&slots.extras[slot * extra..][..extra]);
            old.scores.push(slots.scores[slot]);
            new_boards.extend_from_slice(slots.restart(rules, slot));
        }
        let mut new_masks = old.masks.clone();
        rules.masks(engine, &new_boards, &mut new_masks);
        for (&slot, mask) in old.slots.iter().zip(new_masks.chunks(actions)) {
            masks[slot * actions..][..actions].copy_from_slice(mask);
        }
        old
    }
}

impl Episodes {
    /// The endings after which a slot's action is ignored.
    fn sitting_out(&self) -> u8 {
        if self.autoreset.is_some() { TERMINATED | TRUNCATED } else { TERMINATED }
    }
}

fn step_part(
    engine: &Engine,
    rules: &dyn Rules,
    episodes: &Episodes,
    given: &[u8],
    mut part: Part,
    out: StepOut,
) -> Result<()> {
    let (mut actions, mut outcomes) = ([0; TASK], [0; TASK]);
    let (actions, outcomes) = (&mut actions[..given.len()], &mut outcomes[..given.len()]);
    let sitting_out = episodes.sitting_out();
    for (action, &given, &ended, outcome) in
        izip!(&mut *actions, given, &*part.ended, &mut *outcomes)
    {
        *outcome = ended & sitting_out;
        *action = if *outcome == 0 { given } else { SKIP };
    }
    if episodes.autoreset.is_some() {
        each_nonzero(outcomes, |slot| _ = part.restart(rules, slot));
    }

    let Part { boards, extras, rngs, scores, steps, illegal_streaks, ended } = part;
    let StepOut { rewards, terminated, truncated, masks } = out;
    rules.play(engine, Turn { actions, boards, extras, rngs, scores, rewards, outcomes, masks })?;

    let last = |limit: Option<u32>| limit.map_or(u32::MAX, |limit| limit - 1);
    let (last_step, last_illegal) = (last(episodes.max_steps), last(episodes.max_illegal));
    let fatal = if episodes.illegal_action == IllegalAction::End { OVER | ILLEGAL } else { OVER };
    dispatch!(engine.backend, _simd => {
        for (&action, outcome, steps, streak, ended) in
            izip!(&*actions, &mut *outcomes, steps, illegal_streaks, &mut *ended)
        {
            let plays = action != SKIP;
            *outcome *= u8::from(plays);
            *steps = steps.saturating_add(plays.into());
            let illegal = *outcome & ILLEGAL != 0;
            *streak = if plays & !illegal { 0 } else { streak.saturating_add(illegal.into()) };
            let (over, cut) = (*outcome & fatal != 0, (*steps > last_step) | (*streak > last_illegal));
            *ended = (*ended & TERMINATED) | (TERMINATED * u8::from(over)) | (TRUNCATED * u8::from(cut));
        }
        for (&ended, terminated, truncated) in izip!(&*ended, terminated, truncated) {
            (*terminated, *truncated) = (ended & TERMINATED != 0, ended & TRUNCATED != 0);
        }
    });
    if episodes.illegal_penalty != 0.0 {
        for (reward, outcome) in izip!(rewards, outcomes) {
            *reward -= episodes.illegal_penalty * f64::from(*outcome & ILLEGAL);
        }
    }
    Ok(())
}

/// Visits the places of the bytes that are not 0. Quick when those are few.
fn each_nonzero(bytes: &[u8], mut visit: impl FnMut(usize)) {
    let (words, rest) = bytes.as_chunks::<16>();
    for (i, &word) in words.iter().enumerate() {
        let mut word = u128::from_le_bytes(word);
        while word != 0 {
            let byte = word.trailing_zeros() as usize / 8;
            visit(16 * i + byte);
            word &= !(0xff << (8 * byte));
        }
    }
    rest.iter().positions(|&byte| byte != 0).for_each(|i| visit(16 * words.len() + i));
}
