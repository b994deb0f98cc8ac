//! The row of a saved state that holds a game for two.

use std::ops::Range;

use reference::{Twin, TwinVersus};
use tilefall::games::{Status, Versus};

use super::states::is_queue;

const PREVIEWS: Range<usize> = 0..12;
const STATUSES: Range<usize> = 12..60;
const CLOCK: Range<usize> = 60..64;
const LINKS: Range<usize> = 64..72;
const PLACED: Range<usize> = 72..80;
const QUEUE: Range<usize> = 88..111;
const LAP: Range<usize> = 111..239;

/// Gives a row the clock and the pairs of a twin.
pub fn write_progress(twin: &TwinVersus, colours: u8, row: &mut [u8]) {
    let seen = twin.observe(0);
    row[PREVIEWS].copy_from_slice(&seen.parts[1]);
    row[CLOCK].copy_from_slice(&seen.counts[1][0].to_le_bytes());
    let placed = twin.placed().map(|placed| (placed as i32).to_le_bytes());
    row[PLACED].copy_from_slice(placed.as_flattened());
    for (number, [axis, child]) in (1..).zip(twin.dealt()) {
        row[LAP][number % 128] = 16 * axis + child;
    }

    let rest = twin.rest_of_lap();
    let (in_sight, bag) = rest.split_at(6);
    let queue = &mut row[QUEUE];
    queue[..6].copy_from_slice(in_sight);
    queue[6] = ((256 - bag.len()) / 2 % 128) as u8;
    for (colour, bound) in (1..colours).zip(&mut queue[15..]) {
        *bound = bag.iter().filter(|&&puyo| puyo <= colour).count() as u8;
    }
}

/// Whether all colours are the game's, no count is negative, and each seat's chain makes sense.
pub fn is_sound(row: &[u8], game: Versus) -> bool {
    let numbers = |bytes: &[u8]| -> Vec<i32> {
        bytes.as_chunks().0.iter().map(|&number| i32::from_le_bytes(number)).collect()
    };
    let is_colour = |puyo: u8| (1..=game.puyo.colours).contains(&puyo);
    let room = numbers(&row[LAP.end..]);
    let seat_is_sound = |seat: usize| {
        let counts = numbers(&row[STATUSES]).as_chunks::<6>().0[seat];
        let Status { busy, unpaid, .. } = counts.into();
        let links = numbers(&row[LINKS])[seat] as usize;
        let Some(totals) = room[seat * room.len() / 2..][..room.len() / 2].get(..links) else {
            return false;
        };
        let totals_rise = [&[0], totals].concat().windows(2).all(|two| two[0] < two[1]);
        let is_in_time = match unpaid {
            0 => busy <= 1,
            _ => busy >= 1 && busy as usize <= links * game.link_steps,
        };
        let all_clear = counts[3];
        all_clear <= 1 && totals_rise && is_in_time
    };
    numbers(&row[STATUSES.start..PLACED.end]).iter().all(|&count| count >= 0)
        && row[PREVIEWS].iter().all(|&puyo| is_colour(puyo))
        && row[LAP].iter().all(|&pair| is_colour(pair / 16) && is_colour(pair % 16))
        && is_queue(&row[QUEUE], game.puyo.colours)
        && (0..2).all(seat_is_sound)
}
