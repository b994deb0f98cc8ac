"""The settings of a result, as it prints them."""

from tilefall._games import GAMES, Options


def brief(settings: Options, game: str) -> str:
    """List a result's settings, without the options of the game that go without saying.

    >>> brief({"seed": 1, "depth": None, "rows": 4, "rules": "console", "win_tile": 1024}, "2048")
    'seed=1, depth=auto, rules=console'
    """
    shown: Options = {}
    variant: Options = {}
    for name, value in settings.items():
        # One option can set the defaults of those that follow it.
        usual = GAMES[game].options(variant) if game in GAMES else {}
        if name in ("games", "opponent", "opponent_settings"):  # These are printed elsewhere.
            continue
        if name not in usual:
            shown[name] = "auto" if value is None else value
        elif value != usual[name]:
            shown[name] = value
            variant[name] = value
    return ", ".join(f"{name}={value}" for name, value in shown.items())
