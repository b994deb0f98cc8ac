"""The terminal games, played through a pseudo-terminal and checked against the environments."""

import itertools
import re
import signal
import subprocess
import sys

import pytest
from boundary import in_new_process
from playing import GAME_2048, PUYO, started
from terminal import Terminal

import tilefall
from tilefall._games.catalogue import SESSIONS

ARROWS = ["\x1b[A", "\x1b[C", "\x1b[B", "\x1b[D"]
COMMAND = [sys.executable, "-m", "tilefall", "play"]


def play(arguments, **options):
    return Terminal(*COMMAND[1:], *arguments.split(), **options)


def words(text):
    return " ".join(str(text).split())


def shows(frame, board, score):
    """Tell whether a frame has this 2048 position."""
    return f"Score {score:,} " in frame and words(tilefall.show(board, "exponents")) in words(frame)


def console_game(seed, choose):
    env = started(GAME_2048, seed=seed, rules="console")
    board, _ = env.reset(seed=seed)
    actions, over = [], False
    while not over:
        actions.append(choose(board))
        board, _, over, _, info = env.step(actions[-1])
    return actions, board, info["score"]


def expert(board):
    return tilefall.players.expectimax(board, depth=2, exponents=True, four_probability=0.5).action


def test_console_2048_is_won_at_1024():
    games = ((seed, *console_game(seed, expert)) for seed in range(20))
    seed, actions, board, score = next(game for game in games if game[2].max() == 10)
    with play(f"2048 --rules console --seed {seed}") as terminal:
        terminal.type("".join(ARROWS[action] for action in actions) + "wasdq")
        assert terminal.finish() == 0
        assert terminal.restored
    assert [frame for frame in terminal.frames if "You win" in frame] == terminal.frames[-5:]
    assert shows(terminal.scrollback, board, score)
    assert f"Moves {len(actions)}\n" in terminal.scrollback
    assert "You win: you made 1024!" in terminal.scrollback


def test_console_2048_is_lost_on_a_full_board():
    turns = itertools.cycle([3, 3, 2])
    actions, board, score = console_game(4, lambda _: next(turns))
    spellings = itertools.cycle([ARROWS, "wdsa", "kljh", "WDSA"])
    with play("2048 --rules console --seed 4") as terminal:
        terminal.type("".join(next(spellings)[action] for action in actions) + "q")
        assert terminal.finish() == 0
    assert board.all()
    assert shows(terminal.frames[-1], board, score)
    assert "Game over: the board is full." in terminal.frames[-1]
    assert "Game over" not in terminal.frames[-2]
    assert "48;5;" in terminal.output
    assert "Enlarge" not in terminal.output


def test_undo_restart_and_hint():
    with play("2048 --seed 1 --size 3x5") as terminal:
        terminal.type("uasuusaru?q")
        assert terminal.finish() == 0
    start, same, left, _, undone, undone_twice, _, later, restarted, resumed, hint = terminal.frames
    assert start == same == undone_twice == restarted != left
    assert undone == left
    assert resumed == later != start
    board, _ = started(GAME_2048, rows=3, columns=5).reset(seed=1)
    assert shows(start, board, 0)
    assert re.search("Hint: (up|right|down|left)", hint)


def keys_for(action):
    """Steer a pair from the third column, with the child on top, to a placement, and drop it."""
    turn, first, column = [("", 0, 0), ("xx", 6, 0), ("w", 12, 0), ("z", 17, 1)][
        (action >= 6) + (action >= 12) + (action >= 17)
    ]
    shift = column + action - first - 2
    return turn + "d" * shift + "a" * -shift + " "


def game_with_a_chain():
    """Play erratically until a placement makes two links or more."""
    for seed in itertools.count():
        env, actions = started(PUYO), []
        seen, info = env.reset(seed=seed)
        while info["action_mask"].all():
            chains = tilefall.puyo.afterstates(seen["field"], seen["pairs"][0]).chains
            actions.append(int(chains.argmax()) if chains.max() > 1 else len(actions) * 7 % 22)
            trace = tilefall.puyo.trace(seen["field"], seen["pairs"], actions[-1])
            seen, _, _, _, info = env.step(actions[-1])
            if len(trace) > 1:
                return seed, actions, trace, info["score"]


def test_puyo_shows_each_link_of_a_chain():
    seed, actions, trace, score = game_with_a_chain()
    with play(f"puyo --seed {seed}") as terminal:
        terminal.type("".join(map(keys_for, actions)) + "q")
        assert terminal.finish() == 0
        assert terminal.restored
    links = terminal.frames[-2 * len(trace) :]
    for number, points in enumerate(trace.scores):
        flash, fall = links[2 * number : 2 * number + 2]
        assert f"Link {number + 1}: {points:,} points" in flash
        assert flash.count("*") == trace.vanished[number].sum()
        assert f"{number + 1}-chain" in fall
    floor = "\n".join(tilefall.show(trace.board, "puyo").text().split("\n")[3:])
    assert words(floor) in words(links[-1].replace("+", "."))
    assert f"Score {score:,} " in links[-1]
    assert "Enlarge" not in terminal.output


def test_puyo_refuses_a_blocked_column_and_ends_when_the_entry_is_full():
    with play("puyo --size 4x3 -k 99 --seed 0") as terminal:
        terminal.type("a a a d    q")
        assert terminal.finish() == 0
    assert any("cannot get there" in frame for frame in terminal.frames)
    assert "Game over" in terminal.scrollback


def test_a_puyo_hint_steers_the_pair_to_the_players_choice():
    env = started(PUYO)
    seen, _ = env.reset(seed=2)
    seen, *_ = env.step(tilefall.players.beam(seen["field"], seen["pairs"], seed=0).action)
    with play("puyo --seed 2") as terminal:
        terminal.type("? q")
        assert terminal.finish() == 0
    assert "Hint" in terminal.frames[1]
    floor = tilefall.show(seen["field"], "puyo").text().split("\n")[-2:]
    assert words("\n".join(floor)) in words(terminal.frames[2].replace("+", "."))
    assert terminal.frames[2].count("+") == 2


def test_versus_names_both_fields():
    with play("versus --seed 0") as terminal:
        terminal.type("q")
        assert terminal.finish() == 0
    assert "You Opponent" in words(terminal.frames[0])
    assert "Enlarge" not in terminal.output


def test_hints_clear_tiles_in_mooyo_mooyo():
    with play("puyo --size 12x10 --colours 7 -k 3 --seed 0") as terminal:
        terminal.type("? " * 12 + "q")
        assert terminal.finish() == 0
    assert "Moves 12" in terminal.scrollback
    assert "Score 0 " not in terminal.scrollback


@pytest.mark.parametrize(("ending", "status"), [("\x03", 130), ("\x04", 0), (signal.SIGTERM, 130)])
def test_the_terminal_is_restored(ending, status):
    with play("2048") as terminal:
        terminal.wait_for("quit")
        assert not terminal.restored
        if isinstance(ending, str):
            terminal.type(ending)
        else:
            terminal.process.send_signal(ending)
        assert terminal.finish() == status
        assert terminal.restored
    assert "Traceback" not in terminal.output


def test_the_terminal_is_restored_before_an_error_is_printed():
    broken = (
        "import tilefall._cli as c, tilefall._games.episode as e; e.Episode.step = None; c.main()"
    )
    with Terminal("-c", broken, "play", "puyo") as terminal:
        terminal.type(" ")
        assert terminal.finish() == 1
        assert terminal.restored
    assert "TypeError" in terminal.scrollback


def test_no_color_leaves_plain_text():
    with play("puyo", NO_COLOR="1") as terminal:
        terminal.type(" q")
        assert terminal.finish() == 0
    assert re.findall(r"\x1b\[[0-9;]*m", terminal.output) == ["\x1b[0m"]
    assert "Moves 1" in terminal.frames[-1]


def test_a_small_terminal_is_not_overrun():
    with play("2048", size=(80, 10)) as terminal:
        terminal.type("q")
        assert terminal.finish() == 0
    lines = terminal.frames[0].split("\n")
    assert len(lines) == 10
    assert lines[-1].startswith("Enlarge the terminal")


def test_auto_plays_to_the_end_or_until_q():
    with play("2048 --auto --size 2") as terminal:
        assert terminal.finish() == 0
        assert terminal.restored
    assert "Game over" in terminal.scrollback
    with play("puyo --auto") as terminal:
        terminal.wait_for("Moves 1")
        terminal.type("q")
        assert terminal.finish() == 0
    assert "Game over" not in terminal.scrollback


def test_auto_writes_plain_frames_until_the_pipe_closes():
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "2048", "--auto", "--size", "6"], **pipes) as process:
        assert process.stdout.readline() == b"2048   Score 0   Moves 0\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_evaluate_draws_its_progress_on_a_terminal():
    slow = "lambda seen, masks: time.sleep(0.03) or masks.argmax(1)"
    code = (
        f"import tilefall, time; tilefall.evaluate({slow}, 'puyo', rows=60, max_episode_steps=40)"
    )
    with Terminal("-c", code) as terminal:
        assert terminal.finish() == 0
    shares = [int(share) for share in re.findall(r"Playing: +(\d+)%", terminal.output)]
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 100


def test_python_plays_in_the_terminal_and_reads_the_position_back():
    code = (
        "import tilefall; game = tilefall.play('2048', [[64, 64, 0], [0, 0, 0]], seed=0);"
        "print('read', game.board[0, 0], game.score, game.moves, game.over, len(game.replay))"
    )
    with Terminal("-c", code) as terminal:
        terminal.type("duaq")
        assert terminal.finish() == 0
        assert terminal.restored
    assert "read 128 128 1 False 2" in terminal.scrollback


def test_the_keyboard_is_given_back_after_a_game():
    code = (
        "import threading, tilefall; tilefall.play('puyo');"
        "print('threads', threading.active_count()); print([input('colours? '), input()])"
    )
    with Terminal("-c", code) as terminal:
        terminal.type("q")
        terminal.wait_for("colours? ")  # Any sooner, and the echo could land inside a line.
        terminal.type("red\ngreen\n")
        assert terminal.finish() == 0
    assert "threads 1" in terminal.scrollback
    assert "['red', 'green']" in terminal.scrollback


def test_ctrl_c_stops_a_search_and_no_other_key_does():
    code = """if True:
        import fcntl, signal, termios, tilefall
        from tilefall._cli import main
        from tilefall._games.catalogue import SESSIONS

        def endless(session):
            print("searching", flush=True)
            tilefall.players.expectimax([[2, 0, 0, 0, 0, 0]] * 6, depth=12, prune=0)

        fcntl.ioctl(0, termios.TIOCSCTTY)  # Only a controlling terminal sends signals.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTSTP, lambda *_: print("suspended"))
        signal.signal(signal.SIGQUIT, lambda *_: print("aborted"))
        SESSIONS["2048"].best_action = endless
        main(["play", "2048"])
    """
    with Terminal("-c", code) as terminal:
        terminal.type("?")
        terminal.wait_for("searching")
        terminal.type("\x1a\x1c\x03")
        assert terminal.finish() == 130
        assert terminal.restored
    assert not re.search("suspended|aborted", terminal.output)


def test_arrows_count_however_they_are_sent_and_other_keys_do_nothing():
    with play("2048 --seed 1") as letters, play("2048 --seed 1") as sequences:
        letters.type("wsdaq")
        sequences.type("\x1b[A\x1bOB\x1b[15~é\x1b[1;5C\x1a\x1b[1;2D\x1bq")
        assert letters.finish() == sequences.finish() == 0
    assert sequences.scrollback == letters.scrollback
    assert "Moves 4" in letters.scrollback


def test_the_terminal_library_is_imported_only_for_a_game():
    script = "import sys, tilefall._cli; print('prompt_toolkit' in sys.modules)"
    assert in_new_process(script) == "False"


def test_play_goes_on_from_the_last_move_of_a_link():
    link = tilefall.puyo.to_url(tilefall.puyo.parse("P....."), "PP PG", [0])
    with play(f"puyo {link}") as terminal:
        terminal.type("aa q")
        assert terminal.finish() == 0
    assert "Score 40 " in terminal.scrollback
    assert "G . + . . . 1-chain" in words(terminal.scrollback)


def test_every_pair_of_a_link_is_dealt_and_the_score_adds_up():
    link = tilefall.puyo.to_url(tilefall.puyo.parse("#....."), "RR RR GG GG BY YB")
    session, dealt = SESSIONS["puyo"](0, {"colours": 6}, link), []
    assert session.position()["board"][-1, 0] == 7
    for key in "  u   ":
        session.press(key)
        dealt.append(session.position()["pairs"][0].tolist())
    assert dealt == [[1, 1], [2, 2], [1, 1], [2, 2], [2, 2], [3, 4]]
    assert (session.now.score, session.position()["pairs"][1].tolist()) == (80, [4, 3])


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["chess"], {}, "game is 'chess'"),
        (["2048", [[3, 0]]], {}, r"\[0, 0\] is 3"),
        (["2048", [[64, 0]]], {}, "no game of its size can reach"),
        (["2048", [[[2, 0]]]], {}, "must be one board"),
        (["puyo", "puyop.com/s/_1k1"], {}, "middle of a move"),
        (["puyo"], {"observation": "flat"}, "for agents"),
        (["2048"], {}, "needs a terminal"),
    ],
)
def test_what_cannot_be_played_is_refused(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        tilefall.play(*arguments, **options)


def test_the_shortest_waits_for_a_key_end():
    script = """
        from tilefall._play.terminal.keys import Keyboard

        print({Keyboard(None).take(seconds) for seconds in [0, 1e-6] * 50_000})
    """
    assert in_new_process(script, timeout=60) == "{None}"


def test_ctrl_c_at_any_moment_ends_a_wait_for_a_key():
    script = """
        from interrupts import interrupt_everywhere
        from tilefall._play.terminal.keys import Keyboard

        print(interrupt_everywhere(lambda: Keyboard(None).take(0.05)))
    """
    assert int(in_new_process(script)) > 1
