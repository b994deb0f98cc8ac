"""The n-tuple network: its values, its training, its files and its commands."""

import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from boundary import in_new_process
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import tilefall
from tilefall import _cli
from tilefall._games.twenty48.session import Twenty48Session
from tilefall.players import Curve, NTuple, expectimax

SMALL = {"tuples": [[0, 1, 2], [3, 4, 5], [0, 1, 3, 4]], "rows": 3, "columns": 3}
WEIGHT = np.dtype([("place", "<u4"), ("value", "<f4"), ("errors", "<f4"), ("sizes", "<f4")])


def boards(*shape):
    return np.random.default_rng(0).integers(0, 7, shape)


def trained(moves=50_000, seed=1, **options):
    net = NTuple(**options or SMALL)
    net.train(moves, seed=seed, threads=1)
    return net


def rated(net):
    return net.value(boards(50, *net._shape), exponents=True).tolist()


def command(*arguments):
    result = CliRunner().invoke(_cli.tilefall, [*map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.mark.parametrize("shape", [(4, 4), (5, 5), (3, 4), (9, 11)])
def test_a_value_is_the_same_in_every_symmetry_and_unit(shape):
    net, given = trained(tuples="5x4", rows=shape[0], columns=shape[1]), boards(2, 5, *shape)
    values = net.value(tilefall.symmetries(given).board, exponents=True)
    assert (values.shape[:2], values.dtype, values.all()) == ((2, 5), np.float64, True)
    assert_allclose(values, np.broadcast_to(values[..., :1], values.shape), rtol=1e-4, atol=0.1)
    assert_array_equal(net.value(2**given & ~1), values[..., 0])
    assert type(net.value(given[0, 0], exponents=True)) is float


def test_updates_settle_between_their_targets_and_never_overshoot():
    net, board = NTuple("5x4"), np.diag([2, 4, 8, 16])
    net.update(np.zeros((4, 4)), 100)  # Its reads are all alike.
    assert net.value(np.zeros((4, 4))) == pytest.approx(100)
    net.update([board] * 4000, np.random.default_rng(0).choice([0, 1000], 4000))
    assert 350 < net.value(board) < 650


def test_it_plays_on_past_32768():
    net, board = trained(), [[65536, 65536, 2], [0, 0, 0], [0, 0, 0]]
    assert net.value(board) == net.value(np.minimum(board, 32768))
    assert expectimax(board, value=net, downgrade=False).values[tilefall.LEFT] > 131072


@pytest.mark.parametrize("threads", [1, 2])
def test_training_improves_play_and_its_values_predict_the_score(threads):
    net = NTuple(**SMALL)
    curve = net.train(400_000, seed=0, threads=threads)
    assert (np.diff(curve.moves) >= 0).all()
    assert 390_000 < curve.moves[-1] < 400_100
    assert curve.scores[-500:].mean() > 2 * curve.scores[:100].mean()
    played = tilefall.evaluate(net, depth=1, games=500)
    assert played.mean == pytest.approx(curve.scores[-500:].mean(), rel=0.15)
    assert net.value(np.diag([2, 0, 2])) == pytest.approx(played.mean, rel=0.25)
    assert tilefall.evaluate(net, games=200).mean > played.mean


@pytest.mark.parametrize(
    ("initial", "settings", "shares"),
    [
        (0, {}, (0.94, 1.02)),
        (0, {"explore": False}, (0.4, 0.75)),
        (1000, {"alpha": 0.1, "lambda_": 0}, (0.92, 1.02)),
    ],
)
def test_a_full_table_nears_perfect_play_only_by_exploring(initial, settings, shares):
    perfect = 480.258
    net = NTuple([range(6)], rows=2, columns=3, initial=initial)
    curve = net.train(10_000_000, seed=0, threads=1, **settings)
    played = tilefall.evaluate(net, depth=1, games=5000).mean
    assert shares[0] < played / perfect < shares[1]
    assert curve.scores[-5000:].mean() == pytest.approx(played, rel=0.03)


@pytest.mark.parametrize(
    ("initial", "alpha", "explores"), [(0, None, True), (0, 0.1, False), (500, None, False)]
)
def test_it_explores_unasked_only_with_no_rate_and_no_initial_value(initial, alpha, explores):
    def learned(explore):
        net = NTuple(**SMALL, initial=initial)
        net.train(20_000, alpha=alpha, explore=explore, seed=0, threads=1)
        return rated(net)

    assert learned(None) == learned(explores) != learned(not explores)


def test_a_fixed_rate_goes_that_share_of_the_way_from_the_initial_value():
    net = NTuple([range(6)], rows=2, columns=3, initial=1000)
    board, other = [[2, 4, 8], [0, 0, 16]], [[2, 0, 0], [0, 0, 0]]
    values = []
    for target in 200, 1600, 0:
        net.update(board, target, alpha=0.25)
        values.append(net.value(board))
    assert values == [800, 1000, 750]
    assert net.value(other) == 1000


@pytest.mark.parametrize(("lambda_", "expected"), [(0, 108), (0.5, 58), (1, 8)])
def test_an_afterstate_is_moved_towards_its_lambda_return(lambda_, expected):
    # With only fours, 2 2 becomes 4, and then 8 for a reward of 8. That ends the game.
    net = NTuple([[0, 1]], rows=1, columns=2, initial=100)
    alpha = 1e-5  # So small that every game has nearly the same error
    curve = net.train(6400, start=[[2, 2]], four_probability=1, alpha=alpha, lambda_=lambda_)
    step = (net.value([[4, 0]]) - 100) / (alpha * len(curve.scores))
    assert 100 + step == pytest.approx(expected, abs=3)


def test_games_begin_on_the_boards_given_even_if_others_were_under_way():
    net = NTuple([[0, 1]], rows=1, columns=2)
    net.train(1000)
    start = np.array([[[64, 64]], [[256, 256]]])
    assert set(net.train(1000, start=start).scores) == {128, 512}
    assert set(net.train(1000, start=[[5, 5]], exponents=True).scores) == {64}
    assert set(net.train(1000, four_probability=1).scores) == {8}
    assert set(net.train(1000, four_probability=0).scores) == {4}


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"alpha": 1.5}, ValueError, "alpha is 1.5, but must be from 0 to 1"),
        ({"alpha": "0.1"}, TypeError, "alpha is '0.1'"),
        ({"lambda_": np.nan}, ValueError, "lambda_ is NaN"),
        ({"explore": 0.1}, TypeError, "explore is 0.1"),
        ({"four_probability": 2}, ValueError, "four_probability is 2"),
        ({"start": np.zeros((0, 3, 3))}, ValueError, "start is empty"),
        ({"start": np.diag([2, 2, 2, 2])}, ValueError, "4x4, but must be .* 3x3"),
        ({"start": np.diag([2, 3, 2])}, ValueError, r"start\[1, 1\] is 3"),
        ({"start": np.diag([2, 2**41, 2])}, ValueError, "exponent in start is 41"),
        ({"start": [np.diag([2, 2, 2]), np.zeros((3, 3))]}, ValueError, r"start\[1\] is stuck"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_learned(settings, error, message):
    net = NTuple(**SMALL)
    with pytest.raises(error, match=message):
        net.train(1000, **settings)
    assert not any(rated(net))


def test_a_seed_gives_the_same_network_on_one_thread():
    assert rated(trained()) == rated(trained()) != rated(trained(seed=2))


def test_short_calls_carry_their_games_on():
    net = NTuple("5x4")
    assert sum(len(net.train(500).scores) for _ in range(40)) > 20


def test_a_curve_draws_itself():
    curve = NTuple(**SMALL).train(1e5)
    assert repr(curve).startswith(f"{len(curve.scores):,} games: mean score ")
    assert curve._repr_svg_().count("<polyline") == 1
    assert type(pickle.loads(pickle.dumps(curve))) is Curve
    assert repr(NTuple(**SMALL).train(0)).startswith("Curve(")


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_what_was_learned(threads):
    script = f"""
        from turns import once_in_use

        net = tilefall.players.NTuple("5x4")
        tilefall.players._ntuple.network.SLICE = 10**15  # Only the engine can notice the signal.

        def interrupt():
            raise KeyboardInterrupt

        once_in_use(net, interrupt)
        try:
            net.train(10**15, threads={threads})
        except KeyboardInterrupt:
            print(net._network.weights().size > 0, (net.train(100).moves < 200).all())
    """
    assert in_new_process(script) == "True True"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: NTuple("6x4"), ValueError, "tuples is '6x4'"),
        (lambda: NTuple([0, 1]), TypeError, "lists of cell numbers"),
        (lambda: NTuple([]), ValueError, "the number of tuples is 0"),
        (lambda: NTuple([[0], [3, 16]]), ValueError, r"tuples\[1\] is \[3, 16\]"),
        (lambda: NTuple([[1, 1]]), ValueError, "different cells"),
        (lambda: NTuple([[-1]]), ValueError, "tuples has -1"),
        (lambda: NTuple(rows=3, columns=3), ValueError, "do not fit a 3x3 board"),
        (lambda: NTuple([range(12)]), MemoryError, "memory"),
        (lambda: NTuple([range(16)] * 2), MemoryError, "memory"),
        (lambda: NTuple(**SMALL, initial=np.inf), ValueError, "initial is inf"),
        (lambda: NTuple(**SMALL, initial="9"), TypeError, "initial is '9'"),
        (lambda: NTuple(**SMALL).update(np.zeros((3, 3)), 1, alpha=-1), ValueError, "alpha is -1"),
        (lambda: NTuple(**SMALL).train(-1), ValueError, "moves is -1"),
        (lambda: NTuple(**SMALL).train("9"), TypeError, "moves is '9'"),
        (lambda: NTuple(**SMALL).value(np.zeros((4, 4))), ValueError, "4x4, but must be .* 3x3"),
        (lambda: NTuple(**SMALL).value(np.full((3, 3), 3)), ValueError, r"boards\[0, 0\] is 3"),
        (lambda: NTuple(**SMALL).update(np.zeros((2, 3, 3)), [1, np.nan]), ValueError, r"s\[1\]"),
        (lambda: NTuple(**SMALL).update(np.zeros((2, 3, 3)), [1] * 3), ValueError, r"\(3,\)"),
        (lambda: expectimax(np.zeros((4, 4)), value=NTuple(**SMALL)), ValueError, "3x3"),
        (lambda: tilefall.evaluate(NTuple(**SMALL), rows=4), ValueError, "the network's 3"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("initial", [0, 2500.5])
def test_a_file_or_a_pickle_holds_all_that_learning_needs(tmp_path, initial):
    net, path = trained(**SMALL, initial=initial), tmp_path / "net"
    net.save(path)
    assert [*tmp_path.iterdir()] == [path]
    assert np.load(path)["format"] == 2
    nets = [net, NTuple.load(path), pickle.loads(pickle.dumps(net))]
    for each in nets:
        each.train(5000, seed=3, threads=1)
    assert rated(nets[0]) == rated(nets[1]) == rated(nets[2])
    assert repr(nets[0]) == repr(nets[1]) == repr(nets[2])


def test_a_file_of_format_1_keeps_its_meaning(tmp_path):
    # Cells of 6 and 1 are 01 10 and 00 01 in bits. The second table starts at 16.
    weights = np.array([(6, 100, 0, 1), (16 + 0b00_01_01_10, 5, 0, 1)], WEIGHT)
    np.savez(tmp_path / "net", format=1, shape=[1, 2], tuples=[[0, -1], [0, 1]], weights=weights)
    net = NTuple.load(tmp_path / "net.npz")
    assert net.value([[64, 2]]) == 2 * 105
    net.train(1000, seed=0)
    assert pickle.loads(pickle.dumps(net)).value([[4, 0]]) == net.value([[4, 0]]) != 0


def test_any_damage_is_refused_or_harmless(tmp_path):
    net, path = trained(2000), tmp_path / "net"
    net.save(path)
    good, refused = path.read_bytes(), 0
    places = [*range(1000), *range(len(good) - 300, len(good))]  # Every header, and some weights
    flipped = (good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in places)
    assert len(good) > 16_384  # More than a zip file reads at a time
    for data in [b"", b"2 4 8", good[:-1], good[: len(good) // 2], *flipped]:
        path.write_bytes(data)
        try:
            loaded = NTuple.load(path)
        except ValueError as error:
            refused += str(path) in str(error)
        else:
            assert rated(loaded) == rated(net)
    assert refused > len(places) // 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "upgrade tilefall"),
        ({"format": 1}, "must hold just"),
        ({"initial": np.nan}, "initial is NaN"),
        ({"initial": [1.0]}, "initial has shape"),
        ({"tuples": [[0, 9]]}, r"tuples\[0\]"),
        ({"tuples": [[0]]}, "weights has shape"),
        ({"weights": np.array([(2**31, 1, 0, 1)], WEIGHT)}, "impossible weight"),
        ({"tuples": [[0.5]]}, "tuples has dtype float64"),
        ({"shape": [3]}, "damaged"),
        ({"weights": np.zeros(4)}, "damaged"),
        ({"shape": np.array([print], object)}, "no network"),
    ],
)
def test_a_file_that_makes_no_sense_is_refused(tmp_path, change, message):
    trained(50).save(path := tmp_path / "net.npz")
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **arrays | change)
    assert zipfile.is_zipfile(path)
    with pytest.raises(ValueError, match=message):
        NTuple.load(path)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def header(dtype, *shape):
    file = io.BytesIO()
    description = np.lib.format.dtype_to_descr(np.dtype(dtype))
    fields = {"descr": description, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, fields)
    return file.getvalue()


BULK = 2**24


@pytest.mark.parametrize(
    ("name", "start", "method", "message"),
    [
        ("boards", header("u1", BULK), zipfile.ZIP_DEFLATED, "must hold just"),
        ("format", header("u1", BULK), zipfile.ZIP_DEFLATED, "format has shape"),
        ("format", header(f"S{BULK}"), zipfile.ZIP_DEFLATED, "format has dtype"),
        ("format", npy(1), zipfile.ZIP_DEFLATED, "not as long as"),
        ("format", b"\x93NUMPY\2\0\0\0\0\1", zipfile.ZIP_DEFLATED, "unknown header"),
        ("shape", header("u1", BULK), zipfile.ZIP_DEFLATED, "shape has shape"),
        ("tuples", header("u1", BULK // 4, 4), zipfile.ZIP_DEFLATED, "tuples has shape"),
        ("weights", header("u1", BULK), zipfile.ZIP_DEFLATED, "weights has dtype"),
        ("weights", header(WEIGHT, 2**40), zipfile.ZIP_DEFLATED, "weights has shape"),
        ("weights", header(WEIGHT, BULK // 16), zipfile.ZIP_DEFLATED, "one place"),
        ("weights", header(WEIGHT, BULK // 16), zipfile.ZIP_BZIP2, "not packed as"),
    ],
    ids=lambda value: "header" if isinstance(value, bytes) else None,
)
def test_a_file_or_pickle_is_refused_before_it_is_unpacked(tmp_path, name, start, method, message):
    members = {"format": npy(1), "shape": npy([4, 4]), "tuples": npy([[0, 1, 2, 3, 4]])}
    members["weights"] = npy(np.zeros(0, WEIGHT))
    members[name] = start + bytes(BULK)
    with zipfile.ZipFile(path := tmp_path / "net", "w", zipfile.ZIP_DEFLATED) as archive:
        for each, data in members.items():
            archive.writestr(f"{each}.npy", data, method if each == name else None)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            NTuple.load(path)
        with pytest.raises(ValueError, match=message):
            NTuple.__new__(NTuple).__setstate__(path.read_bytes())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < BULK / 3


def test_a_network_of_many_chunks_loads_whole_even_if_compressed(tmp_path, monkeypatch):
    monkeypatch.setattr("tilefall.players._ntuple.file._CHUNK", 100)
    net = trained()
    with np.load(io.BytesIO(net.__getstate__())) as archive:
        np.savez_compressed(path := tmp_path / "net.npz", **archive)
    assert_array_equal(NTuple.load(path)._network.weights(), net._network.weights())


def test_the_command_trains_goes_on_and_feeds_the_others(tmp_path):
    path, kind = (
        tmp_path / "net.npz",
        ["--threads", 1, "--size", 3, "--tuples", "0 1 2; [3,4,5], [0 1 3 4]"],
    )
    status, output = command("train", "-o", path, "--moves", "5e4", "--seed", 1, *kind)
    assert (status, output[:34]) == (0, "Saved after at least 50,000 moves ")
    net = trained()
    assert rated(NTuple.load(path)) == rated(net)
    assert command("train", "-o", path, "--minutes", 0.001)[0] == 0
    before, net = rated(net), NTuple.load(path)
    assert rated(net) != before

    for arguments in (["--moves", 1, "--size", 4], ["--moves", 1, "--tuples", "0 1"], []):
        assert command("train", "-o", path, *arguments)[0] == 2
    assert rated(NTuple.load(path)) == rated(net)

    mean = tilefall.evaluate(net, games=9, depth=2).mean
    assert tilefall.evaluate(path, games=9, depth=2).mean == mean
    assert f"{mean:,.0f}" in command("evaluate", path, "--games", 9, "--depth", 2)[1]
    assert "Game over" in command("play", "2048", "--auto", "--network", path)[1]


def test_the_command_saves_after_ctrl_c_and_through_another(tmp_path):
    NTuple("5x4").save(path := tmp_path / "net")
    script = f"""
        import signal
        from tilefall._cli import main
        from tilefall.players._ntuple import file, network

        def interrupted(function):
            return lambda *arguments: (function(*arguments), signal.raise_signal(signal.SIGINT))[0]

        signal.signal(signal.SIGINT, signal.default_int_handler)
        network.NTuple._slices = interrupted(lambda net, *_: net.update(np.zeros((4, 4)), 9))
        file.encode = interrupted(file.encode)
        try:
            main(["train", "-o", {str(path)!r}, "--minutes", "60"])
        except SystemExit as exit:
            print(exit.code)
    """
    assert in_new_process(script).endswith("130")
    assert NTuple.load(path).value(np.zeros((4, 4))) > 0


def test_the_command_leaves_another_file_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="no network"):
        command("train", "-o", path, "--moves", 1)
    assert path.read_text() == "mine"


def test_the_hint_is_the_networks():
    net = trained()
    session, differs = Twenty48Session(0, {"network": net}), False
    for _ in range(30):
        board, action = session.position()["board"], session.best_action()
        assert action == expectimax(board, value=net).action
        differs |= action != expectimax(board).action
        session.play(action)
    assert differs
