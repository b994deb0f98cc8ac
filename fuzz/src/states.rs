//! Saved states that are damaged, and mostly have a good checksum all the same.

use tilefall::games::Batch;
use tilefall::{Engine, Error, Rng};

use super::recipes::below;

/// The bytes of a Puyo queue, and those that any slot has besides: stream, score, steps, streak.
const QUEUE: usize = 23;
const COUNTERS: usize = 24;
/// Where the label's length is. The label follows, and then the flag `started`.
const LABEL: usize = 10;

/// What a slot's bytes may hold.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Every cell is below this.
    pub channels: u8,
    /// For Puyo, the colours dealt.
    pub colours: Option<u8>,
}

/// Whether a queue shows colours of its game, and its bag has what may be left of 256 puyos.
fn is_queue(bytes: &[u8], colours: u8) -> bool {
    let (preview, drawn, bounds) = (&bytes[..6], i32::from(bytes[6]), &bytes[15..]);
    let (used, unused) = bounds.split_at(usize::from(colours) - 1);
    let left_up_to = |c: u8| match c {
        0 => 0,
        _ if c == colours => (256 - 2 * drawn) % 256,
        _ => used[usize::from(c) - 1].into(),
    };
    let dealt_up_to = |c: u8| 256 * i32::from(c) / i32::from(colours);
    let fits = |c| {
        (0..=dealt_up_to(c) - dealt_up_to(c - 1)).contains(&(left_up_to(c) - left_up_to(c - 1)))
    };
    drawn < 128
        && preview.iter().all(|colour| (1..=colours).contains(colour))
        && unused.iter().all(|&bound| bound == 0)
        && (1..=colours).all(fits)
}

/// Damages the state of a batch that has started. `spare`, a batch like it, must refuse that and stay
/// as it was, or if games could be in such a state, take it whole and play on.
pub fn check_damage(
    batch: &Batch,
    mut spare: Batch,
    limits: Limits,
    engine: &Engine,
    rng: &mut Rng,
) {
    let (good, count) = (batch.save().unwrap(), batch.count());
    let (mut state, head) = (good[..good.len() - 4].to_vec(), LABEL + 1 + usize::from(good[LABEL]));
    let cells = head + 1..head + 1 + count * batch.shape().cells();
    let queues = cells.end..cells.end + count * limits.colours.map_or(0, |_| QUEUE);
    let ended = queues.end + count * COUNTERS;

    let regions =
        [0..head + 1, cells.clone(), queues.clone(), queues.end..ended, ended..state.len()];
    let regions = Vec::from_iter(regions.into_iter().filter(|region| !region.is_empty()));
    let region = &regions[below(rng, regions.len())];
    let at = region.start + below(rng, region.len());
    let values =
        [state[at].wrapping_add(1), state[at].wrapping_sub(1), limits.channels, rng.bits() as u8];
    match rng.below(8) {
        0 => state.resize(below(rng, state.len() + 3), 0),
        _ => state[at] = values[below(rng, 4)],
    }
    // A state whose games have not started holds no queues yet.
    let sound = state.len() == good.len() - 4
        && state[..head] == good[..head]
        && state[head] <= 1
        && state[cells].iter().all(|&cell| cell < limits.channels)
        && state[ended..].iter().all(|&flags| flags < 4)
        && limits.colours.is_none_or(|colours| {
            state[head] == 0 || state[queues].chunks(QUEUE).all(|queue| is_queue(queue, colours))
        });
    let summed = rng.below(8) != 0;
    state.extend((crc32fast::hash(&state) ^ u32::from(!summed)).to_le_bytes());

    let (before, outcome) = (spare.save().unwrap(), spare.restore(&state));
    assert_eq!(outcome.is_ok(), sound && summed, "byte {at}: {outcome:?}");
    assert!(matches!(outcome, Ok(()) | Err(Error::Invalid { .. })), "{outcome:?}");
    assert!(spare.save().unwrap() == if outcome.is_ok() { state } else { before });
    for action in 0..3 {
        let step = spare.step(engine, &vec![action; count]);
        assert!(matches!(step, Ok(_) | Err(Error::Invalid { .. })), "{step:?}");
    }
}
