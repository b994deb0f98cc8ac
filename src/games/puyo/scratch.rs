//! What one thread needs to play a turn of some games.

use super::chain::Resolver;
use super::settings::Puyo;
use crate::engine::{Engine, Spares};
use crate::error::Result;

pub(super) struct Scratch {
    pub resolver: Resolver,
    /// These have at least an entry for each slot.
    pub pairs: Vec<[u8; 2]>,
    pub points: Vec<i64>,
}

impl Scratch {
    /// Scratch for `count` slots: that of an earlier turn, if it will do.
    pub fn take(spares: &Spares<Self>, engine: &Engine, game: &Puyo, count: usize) -> Result<Self> {
        let suits = |old: &Self| old.resolver.runs_on(engine.backend) && old.points.len() >= count;
        spares.take().filter(suits).map(Ok).unwrap_or_else(|| {
            let resolver = Resolver::new(engine.backend, game, count)?;
            Ok(Self { resolver, pairs: vec![[0; 2]; count], points: vec![0; count] })
        })
    }
}
