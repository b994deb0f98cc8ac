//! Positions by the sum of their tiles, which in layer `n` is `2 * n`.

use std::ops::{Index, Range};

use super::NANOS_PER_KEY;
use super::key::Key;
use crate::engine::Engine;
use crate::error::Result;

/// The layers share one allocation, so that it can shrink as they are used up.
#[derive(Default)]
pub(super) struct Layers {
    pub keys: Vec<Key>,
    starts: Vec<usize>,
}

impl Layers {
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// Where a layer lies among all the keys.
    pub fn range(&self, number: usize) -> Range<usize> {
        let end = self.starts.get(number + 1).copied().unwrap_or(self.keys.len());
        self.starts[number]..end
    }

    pub fn push(&mut self, layer: &[Key]) -> Result<()> {
        self.keys.try_reserve(layer.len())?;
        self.starts.push(self.keys.len());
        self.keys.extend(layer);
        Ok(())
    }

    /// Takes the last layer, and gives its memory back.
    pub fn pop(&mut self) -> Vec<Key> {
        let layer = self.keys.drain(self.starts.pop().unwrap_or(0)..).collect();
        self.keys.shrink_to_fit();
        layer
    }

    pub fn sort_each(&mut self, engine: &Engine) -> Result<()> {
        let nanos = self.keys.len() * NANOS_PER_KEY;
        let lengths = Vec::from_iter((0..self.count()).map(|number| self.range(number).len()));
        let mut rest = &mut self.keys[..];
        let layers = lengths.into_iter().map(|len| rest.split_off_mut(..len).unwrap_or_default());
        engine.each(nanos, layers, |_, layer| {
            layer.sort_unstable();
            Ok(())
        })
    }
}

impl Index<usize> for Layers {
    type Output = [Key];

    fn index(&self, number: usize) -> &[Key] {
        &self.keys[self.range(number)]
    }
}
