//! A batch of games, answering as a Gymnasium environment does. `_core.pyi` documents it.
//!
//! A *row* is a seat that the user plays: every seat, or against an opponent the first of each game.

use std::borrow::Cow;
use std::sync::Mutex;

use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyList};

use super::input::{Input, tuple};
use super::lock::Lock;
use super::memory::afford;
use super::observer::{Observer, Room};
use super::options::{FromPython, Options, StartOptions, shared_or_each};
use super::output::{Named, Output, hand_over};
use super::process::Busy;
use super::report::Reporter;
use super::run::run;
use super::scalars::{Object, engine, shown, wrong_type};
use super::shared::{AnyGame, Shared, with_game};
use crate::games::batch::one_for_each;
use crate::games::opponent::THEIR_ACTIONS;
use crate::games::{Batch, Layout, Opponent, Part, Seats, Seeds, Start, Step};
use crate::memory::collect;
use crate::numbers::Domain;
use crate::{Engine, Error};

/// Evaluates `$body` in one turn at the lock of a [`PyBatch`], whatever its game.
macro_rules! with_batch {
    ($this:expr, $py:expr, $batch:ident => $body:expr) => {
        with_game!($this.games, shared => shared.run($py, |$batch| $body))?
    };
}

#[derive(FromPyObject)]
enum GivenSeeds {
    One(u64),
    Each(Vec<Option<u64>>),
}

fn shapes(parts: &[Part]) -> Vec<(&str, &[usize])> {
    parts.iter().map(|part| (part.name, &part.dims[..])).collect()
}

#[pyclass(name = "Batch", module = "tilefall._core", frozen, subclass)]
pub(super) struct PyBatch {
    games: AnyGame,
    engine: Engine<'static>,
    /// Those that the user plays.
    seats: Seats,
    snapshot_bytes: usize,
    reporter: Reporter,
    /// The memory of the last step: with few games, allocating takes longer than the play. Nothing
    /// waits for this, and a thread that finds it taken does without.
    last_step: Mutex<Step>,
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(game: &str, options: Object, entropy: u64) -> PyResult<Self> {
        let _busy = Busy::enter(options.py());
        let options = Options(options);
        match game {
            "2048" => Self::of(AnyGame::Twenty48, &options, entropy),
            "puyo" => Self::of(AnyGame::Puyo, &options, entropy),
            "versus" => Self::of(AnyGame::Versus, &options, entropy),
            _ => Err(Error::invalid("game", game, "one that the engine has").into()),
        }
    }

    #[getter]
    fn games(&self) -> usize {
        self.reporter.rows() / self.reporter.rows_a_game
    }

    #[getter]
    fn actions(&self) -> usize {
        self.layout().actions
    }

    #[getter]
    fn channels(&self) -> usize {
        self.layout().channels
    }

    #[getter]
    fn parts(&self) -> Vec<(&str, &[usize])> {
        shapes(&self.layout().parts)
    }

    #[getter]
    fn counts(&self) -> Vec<(&str, &[usize])> {
        shapes(&self.layout().counts)
    }

    #[pyo3(signature = (given_seeds, mask, boards, previews = None, garbage = None))]
    fn reset<'py>(
        &self,
        py: Python<'py>,
        mut given_seeds: Option<GivenSeeds>,
        mask: Option<&Object>,
        boards: Option<&Object>,
        previews: Option<&Object>,
        garbage: Option<Vec<[u32; 2]>>,
    ) -> PyResult<Named<'py>> {
        let _busy = Busy::enter(py);
        let chosen_rows = mask.map(|mask| self.read_mask(mask)).transpose()?;
        let chosen_games = chosen_rows.as_ref().map(|rows| self.mask_by_game(rows)).transpose()?;
        let boards = boards.map(|boards| self.read_boards(boards)).transpose()?;
        let start = Start {
            mask: chosen_games.as_deref(),
            boards: boards.as_ref().map(|(_, cells)| &cells[..]),
            ..Start::new(self.seeds_by_game(&mut given_seeds)?)
        };
        let options = StartOptions { games: self.games(), pairs: previews, garbage };
        let room = self.reporter.observer.room(py, &self.reporter.axes)?;
        let outcome = with_game!(self.games, shared => {
            shared.reset(py, &self.engine, start, options, self.seats)
        })?;
        let mut report = outcome.map_err(|error| match &boards {
            Some((input, _)) => input.explain(error),
            None => error.into(),
        })?;
        self.reporter.reset(py, &mut report, room, chosen_rows.as_deref())
    }

    #[pyo3(signature = (actions, theirs = None))]
    fn step<'py>(&self, actions: &Object<'py>, theirs: Option<&Object>) -> PyResult<Named<'py>> {
        let py = actions.py();
        let _busy = Busy::enter(py);
        let own: &[u8] = match self.plain_action(actions) {
            Some(action) => &[action],
            None => &self.read_actions(actions)?,
        };
        let theirs = theirs.map(|theirs| self.read_theirs(theirs)).transpose()?;
        let opponent = match &theirs {
            _ if self.seats == Seats::All => None,
            Some(theirs) => Some(Opponent::Actions(theirs)),
            None => Some(Opponent::Random),
        };
        let room = self.reporter.observer.room(py, &self.reporter.axes)?;
        let mut last_step = self.last_step.try_lock();
        let step = match &mut last_step {
            Ok(step) => &mut **step,
            Err(_) => &mut Step::default(),
        };
        let outcome = with_batch!(self, py, batch => match opponent {
            Some(opponent) => batch.step_against(&self.engine, own, opponent, step),
            None => batch.step(&self.engine, own, step),
        });
        if let Err(error) = outcome {
            return Err(self.actions_input(actions)?.explain(error));
        }
        self.reporter.step(py, step, room)
    }

    fn other_side<'py>(&self, py: Python<'py>, plain: bool) -> PyResult<[Object<'py>; 2]> {
        let _busy = Busy::enter(py);
        let observer = &self.reporter.observer;
        let axes = [self.games()];
        let (mut seen, mut masks) = with_batch!(self, py, batch => {
            batch.check_started()?;
            let seen = batch.observe(&self.engine, Seats::Second)?;
            batch.masks(&self.engine, Seats::Second).map(|masks| (seen, masks))
        })?;
        let seen = if plain {
            observer.arrays(py, &mut seen, Room::Default, &axes)?
        } else {
            observer.observation(py, &mut seen, &masks, observer.room(py, &axes)?, &axes)?
        };
        Ok([seen, hand_over(py, &mut masks, &axes, &[self.actions()])?])
    }

    fn random_actions<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let mut actions = with_batch!(self, py, batch => batch.random_actions(&self.engine))?;
        hand_over(py, &mut actions, &[self.games()], &[])
    }

    fn greedy_actions<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let AnyGame::Versus(shared) = &self.games else {
            return Err(Error::invalid("game", &self.layout().label, "versus").into());
        };
        let (fields, pairs) = shared.run(py, |batch| batch.second_seats())??;
        let mut actions = run(py, self.engine, fields.len() * self.actions(), |engine| {
            engine.greedy(&shared.game.puyo, &fields, &pairs, seed)
        })??;
        hand_over(py, &mut actions, &[self.games()], &[])
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let masks = with_batch!(self, py, batch => batch.masks(&self.engine, self.seats))?;
        self.reporter.observer.bool_masks(py, &masks, &self.reporter.axes)
    }

    fn boards<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let mut seen = with_batch!(self, py, batch => batch.observe(&self.engine, self.seats))?;
        self.reporter.observer.arrays(py, &mut seen, Room::Default, &self.reporter.axes)
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let mut scores = with_batch!(self, py, batch => batch.scores(self.seats))?;
        hand_over(py, &mut scores, &self.reporter.axes, &[])
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let _busy = Busy::enter(py);
        let state = with_batch!(self, py, batch => batch.save())?;
        PyBytes::new_with(py, state.len(), |bytes| {
            bytes.copy_from_slice(&state);
            Ok(())
        })
    }

    fn snapshots<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let mut array = Output::new(py, &[self.games()], &[self.snapshot_bytes])?;
        let rows = array.slice();
        with_batch!(self, py, batch => batch.snapshots(rows))?;
        array.finish()
    }

    fn restore(&self, state: &Object, mut given_seeds: Option<GivenSeeds>) -> PyResult<()> {
        let py = state.py();
        let _busy = Busy::enter(py);
        let seeds = self.seeds_by_game(&mut given_seeds)?;
        if state.is_instance_of::<PyUntypedArray>() || state.is_instance_of::<PyList>() {
            let input = Input::new("state", state)?;
            let dims = [self.games(), self.snapshot_bytes];
            if input.dims() != dims {
                let allowed = format!(
                    "{}: a snapshot of {} for each game",
                    tuple(&dims),
                    self.layout().label
                );
                return Err(input.wrong_shape(&allowed));
            }
            let rows = &*input.read(self.engine, Domain::UpTo(u8::MAX))?;
            return Ok(with_batch!(self, py, batch => batch.restore_snapshots(rows, seeds))?);
        }
        let refusal = |_| wrong_type("state", state, "bytes, or an array of snapshots");
        let bytes = state.extract::<Cow<[u8]>>().map_err(refusal)?;
        Ok(with_batch!(self, py, batch => batch.restore(&bytes, seeds))?)
    }
}

impl PyBatch {
    fn of<G: FromPython>(
        any: fn(Shared<G>) -> AnyGame,
        options: &Options,
        entropy: u64,
    ) -> PyResult<Self> {
        let py = options.0.py();
        let rows = options.integer("num_envs", 1..=u32::MAX as usize)?;
        let episodes = options.episodes()?;
        let game = G::from_options(options)?;
        let engine = engine(options.optional("threads")?.as_ref())?;
        let observer = Observer::new(game.layout()?, engine, options)?;

        let seats = if options.flag("opposed")? { Seats::First } else { Seats::All };
        let rows_a_game = seats.among(G::SEATS).len();
        if !rows.is_multiple_of(rows_a_game) {
            return Err(Error::invalid("num_envs", rows, "even: each game has two seats").into());
        }
        let games = rows / rows_a_game;
        // The games, about as much again for a step's results, and the observations.
        let each = 2 * observer.layout.saved_bytes(G::SEATS) + rows_a_game * observer.bytes();
        afford(py, "num_envs", games.saturating_mul(each))?;

        let axes = if episodes.autoreset.is_some() { vec![rows] } else { Vec::new() };
        let batch = Lock::new(Batch::new(game, games, episodes, entropy)?);
        Ok(Self {
            games: any(Shared { game, batch }),
            snapshot_bytes: observer.layout.snapshot_bytes(G::SEATS),
            engine,
            seats,
            reporter: Reporter::new(py, observer, axes, rows_a_game)?,
            last_step: Mutex::default(),
        })
    }

    fn layout(&self) -> &Layout {
        &self.reporter.observer.layout
    }

    /// From a list with an entry for each row, that of each game's first.
    fn by_game<T: Copy>(&self, name: &'static str, rows: &[T]) -> crate::Result<Vec<T>> {
        let each = if self.reporter.rows_a_game == 1 { "game" } else { "seat" };
        one_for_each(name, rows.len(), self.reporter.rows(), each)?;
        collect(self.games(), rows.iter().copied().step_by(self.reporter.rows_a_game))
    }

    fn seeds_by_game<'a>(&self, given: &'a mut Option<GivenSeeds>) -> crate::Result<Seeds<'a>> {
        Ok(match given {
            None => Seeds::Keep,
            Some(GivenSeeds::One(seed)) => Seeds::One(*seed),
            Some(GivenSeeds::Each(seeds)) => {
                *seeds = self.by_game("the number of seeds", seeds)?;
                Seeds::Each(seeds)
            }
        })
    }

    fn mask_by_game(&self, rows: &[bool]) -> crate::Result<Vec<bool>> {
        let games = self.by_game("the length of the mask", rows)?;
        let is_split = |seats: &[bool]| seats.first() != seats.last();
        if let Some(game) = rows.chunks(self.reporter.rows_a_game).position(is_split) {
            let value = format!("set for one seat of game {game}");
            return Err(Error::invalid("reset_mask", value, "set for both or for neither"));
        }
        Ok(games)
    }

    fn read_mask(&self, mask: &Object) -> PyResult<Vec<bool>> {
        let bytes = Input::new("reset_mask", mask)?.copy(self.engine, Domain::UpTo(1))?;
        Ok(collect(bytes.len(), bytes.iter().map(|&byte| byte != 0))?)
    }

    fn read_boards<'py>(&self, boards: &Object<'py>) -> PyResult<(Input<'py>, Vec<u8>)> {
        let input = shared_or_each("board", boards, &self.layout().parts[0].dims, self.games())?;
        let cells = input.copy(self.engine, Domain::UpTo(self.channels() as u8 - 1))?;
        Ok((input, cells))
    }

    /// A single game's action, if that is an ordinary integer in range.
    fn plain_action(&self, given: &Object) -> Option<u8> {
        let action: u8 = given.cast_exact::<PyInt>().ok()?.extract().ok()?;
        (self.reporter.axes.is_empty() && usize::from(action) < self.actions()).then_some(action)
    }

    fn actions_input<'py>(&self, given: &Object<'py>) -> PyResult<Input<'py>> {
        Input::new(if self.reporter.axes.is_empty() { "action" } else { "actions" }, given)
    }

    fn read_actions(&self, given: &Object) -> PyResult<Vec<u8>> {
        let axes = &self.reporter.axes;
        let last = self.actions() as u8 - 1;
        let input = self.actions_input(given)?;
        if axes.is_empty() && !(input.dims().is_empty() && input.holds_numbers()) {
            let allowed = format!("a single number from 0 to {last}");
            return Err(Error::invalid("action", shown(given), allowed).into());
        }
        if !input.dims().iter().eq(axes) {
            return Err(input.wrong_shape(&tuple(axes)));
        }
        input.copy(self.engine, Domain::UpTo(last))
    }

    fn read_theirs(&self, given: &Object) -> PyResult<Vec<u8>> {
        let input = Input::new(THEIR_ACTIONS, given)?;
        if input.dims() != [self.games()] {
            return Err(input.wrong_shape(&tuple(&[self.games()])));
        }
        input.copy(self.engine, Domain::UpTo(self.actions() as u8 - 1))
    }
}
