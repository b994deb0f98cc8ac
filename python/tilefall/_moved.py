"""Private names that released pickles hold, and that now live elsewhere."""

import sys

from tilefall._kernels import trace
from tilefall._pictures import cascade
from tilefall.puyo import _fields, _text

sys.modules["tilefall._puyo_text"] = _text
vars(cascade).update(trace=trace, trace_puyo=_fields.trace)
