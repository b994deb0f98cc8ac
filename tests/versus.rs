//! How garbage is offset, in a game that can be followed by hand.

use tilefall::Engine;
use tilefall::games::{Batch, Episodes, Seeds, Start, Step, Versus, VersusOpening};

/// A 1 in the first column fires four links, which send 0, 5, 9 and 18 garbage.
#[rustfmt::skip]
const STAIRS: [[u8; 6]; 4] = [
    [0, 2, 3, 4, 0, 0],
    [0, 1, 2, 3, 4, 0],
    [0, 1, 2, 3, 4, 0],
    [0, 1, 2, 3, 4, 0],
];

#[test]
fn what_is_sent_cancels_held_garbage_before_released() {
    let engine = Engine::default();
    let fields = [&[0; 9 * 6], STAIRS.as_flattened()].concat().repeat(2);
    let opening = VersusOpening { preview: Some([[1, 3]; 3]), garbage: [20, 0] };
    let rules = Versus { link_steps: 1, ..Versus::TSU };
    let mut game = Batch::new(rules, 1, Episodes::default(), 0).unwrap();
    let openings = Some(&[opening][..]);
    let start = Start { boards: Some(&fields), openings, ..Start::new(Seeds::One(0)) };
    game.reset(&engine, start).unwrap();

    // Both seats fire at once. This is what the first then has held and released, step by step.
    let expected = [
        [0, 20],
        [0, 20],
        // Its own 5 cancel released garbage, and the other's 5 are held.
        [5, 15],
        // Its 9 cancel those 5 and then 4 released. The other's 9 are held.
        [9, 11],
        // Its 18 cancel those 9 and 9 released. The last 2 fall, and the other's 18 are released.
        [0, 18],
    ];
    let mut step = Step::default();
    for due in expected {
        game.step(&engine, &[0, 0], &mut step).unwrap();
        let statuses = &step.report.observation.counts[0];
        assert_eq!(statuses[..2], due);
        assert_eq!(statuses[6..8], [0, 0], "nothing gets through to the second seat");
    }
    let field = &step.report.observation.parts[0][..13 * 6];
    assert_eq!(field.iter().filter(|&&cell| cell == 6).count(), 2);
}
