"""Private names that released pickles hold, and that now live elsewhere."""

import sys

from tilefall.puyo import _text

sys.modules["tilefall._puyo_text"] = _text
