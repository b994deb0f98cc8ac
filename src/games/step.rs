//! One step of a whole batch: action, reward, mask, truncation and autoreset.

use std::hint::select_unpredictable;

use itertools::{Itertools, izip};

use super::batch::Batch;
use super::episodes::{Autoreset, Episodes, IllegalAction};
use super::game::{Layout, Rules, SKIP, Turn};
use super::slots::{Run, front};
use super::view::View;
use crate::backend::dispatch;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most};
use crate::memory::zeros;

/// The slots in a task: few enough that all their state stays in a near cache.
const TASK: usize = 2048;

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
    /// Whether the action was illegal. In a slot whose game is new, this is false and notes are 0.
    pub illegal: Vec<bool>,
    /// What the game reports of the action: for Puyo the length of its chain, and for 2048 nothing.
    pub notes: Vec<i64>,
    /// The games that [`Autoreset::SameStep`] replaced.
    pub finished: Finished,
}

impl Step {
    pub(crate) fn zeroed(count: usize, layout: &Layout) -> Result<Self> {
        Ok(Self {
            rewards: zeros(count)?,
            terminated: zeros(count)?,
            truncated: zeros(count)?,
            masks: zeros(count * layout.actions)?,
            illegal: zeros(count)?,
            notes: zeros(count * layout.notes())?,
            finished: Finished::default(),
        })
    }

    pub(crate) fn as_out(&mut self) -> StepOut<'_> {
        let Self { rewards, terminated, truncated, masks, illegal, notes, .. } = self;
        StepOut { rewards, terminated, truncated, masks, illegal, notes }
    }
}

/// Games as they stood when their episodes ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finished {
    /// Their slots, in order.
    pub slots: Vec<usize>,
    /// Their last masks.
    pub masks: Vec<u8>,
    /// Whether their last actions were illegal.
    pub illegal: Vec<bool>,
    /// The notes on those actions.
    pub notes: Vec<i64>,
    boards: Vec<u8>,
    extras: Vec<u8>,
    scores: Vec<i64>,
}

impl Finished {
    /// Their last boards and scores. `batch` is the one that they came from.
    pub fn view<'a>(&'a self, batch: &'a Batch) -> View<'a> {
        self.view_as(batch.rules.layout())
    }

    pub(crate) fn view_as<'a>(&'a self, layout: &'a Layout) -> View<'a> {
        let Self { boards, extras, scores, .. } = self;
        View { layout, boards, extras, scores, seat: None }
    }
}

/// Room for a [`Step`].
pub(crate) struct StepOut<'a> {
    pub rewards: &'a mut [f64],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    pub masks: &'a mut [u8],
    pub illegal: &'a mut [bool],
    pub notes: &'a mut [i64],
}

impl Layout {
    /// The memory that replacing one finished game takes.
    pub(crate) fn finished_bytes(&self) -> usize {
        2 * (self.shape.cells() + self.actions + self.extra)
            + self.step_bytes()
            + 3 * size_of::<usize>()
    }

    /// The memory that one slot's share of a step takes, with its score.
    pub(crate) fn step_bytes(&self) -> usize {
        size_of::<(f64, i64)>()
            + size_of::<[bool; 3]>()
            + self.actions
            + size_of::<i64>() * self.notes()
    }
}

impl StepOut<'_> {
    fn reborrow(&mut self) -> StepOut<'_> {
        let Self { rewards, terminated, truncated, masks, illegal, notes } = self;
        StepOut { rewards, terminated, truncated, masks, illegal, notes }
    }

    fn split_off(&mut self, count: usize, layout: &Layout) -> Self {
        Self {
            rewards: front(&mut self.rewards, count),
            terminated: front(&mut self.terminated, count),
            truncated: front(&mut self.truncated, count),
            masks: front(&mut self.masks, count * layout.actions),
            illegal: front(&mut self.illegal, count),
            notes: front(&mut self.notes, count * layout.notes()),
        }
    }
}

impl Batch {
    /// Takes one action in each slot. A step that has begun is not interrupted.
    ///
    /// # Errors
    /// If an action is out of range, [`Episodes`] forbids the step, or memory is short. No game has
    /// moved then.
    pub fn step(&mut self, engine: &Engine, actions: &[u8]) -> Result<Step> {
        let mut step = Step::zeroed(self.count(), self.rules.layout())?;
        step.finished = self.step_into(engine, actions, step.as_out())?;
        Ok(step)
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
        let n = engine.task(TASK).next_multiple_of(layout.seats);
        let tasks = actions
            .chunks(n)
            .map(|actions| (actions, slots.split_off(layout, n), rest.split_off(n, layout)));
        let replaces = episodes.autoreset == Some(Autoreset::SameStep);
        let finished = if replaces { actions.len() * layout.finished_bytes() } else { 0 };
        let careful =
            engine.working_in(rules.working_bytes(n.min(actions.len()))).leaving(finished);
        careful.each(nanos, tasks, |_, (actions, run, out)| {
            step_run(engine, rules, episodes, actions, run, out)
        })?;
        Ok(if replaces { self.replace_finished(engine, out) } else { Finished::default() })
    }

    pub(crate) fn check_started(&self) -> Result<()> {
        let error = || Error::invalid("the environment", "new", "reset before its first step");
        self.started.then_some(()).ok_or_else(error)
    }

    /// All that can refuse a step, before any game moves.
    fn allow(&self, engine: &Engine, actions: &[u8]) -> Result<()> {
        self.expect_each("the number of actions", actions.len())?;
        all_at_most("actions", actions, self.actions() as u8 - 1)?;
        self.check_started()?;
        let (terminated, truncated) = (&self.slots.terminated, &self.slots.truncated);
        let sits_out = |slot: usize| self.episodes.sits_out(terminated[slot], truncated[slot]);
        if self.episodes.autoreset == Some(Autoreset::Disabled)
            && let Some(slot) = (0..self.count()).find(|&slot| sits_out(slot))
        {
            let allowed = "reset before the next step, since autoreset is disabled";
            return Err(Error::invalid("game", "over", allowed).at(slot));
        }
        if self.episodes.illegal_action == IllegalAction::Raise {
            let (masks, seats) = (self.masks(engine)?, self.rules.layout().seats);
            let ignored =
                |slot| sits_out(slot) || self.rules.waits(self.view().extra(slot), slot % seats);
            for (slot, (mask, &action)) in masks.chunks(self.actions()).zip(actions).enumerate() {
                // A game that starts out lost has no right action: any ends it.
                if mask[usize::from(action)] == 0 && mask.contains(&1) && !ignored(slot) {
                    let legal = mask.iter().positions(|&legal| legal == 1).join(", ");
                    let allowed = format!("a legal action: one of [{legal}]");
                    return Err(Error::invalid("actions", action, allowed).at(slot));
                }
            }
        }
        Ok(())
    }

    fn replace_finished(&mut self, engine: &Engine, out: StepOut) -> Finished {
        let (rules, mut slots) = (&*self.rules, self.slots.all());
        let (cells, extra) = (rules.layout().shape.cells(), rules.layout().extra);
        let (actions, notes, masks) = (rules.layout().actions, rules.layout().notes(), out.masks);
        let mut old = Finished { slots: Vec::with_capacity(TASK / 16), ..Finished::default() };
        for (first, terminated, truncated) in
            izip!((0..).step_by(TASK), out.terminated.chunks(TASK), out.truncated.chunks(TASK))
        {
            let mut ended = [false; TASK];
            izip!(&mut ended, terminated, truncated).for_each(|(ended, &a, &b)| *ended = a | b);
            each_true(&ended[..terminated.len()], |slot| old.slots.push(first + slot));
        }
        if old.slots.is_empty() {
            return old;
        }
        old.masks = rows(masks, &old.slots, actions);
        old.illegal = rows(out.illegal, &old.slots, 1);
        old.notes = rows(out.notes, &old.slots, notes);
        old.boards = rows(slots.boards, &old.slots, cells);
        old.extras = rows(slots.extras, &old.slots, extra);
        old.scores = rows(slots.scores, &old.slots, 1);
        for &slot in &old.slots {
            slots.restart(rules, slot);
            out.illegal[slot] = false;
            (slot * notes..).take(notes).for_each(|note| out.notes[note] = 0);
        }
        let new_boards = rows(slots.boards, &old.slots, cells);
        let new_extras = rows(slots.extras, &old.slots, extra);
        let mut new_masks = old.masks.clone();
        rules.masks(engine, &new_boards, &new_extras, &mut new_masks);
        for (&slot, mask) in old.slots.iter().zip(new_masks.chunks(actions)) {
            masks[slot * actions..][..actions].copy_from_slice(mask);
        }
        old
    }
}

/// Steps the slots of one task.
fn step_run(
    engine: &Engine,
    rules: &dyn Rules,
    episodes: &Episodes,
    given: &[u8],
    mut run: Run,
    out: StepOut,
) -> Result<()> {
    let actions = &mut [0; TASK][..given.len()];
    // These two results are written last, and until then serve as working space.
    let (idle, over) = (&mut *out.terminated, &mut *out.truncated);

    // A slot whose episode has ended sits this step out, and with autoreset starts anew.
    dispatch!(engine.backend, _simd => {
        let episodes = *episodes; // A copy that no store can change stays in registers.
        for (action, idle, &given, &terminated, &truncated) in
            izip!(&mut *actions, &mut *idle, given, &*run.terminated, &*run.truncated)
        {
            *idle = episodes.sits_out(terminated, truncated);
            *action = select_unpredictable(*idle, SKIP, given);
        }
    });
    if episodes.autoreset.is_some() {
        each_true(idle, |slot| run.restart(rules, slot));
    }

    let Run { boards, extras, rngs, scores, steps, illegal_streaks, terminated, truncated } = run;
    let StepOut { rewards, masks, illegal, notes, .. } = out;
    let illegal_ends = episodes.illegal_action == IllegalAction::End;
    let turn = Turn {
        illegal_ends,
        actions,
        boards,
        extras,
        rngs,
        scores,
        rewards,
        notes,
        illegal,
        over,
        masks,
    };
    rules.play(engine, turn)?;

    // One width in each loop keeps it in whole vectors.
    dispatch!(engine.backend, _simd => {
        let episodes = *episodes;
        for (&idle, illegal, &over, terminated) in izip!(&*idle, &mut *illegal, &*over, &mut *terminated) {
            *illegal &= !idle;
            *terminated |= !idle & episodes.terminates(over, *illegal);
        }
        for (&idle, &illegal, steps, streak, truncated) in
            izip!(&*idle, &*illegal, steps, illegal_streaks, &mut *truncated)
        {
            *steps = steps.saturating_add((!idle).into());
            *streak = select_unpredictable(idle | illegal, streak.saturating_add(illegal.into()), 0);
            *truncated = episodes.truncates(*steps, *streak);
        }
    });
    if rules.layout().seats == 2 {
        truncated.as_chunks_mut().0.iter_mut().for_each(|both @ &mut [a, b]| *both = [a | b; 2]);
    }
    out.terminated.copy_from_slice(terminated);
    out.truncated.copy_from_slice(truncated);
    if episodes.illegal_penalty != 0.0 {
        for (reward, &illegal) in izip!(rewards, &*illegal) {
            *reward -= if illegal { episodes.illegal_penalty } else { 0.0 };
        }
    }
    Ok(())
}

/// The rows of some slots, each of `len` items.
fn rows<T: Copy>(all: &[T], slots: &[usize], len: usize) -> Vec<T> {
    let mut rows = Vec::with_capacity(slots.len() * len);
    if len > 0 {
        slots.iter().for_each(|slot| rows.extend_from_slice(&all[slot * len..][..len]));
    }
    rows
}

/// Visits the places of the flags that are set, among those of one task. Quick when those are few.
fn each_true(flags: &[bool], mut visit: impl FnMut(usize)) {
    let (words, rest) = bytemuck::cast_slice::<bool, u8>(flags).as_chunks::<16>();
    // Which words have a flag cannot be guessed, so they are listed without a branch.
    let (mut listed, mut count) = ([0; TASK / 16], 0);
    for (i, &word) in words.iter().enumerate() {
        listed[count % listed.len()] = i as u8;
        count += usize::from(u128::from_le_bytes(word) != 0);
    }
    for i in listed[..count].iter().map(|&i| usize::from(i)) {
        let mut word = u128::from_le_bytes(words[i]);
        while word != 0 {
            visit(16 * i + word.trailing_zeros() as usize / 8);
            word &= word - 1;
        }
    }
    rest.iter().positions(|&byte| byte != 0).for_each(|i| visit(16 * words.len() + i));
}
