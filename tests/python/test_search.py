"""Pure steps, playouts, symmetries and seeds for each board."""

import numpy as np
import pytest
from boundary import assert_same, in_new_process, linux
from numpy.testing import assert_array_equal

import tilefall
from tilefall import playouts, spawn, step, symmetries


def boards(*shape):
    return np.random.default_rng(shape).choice([0, 0, 2, 2, 4, 8], shape)


@pytest.mark.parametrize("shape", [(5000, 4, 4), (7, 11, 3, 5), (6, 6)])
def test_a_step_is_a_move_and_then_a_spawn(shape):
    before, directions = boards(*shape), np.random.default_rng(0).integers(4, size=shape[:-2])
    after, reward, moved = tilefall.move(before, directions)
    spawned = spawn(after, seed=3, four_probability=0.4)
    after = np.where(np.expand_dims(moved, (-1, -2)), spawned, after)
    expected = tilefall.Stepped(after, reward, moved, tilefall.legal_moves(after))
    assert_same(step(before, directions, seed=3, four_probability=0.4), expected)


SEEDED = {
    "spawn": lambda boards, seed: spawn(boards, seed=seed),
    "step": lambda boards, seed: step(boards, "up", seed=seed).board,
    "playouts": lambda boards, seed: playouts(boards, 3, seed=seed).score,
}
every_seeded = pytest.mark.parametrize("call", SEEDED.values(), ids=SEEDED)


@every_seeded
def test_a_board_with_its_own_seed_gets_what_it_would_alone(call):
    before, seeds = boards(9, 8, 4, 4), np.arange(72).reshape(8, 9).T
    alone = [[call(before[i, j], seeds[i, j]) for j in range(8)] for i in range(9)]
    for form in (seeds, seeds.tolist(), seeds.astype(">u2"), seeds.astype(object)):
        assert_array_equal(call(before, form), alone)
    assert_array_equal(call(before[0, :2], [2**70, 2**63])[0], call(before[0, 0], 2**70))


@every_seeded
def test_a_generator_moves_on_and_repeats_from_its_seed(call):
    before, one, other = boards(50, 4, 4), np.random.default_rng(1), np.random.default_rng(1)
    first = call(before, one)
    assert_array_equal(first, call(before, other))
    assert (first != call(before, one)).any()


@pytest.mark.parametrize("source", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_a_generator_gives_each_call_one_draw_of_64_bits(source):
    before = boards(50, 4, 4)
    given, twin = np.random.Generator(source(1)), np.random.Generator(source(1))
    for _ in range(3):
        assert given.random(dtype=np.float32) == twin.random(dtype=np.float32)  # Half a draw.
        seed = int(twin.integers(2**64, dtype=np.uint64))
        assert_array_equal(spawn(before, seed=given), spawn(before, seed=seed))


@every_seeded
@pytest.mark.parametrize(
    ("seed", "error", "message"),
    [
        (np.array([1, -2]), ValueError, r"seed\[1\] is -2"),
        ([1, 2.5], TypeError, r"seed\[1\] is 2.5"),
        (np.array([True, False]), TypeError, r"seed\[0\] is True"),
        ([1, 2, 3], ValueError, r"seed has shape \(3,\), but must have shape \(2,\)"),
        ([1, None], TypeError, r"seed\[1\] is None"),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, r"seed\[1\] is masked"),
        ("7", TypeError, "seed is '7', but must be an integer, an array"),
    ],
)
def test_a_bad_seed_is_located(call, seed, error, message):
    with pytest.raises(error, match=message):
        call(boards(2, 4, 4), seed)


def test_playouts_match_random_play_in_the_environment():
    theirs = tilefall.evaluate("random", games=4000, rows=3, columns=3)
    starts = spawn(spawn(np.zeros((4000, 3, 3), int), seed=1), seed=2)
    for ours, expected in zip(
        playouts(starts, 5, seed=3), (theirs.scores, theirs.steps), strict=True
    ):
        assert ours.mean() == pytest.approx(expected.mean(), rel=0.04)
        assert ours.std() == pytest.approx(expected.std(), rel=0.06)


def test_the_first_move_of_a_playout_is_uniform_over_the_legal_ones():
    # Down earns nothing, left and right earn 4, and up is illegal.
    score, _ = playouts([[2, 2], [0, 0]], 90_000, max_moves=1, seed=0)
    assert (score == 0).mean() == pytest.approx(1 / 3, abs=0.006)


def test_more_games_or_threads_leave_the_first_as_they_were():
    few, many = (
        playouts(boards(5, 4, 4), 7, seed=0),
        playouts(boards(5, 4, 4), 4000, seed=0, threads=3),
    )
    assert_array_equal(few, np.array(many)[..., :7])


def test_a_seed_gives_the_recorded_playouts():
    score, moves = playouts([[2, 0, 0], [0, 0, 4]], 4, seed=2048)
    assert [score.tolist(), moves.tolist()] == [[172, 20, 64, 52], [24, 8, 14, 12]]


def test_the_limits_of_playouts():
    assert playouts([[2, 4], [4, 2]], 2).moves.tolist() == [0, 0]
    assert playouts(boards(4, 4), 2, max_moves=0).score.tolist() == [0, 0]
    assert playouts(boards(3, 4, 4), 0).score.shape == (3, 0)
    assert playouts([[2**48] * 4], 1, max_moves=2).score.tolist() == [2**51]
    with pytest.raises(ValueError, match=r"tiles of boards\[0\] .* at most 2\*\*56"):
        playouts(np.full((17, 16), 2**48), 1)
    with pytest.raises(ValueError, match="max_moves is -1"):
        playouts([[2, 2]], 1, max_moves=-1)


@linux
def test_an_endless_playout_stops_on_a_signal():
    script = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            tilefall.playouts(np.eye(30) * 2, 200, threads=2)
        print("stopped")
    """
    assert in_new_process(script) == "stopped"


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4", "i8", "?"])
def test_the_images_are_numpys_flips_in_the_boards_own_dtype(dtype):
    before = boards(3, 10, 5)[:, ::-2].astype(dtype)
    flips = [before, before[..., ::-1], before[:, ::-1], before[:, ::-1, ::-1]]
    images = symmetries(before).board
    assert images.dtype == dtype
    assert_array_equal(images, np.stack([*flips, *(each.swapaxes(1, 2) for each in flips)], 1))


@pytest.mark.parametrize(("shape", "count"), [((4, 4), 8), ((2, 5), 4)])
def test_each_move_has_its_match_on_each_image(shape, count):
    before = boards(30, *shape)
    images, direction = symmetries(before)
    assert direction.shape == (count, 4)
    for d in range(4):
        matching = tilefall.move(images, np.broadcast_to(direction[:, d], (30, count))).board
        assert_array_equal(matching, symmetries(tilefall.move(before, d).board).board)


def test_symmetries_refuse_what_is_no_board():
    with pytest.raises(TypeError, match="boards has dtype"):
        symmetries([["a"]])
    with pytest.raises(ValueError, match=r"boards has shape \(2,\)"):
        symmetries([2, 4])


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (step([[2, 2]], "left", four_probability=0), "4 2\nreward 4, moved"),
        (playouts([[2, 2]], 3, max_moves=1), "3 playouts from 1 board: mean score 4.0, mean moves"),
        (symmetries([[2, 4]]), "image 3"),
        (tilefall.groups([[1, 1, 0, 1]]), "1 1 . 2\n2 groups, largest 2"),
        (tilefall.groups(np.indices((20, 20)).sum(0) + 1), "400 groups"),
        (tilefall.puyo.place(np.zeros((3, 2)), [7, 7], 0, colours=7), "7 .\nno chain"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_each_result_draws_itself(result, text):
    assert text in repr(result)
    assert result._repr_svg_().startswith("<svg")
