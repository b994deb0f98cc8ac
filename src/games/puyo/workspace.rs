//! What threads need to play turns, kept from one turn to the next.

use super::chain::Resolver;
use super::settings::{Pair, Puyo};
use crate::engine::{Engine, Spares};
use crate::error::Result;

/// One thread's buffers. Each has at least an entry for each slot of its task.
pub(super) struct Workspace {
    pub resolver: Resolver,
    pub pairs: Vec<Pair>,
    pub legal: Vec<bool>,
    pub points: Vec<i64>,
}

/// The workspaces that no thread is using.
pub struct Workspaces(Spares<Workspace>);

impl Default for Workspaces {
    fn default() -> Self {
        Self(Spares::new())
    }
}

impl Workspaces {
    /// A workspace for so many `slots`: that of an earlier turn, if it will do.
    pub(super) fn take(&self, engine: &Engine, game: &Puyo, slots: usize) -> Result<Workspace> {
        let same_backend = |old: &Workspace| old.resolver.backend.name() == engine.backend.name();
        match self.0.take() {
            Some(old) if same_backend(&old) && old.pairs.len() >= slots => Ok(old),
            _ => Ok(Workspace {
                resolver: Resolver::new(engine.backend, game, slots)?,
                pairs: vec![[0; 2]; slots],
                legal: vec![false; slots],
                points: vec![0; slots],
            }),
        }
    }

    pub(super) fn keep(&self, workspace: Workspace) {
        self.0.keep(workspace);
    }
}
