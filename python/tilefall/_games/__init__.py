"""All that Python knows of each game, in a folder for each. No other code compares a game's name.

| Module | Holds |
|---|---|
| `game` | Its options, its built-in players and its picture. |
| `episode` | One game from its seed and actions, and the replay of that. |
| `session` | The keys with which a person plays it, and what the person sees. |

The base classes are in the modules of those names here, and the `catalogue` lists the games.
A `record` keeps the arguments of an episode, for any game, and saves them.
"""
