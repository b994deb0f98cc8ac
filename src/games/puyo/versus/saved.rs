//! The state of a game for two as a row of bytes.
//!
//! ```text
//! header  the first seat's totals  the second seat's  one spare byte
//! ```
//!
//! Each seat's totals have room for the longest chain that a field can hold.

use bytemuck::{Pod, Zeroable};
use itertools::{chain, izip};

use super::Versus;
use super::garbage::Standing;
use super::state::{VersusState, word};
use crate::games::puyo::queue::{PAIRS, Preview, Queue};

/// A little-endian `i32`.
type Number = [u8; 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    previews: [Preview; 2],
    sides: [[Number; 6]; 2],
    clock: Number,
    /// How many of each seat's totals count.
    links: [Number; 2],
    placed: [Number; 2],
    garbage_seed: [u8; 8],
    queue: Queue,
    lap: [u8; PAIRS as usize],
}

pub(super) fn row_bytes(game: &Versus) -> usize {
    let most_links = game.puyo.known_shape().cells() / game.puyo.k;
    size_of::<Header>() + 2 * most_links * size_of::<Number>() + 1
}

pub(super) fn write(state: &VersusState, row: &mut [u8]) {
    let (header, rest) = row.split_at_mut(size_of::<Header>());
    *bytemuck::from_bytes_mut(header) = Header {
        previews: [0, 1].map(|seat| state.preview(seat)),
        sides: state.standing.sides.map(|side| <[i32; 6]>::from(side).map(i32::to_le_bytes)),
        clock: state.standing.clock.to_le_bytes(),
        links: state.totals.each_ref().map(|totals| (totals.len() as i32).to_le_bytes()),
        placed: state.placed.map(i32::to_le_bytes),
        garbage_seed: state.garbage_seed.to_le_bytes(),
        queue: state.queue,
        lap: state.lap,
    };
    rest.fill(0);
    let (room, _) = rest.as_chunks_mut();
    let (first, second) = room.split_at_mut(room.len() / 2);
    for (room, totals) in izip!([first, second], &state.totals) {
        for (number, total) in izip!(room, totals) {
            *number = total.to_le_bytes();
        }
    }
}

pub(super) fn read(row: &[u8]) -> Option<VersusState> {
    let (header, rest) = row.split_at_checked(size_of::<Header>())?;
    let header: &Header = bytemuck::from_bytes(header);
    let (numbers, _) = rest.as_chunks();
    let (first, second) = numbers.split_at(numbers.len() / 2);
    let totals = |room: &[Number], links: Number| {
        let used = room.get(..u32::from_le_bytes(links) as usize)?;
        Some(used.iter().copied().map(i32::from_le_bytes).collect())
    };
    let sides = header.sides.map(|side| side.map(i32::from_le_bytes));
    if sides.iter().any(|&[.., all_clear, _, _]| !(0..=1).contains(&all_clear)) {
        return None;
    }
    Some(VersusState {
        standing: Standing {
            sides: sides.map(Into::into),
            clock: i32::from_le_bytes(header.clock),
        },
        placed: header.placed.map(i32::from_le_bytes),
        previews: header.previews.map(word),
        queue: header.queue,
        lap: header.lap,
        garbage_seed: u64::from_le_bytes(header.garbage_seed),
        totals: [totals(first, header.links[0])?, totals(second, header.links[1])?],
    })
}

/// Whether the game could have come to this state.
pub(super) fn is_sound(game: &Versus, state: &VersusState) -> bool {
    let is_colour = |puyo: u8| puyo.wrapping_sub(1) < game.puyo.colours;
    // The fold vectorises; a search that can stop early does not.
    let lap_fits = (state.lap.iter())
        .fold(true, |fits, &pair| fits & is_colour(pair >> 4) & is_colour(pair & 15));
    let seat_fits = |seat: usize| {
        let status = state.standing.sides[seat];
        let totals = &state.totals[seat];
        // Every link scores, so a chain has points to pay for as long as it lasts.
        let longest = (totals.len() * game.link_steps) as i32;
        let busy = if status.unpaid > 0 { 1..=longest } else { 0..=1 };
        state.preview(seat).as_flattened().iter().all(|&puyo| is_colour(puyo))
            && state.placed[seat] >= 0
            && <[i32; 6]>::from(status).iter().all(|&count| count >= 0)
            && chain([&0], totals).is_sorted_by(|a, b| a < b)
            && busy.contains(&status.busy)
    };
    lap_fits
        && state.queue.is_sound(game.puyo.colours)
        && state.standing.clock >= 0
        && (0..2).all(seat_fits)
}
