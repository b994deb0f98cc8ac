//! One step of a whole batch: action, reward, mask, truncation and autoreset.

use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;
use itertools::{Itertools, izip};

use super::batch::{Batch, one_for_each};
use super::episodes::{Autoreset, Episodes, IllegalAction};
use super::game::{Game, SKIP, Turn};
use super::report::{Finished, Report, Seats, Step};
use super::slots::{SlotsMut, front};
use crate::backend::dispatch;
use crate::bits::set_bits;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most};

/// The slots in a task: few enough that all their state stays in a near cache.
const TASK: usize = 2048;

/// Some games, their actions, and their share of a [`Step`].
struct Task<'a, G: Game> {
    slots: SlotsMut<'a, G>,
    actions: &'a [u8],
    rewards: &'a mut [f64],
    masks: &'a mut [u8],
    illegal: &'a mut [bool],
    notes: &'a mut [i64],
    /// Working space: whether each slot sits this step out, and whether its game is then over.
    idle: &'a mut [bool],
    over: &'a mut [bool],
}

impl<G: Game> Batch<G> {
    /// Takes one action in each slot, and overwrites `step` with the results. A step that has begun
    /// is not interrupted.
    ///
    /// # Errors
    /// If an action is out of range, [`Episodes`] forbids the step, or memory is short. No game has
    /// moved then, unless memory ran out for [`Step::finished`] or the game's working space.
    pub fn step(&mut self, engine: &Engine, actions: &[u8], step: &mut Step) -> Result<()> {
        self.step_observed_by(Seats::All, engine, actions, step)
    }

    /// A step whose observations are for some `seats`. Its other results are for every slot.
    pub(super) fn step_observed_by(
        &mut self,
        seats: Seats,
        engine: &Engine,
        actions: &[u8],
        step: &mut Step,
    ) -> Result<()> {
        let engine = &engine.unstoppable();
        self.check_step(engine, actions)?;
        let observers = seats.among(G::SEATS);
        step.make_room(&self.layout, self.slots(), self.games() * observers.len())?;

        self.play(engine, actions, step)?;
        step.terminated.copy_from_slice(&self.slots.terminated);
        step.truncated.copy_from_slice(&self.slots.truncated);
        if self.episodes.autoreset == Some(Autoreset::SameStep) {
            step.finished = self.replace_finished(engine, seats, &mut step.report)?;
        }
        let Report { observation, scores, .. } = &mut step.report;
        scores.extend_from_slice(&self.slots.scores);
        self.game.observe(engine, &self.slots.boards, &self.slots.states, observers, observation);
        Ok(())
    }

    /// All that can refuse a step, before any game moves.
    fn check_step(&self, engine: &Engine, actions: &[u8]) -> Result<()> {
        one_for_each("the number of actions", actions.len(), self.slots(), "seat")?;
        all_at_most("actions", actions, self.layout.actions as u8 - 1)?;
        self.check_started()?;
        let sits_out = |slot: usize| {
            self.episodes.sits_out(self.slots.terminated[slot], self.slots.truncated[slot])
        };
        if self.episodes.autoreset == Some(Autoreset::Disabled)
            && let Some(slot) = (0..self.slots()).find(|&slot| sits_out(slot))
        {
            let allowed = "reset before the next step, since autoreset is disabled";
            return Err(Error::invalid("game", "over", allowed).at(slot));
        }
        if self.episodes.illegal_action != IllegalAction::Raise {
            return Ok(());
        }
        let masks = self.masks(engine, Seats::All)?;
        for (slot, mask, &action) in izip!(0.., masks.chunks(self.layout.actions), actions) {
            // A game that starts out lost has no right action: any ends it.
            let wrong = mask[usize::from(action)] == 0 && mask.contains(&1);
            let state = &self.slots.states[slot / G::SEATS];
            if wrong && !sits_out(slot) && !self.game.ignores(state, slot % G::SEATS) {
                let legal = mask.iter().positions(|&legal| legal == 1).join(", ");
                let allowed = format!("a legal action: one of [{legal}]");
                return Err(Error::invalid("actions", action, allowed).at(slot));
            }
        }
        Ok(())
    }

    /// Shares the games out among tasks, and plays a turn of each.
    fn play(&mut self, engine: &Engine, actions: &[u8], step: &mut Step) -> Result<()> {
        let nanos = self.slots.boards.len() / 2;
        let games = engine.task(TASK).div_ceil(G::SEATS);
        let mut slots = self.slots.all();
        let mut rewards = &mut step.rewards[..];
        let mut masks = cast_slice_mut(&mut step.report.masks);
        let mut illegal = &mut step.report.illegal[..];
        let mut notes = &mut step.report.notes[..];
        // These two results are copied in afterwards, so the tasks may work in their memory.
        let mut idle = &mut step.terminated[..];
        let mut over = &mut step.truncated[..];
        let tasks = actions.chunks(games * G::SEATS).map(|actions| Task {
            slots: slots.split_off(&self.layout, games),
            actions,
            rewards: front(&mut rewards, actions.len()),
            masks: front(&mut masks, actions.len() * self.layout.actions),
            illegal: front(&mut illegal, actions.len()),
            notes: front(&mut notes, actions.len() * self.layout.notes()),
            idle: front(&mut idle, actions.len()),
            over: front(&mut over, actions.len()),
        });
        let cells = G::SEATS * self.layout.shape.cells();
        engine.each(nanos, tasks, |_, task| {
            task.play(engine, &self.game, &self.scratch, &self.episodes, cells)
        })
    }

    /// Deals the games that have just ended anew, and moves their part of `report` to the result.
    fn replace_finished(
        &mut self,
        engine: &Engine,
        seats: Seats,
        report: &mut Report,
    ) -> Result<Option<Finished>> {
        let games = self.ended_games()?;
        if games.is_empty() {
            return Ok(None);
        }
        let observers = seats.among(G::SEATS);
        let mut last = Report::default();
        last.make_room(&self.layout, games.len() * G::SEATS, games.len() * observers.len())?;

        let cells = G::SEATS * self.layout.shape.cells();
        let mut slots = self.slots.all();
        for (place, &i) in games.iter().enumerate() {
            let boards = i * cells..(i + 1) * cells;
            let seen = &mut last.observation;
            let state = &slots.states[i..=i];
            self.game.observe(
                engine,
                &slots.boards[boards.clone()],
                state,
                observers.clone(),
                seen,
            );
            last.scores.extend_from_slice(row(slots.scores, i, G::SEATS));
            // `last` starts out as zeros, which is what a new game reports.
            let actions = G::SEATS * self.layout.actions;
            let notes = G::SEATS * self.layout.notes();
            let masks = row(&mut report.masks, i, actions);
            row(&mut last.masks, place, actions).copy_from_slice(masks);
            row(&mut last.illegal, place, G::SEATS).swap_with_slice(row(
                &mut report.illegal,
                i,
                G::SEATS,
            ));
            row(&mut last.notes, place, notes).swap_with_slice(row(&mut report.notes, i, notes));

            slots.restart(&self.game, cells, i);
            let state = &slots.states[i..=i];
            self.game.masks(engine, &slots.boards[boards], state, cast_slice_mut(masks));
        }
        Ok(Some(Finished { games, report: last }))
    }

    fn ended_games(&self) -> Result<Vec<usize>> {
        let mut games = Vec::new();
        let flags = izip!(self.slots.terminated.chunks(TASK), self.slots.truncated.chunks(TASK));
        for (first, (terminated, truncated)) in izip!((0..).step_by(TASK / G::SEATS), flags) {
            let ended = &mut [false; TASK][..terminated.len()];
            for (ended, &terminated, &truncated) in izip!(&mut *ended, terminated, truncated) {
                *ended = terminated | truncated;
            }
            games.try_reserve(ended.len() / G::SEATS)?;
            each_flagged_game::<G>(ended, |i| games.push(first + i));
        }
        Ok(games)
    }
}

impl<G: Game> Task<'_, G> {
    /// Plays a turn, and counts it. The boards of a game have so many `cells` together.
    fn play(
        self,
        engine: &Engine,
        game: &G,
        scratch: &G::Scratch,
        episodes: &Episodes,
        cells: usize,
    ) -> Result<()> {
        let Self { mut slots, actions: given, rewards, masks, illegal, notes, idle, over } = self;
        let actions = &mut [0; TASK][..given.len()];

        // A slot whose episode has ended sits this step out, and with autoreset starts anew.
        dispatch!(engine.backend, _simd => {
            let episodes = *episodes; // A copy that no store can change stays in registers.
            for (action, idle, &given, &terminated, &truncated) in
                izip!(&mut *actions, &mut *idle, given, &*slots.terminated, &*slots.truncated)
            {
                *idle = episodes.sits_out(terminated, truncated);
                *action = select_unpredictable(*idle, SKIP, given);
            }
        });
        if episodes.autoreset.is_some() {
            each_flagged_game::<G>(idle, |i| slots.restart(game, cells, i));
        }

        let turn = Turn {
            illegal_ends: episodes.illegal_action == IllegalAction::End,
            actions,
            boards: slots.boards,
            states: slots.states,
            rngs: slots.rngs,
            scores: slots.scores,
            rewards,
            notes,
            illegal,
            over,
            masks,
        };
        game.play(engine, scratch, turn)?;

        // One width in each loop keeps it in whole vectors.
        dispatch!(engine.backend, _simd => {
            let episodes = *episodes;
            for (&idle, illegal, &over, terminated) in
                izip!(&*idle, &mut *illegal, &*over, &mut *slots.terminated)
            {
                *illegal &= !idle;
                *terminated |= !idle & episodes.terminates(over, *illegal);
            }
            for (&idle, &illegal, steps, streak, truncated) in
                izip!(&*idle, &*illegal, slots.steps, slots.illegal_streaks, &mut *slots.truncated)
            {
                *steps = steps.saturating_add((!idle).into());
                let longer = streak.saturating_add(illegal.into());
                *streak = select_unpredictable(idle | illegal, longer, 0);
                *truncated = episodes.truncates(*steps, *streak);
            }
        });
        // What ends the episode of one seat ends the other's.
        if G::SEATS == 2 {
            for flags in [slots.terminated, slots.truncated] {
                for seats in flags.as_chunks_mut::<2>().0 {
                    *seats = [seats[0] | seats[1]; 2];
                }
            }
        }
        if episodes.illegal_penalty != 0.0 {
            for (reward, &illegal) in izip!(rewards, &*illegal) {
                *reward -= if illegal { episodes.illegal_penalty } else { 0.0 };
            }
        }
        Ok(())
    }
}

fn row<T>(rows: &mut [T], index: usize, len: usize) -> &mut [T] {
    &mut rows[index * len..][..len]
}

/// Visits the games whose first slot has its flag set, among those of one task. Quick if those are
/// few.
fn each_flagged_game<G: Game>(flags: &[bool], mut visit: impl FnMut(usize)) {
    let mut visit_slot = |slot: usize| {
        if slot.is_multiple_of(G::SEATS) {
            visit(slot / G::SEATS);
        }
    };
    let (words, rest) = bytemuck::cast_slice::<bool, u8>(flags).as_chunks::<16>();
    // Which words have a flag cannot be guessed, so they are listed without a branch.
    let mut listed = [0; TASK / 16];
    let mut count = 0;
    for (i, &word) in words.iter().enumerate() {
        listed[count % listed.len()] = i as u8;
        count += usize::from(u128::from_le_bytes(word) != 0);
    }
    for i in listed[..count].iter().map(|&i| usize::from(i)) {
        for bit in set_bits(u128::from_le_bytes(words[i])) {
            visit_slot(16 * i + bit / 8);
        }
    }
    for i in rest.iter().positions(|&byte| byte != 0) {
        visit_slot(16 * words.len() + i);
    }
}
