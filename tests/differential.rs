//! The fuzzer's cases, from its kept inputs and from fixed random bytes, so that every platform runs
//! them without a fuzzer.

#[path = "../fuzz/src/lib.rs"]
mod cases;

use std::fmt::Debug;
use std::fs;
use std::panic::{self, RefUnwindSafe};
use std::path::Path;

use arbitrary::{Arbitrary, Unstructured};
use tilefall::Rng;

fn replay<Case>(target: &str, random: u64, check: fn(&Case))
where
    Case: for<'a> Arbitrary<'a> + Debug + RefUnwindSafe,
{
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fuzz/kept/{target}.hex"));
    let lines = fs::read_to_string(path).unwrap();
    let kept = lines.lines().map(|line| {
        let hex = line.split('#').next().unwrap().trim();
        let byte = |i| u8::from_str_radix(&hex[i..i + 2], 16).unwrap();
        (line.to_string(), Vec::from_iter((0..hex.len()).step_by(2).map(byte)))
    });
    let random = (0..random).map(|seed| {
        let mut rng = Rng::new(seed);
        (format!("seed {seed}"), (0..120).map(|_| rng.bits() as u8).collect())
    });
    for (name, bytes) in kept.chain(random) {
        let case = Case::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
        assert!(panic::catch_unwind(|| check(&case)).is_ok(), "{name} is {case:?}");
    }
}

macro_rules! targets {
    ($($target:ident: $Case:ident, $random:literal;)*) => {$(
        #[test]
        fn $target() {
            replay(stringify!($target), $random, cases::$Case::check);
        }
    )*};
}

targets! {
    settle: SettleCase, 6000;
    slide: SlideCase, 4000;
    playouts: PlayoutsCase, 600;
    puyo: PuyoCase, 2000;
    game_2048: Game2048Case, 800;
    game_puyo: GamePuyoCase, 500;
    versus: VersusCase, 600;
    expectimax: ExpectimaxCase, 1500;
    beam: BeamCase, 500;
    greedy: GreedyCase, 600;
    ntuple: NTupleCase, 1000;
    solver: SolverCase, 200;
    endgames: EndgamesCase, 500;
    large: LargeCase, 40;
}
