//! The weights, and how one board's are summed and stepped.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use fearless_simd::Simd;
use itertools::izip;
use memmap2::MmapMut;
use zerocopy::FromBytes;

use crate::backend::prefetch_at;
use crate::error::{Error, Result};

/// A weight of an [`NTuple`](super::NTuple), with all that learning keeps of it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Weight {
    /// Its number. The tuples' tables follow one another. Within one, the number has the low two
    /// bits of each of the tuple's cells, the first lowest, and above those the high two.
    pub place: u32,
    /// What it adds to the value of a board that reads it.
    pub value: f32,
    /// The sum of the errors that it has learned from.
    pub errors: f32,
    /// The sum of their sizes.
    pub sizes: f32,
}

/// Values, and apart from those each weight's two sums, which play never touches.
pub(super) struct Tables {
    /// Added to every board's value. That equals a share of it in each weight, and leaves the pages
    /// of unused weights untouched.
    pub initial: f32,
    values: MmapMut,
    sums: MmapMut,
}

impl Tables {
    pub fn new(weights: usize, initial: f32) -> Result<Self> {
        let map = |each: usize| {
            let map =
                MmapMut::map_anon(weights.saturating_mul(each)).map_err(|_| Error::OutOfMemory)?;
            // Reads are all over the tables, and small pages would slow each one down.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            Ok::<_, Error>(map)
        };
        Ok(Self { initial, values: map(size_of::<f32>())?, sums: map(size_of::<[f32; 2]>())? })
    }

    pub fn values(&self) -> &[f32] {
        cast_slice(&self.values)
    }

    /// Those that have learned anything.
    pub fn weights(&self) -> impl Iterator<Item = Weight> {
        let all = izip!(self.values(), cast_slice::<_, [f32; 2]>(&self.sums)).enumerate();
        all.map(|(i, (&value, &[errors, sizes]))| Weight { place: i as u32, value, errors, sizes })
            .filter(|weight| weight.value != 0.0 || weight.sizes != 0.0)
    }

    pub fn set(&mut self, Weight { place, value, errors, sizes }: Weight) {
        cast_slice_mut(&mut self.values)[place as usize] = value;
        cast_slice_mut(&mut self.sums)[place as usize] = [errors, sizes];
    }

    pub fn share(&mut self) -> Shared<'_> {
        Shared {
            initial: self.initial,
            values: <[AtomicU32]>::mut_from_bytes(&mut self.values).expect("pages are aligned"),
            sums: <[AtomicU64]>::mut_from_bytes(&mut self.sums).expect("pages are aligned"),
        }
    }
}

/// The tables, for threads that learn together. They take no lock (Hogwild): a step that one of
/// them loses now and then does no harm.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    initial: f32,
    values: &'a [AtomicU32],
    sums: &'a [AtomicU64],
}

#[inline(always)]
fn total(values: &[f32]) -> f32 {
    let mut sums = [0.0; 4];
    for four in values.as_chunks::<4>().0 {
        izip!(&mut sums, four).for_each(|(sum, value)| *sum += value);
    }
    sums.iter().sum()
}

/// The sum of a table's values at `places`. Meanwhile it fetches those that are wanted `next`.
#[inline(always)]
pub(super) fn value<S: Simd, T>(
    simd: S,
    table: &[T],
    [places, next]: [&[u32]; 2],
    load: impl Fn(&T) -> f32,
) -> f32 {
    // Four running sums need not wait for each other.
    let mut sums = [0.0; 4];
    for (places, next) in places.as_chunks::<4>().0.iter().zip(next.as_chunks::<4>().0) {
        fetch(simd, table, next);
        izip!(&mut sums, places).for_each(|(sum, &place)| *sum += load(&table[place as usize]));
    }
    sums.iter().sum()
}

#[inline(always)]
fn fetch<S: Simd, T>(simd: S, table: &[T], places: &[u32]) {
    for &place in places {
        prefetch_at(simd, table.as_ptr().wrapping_add(place as usize));
    }
}

impl Shared<'_> {
    /// The value of a board: `initial` plus [`value`].
    #[inline(always)]
    pub fn value<S: Simd>(self, simd: S, places: [&[u32]; 2]) -> f32 {
        self.initial + value(simd, self.values, places, |value| cast(value.load(Relaxed)))
    }

    /// Moves the value at some places towards `target`, and returns the new one.
    ///
    /// Each weight takes its share of the error, times the step's fixed rate or else how far its
    /// past errors agree: temporal coherence. All are read before any is written, so one that is
    /// read twice steps once, and the value never overshoots.
    #[inline(always)]
    pub fn learn<S: Simd>(
        self,
        simd: S,
        [places, next]: [&[u32]; 2],
        target: f32,
        Step { alpha, values, errors, sizes }: &mut Step,
    ) -> f32 {
        // With one length, a place is checked once. In fours, the loops unroll.
        let (table, sums) = (self.values, &self.sums[..self.values.len()]);
        let (places, next) = (places.as_chunks::<4>().0, next.as_chunks::<4>().0);
        for (places, next, values, errors, sizes) in
            izip!(places, next, fours(values), fours(errors), fours(sizes))
        {
            fetch(simd, sums, &next[..2]);
            for (i, &place) in places.iter().enumerate() {
                values[i] = cast(table[place as usize].load(Relaxed));
                [errors[i], sizes[i]] = cast(sums[place as usize].load(Relaxed));
            }
        }
        let error = target - (self.initial + total(values));
        let share = error / values.len() as f32;
        if let Some(alpha) = *alpha {
            values.iter_mut().for_each(|value| *value += share * alpha);
        } else {
            for (value, errors, sizes) in izip!(&mut *values, &mut *errors, &mut *sizes) {
                *value += share * if *sizes == 0.0 { 1.0 } else { errors.abs() / *sizes };
                *errors += error;
                *sizes += error.abs();
            }
        }
        for (places, next, values, errors, sizes) in
            izip!(places, next, fours(values), fours(errors), fours(sizes))
        {
            fetch(simd, sums, &next[2..]);
            for (i, &place) in places.iter().enumerate() {
                table[place as usize].store(cast(values[i]), Relaxed);
                sums[place as usize].store(cast([errors[i], sizes[i]]), Relaxed);
            }
        }
        self.initial + total(values)
    }
}

#[inline(always)]
fn fours(numbers: &mut [f32]) -> &mut [[f32; 4]] {
    numbers.as_chunks_mut().0
}

/// The fixed rate of [`Shared::learn`], if it has one, and its scratch buffers.
pub(super) struct Step {
    alpha: Option<f32>,
    values: Vec<f32>,
    errors: Vec<f32>,
    sizes: Vec<f32>,
}

impl Step {
    pub fn new(reads: usize, alpha: Option<f64>) -> Self {
        let alpha = alpha.map(|alpha| alpha as f32);
        Self { alpha, values: vec![0.0; reads], errors: vec![0.0; reads], sizes: vec![0.0; reads] }
    }
}
