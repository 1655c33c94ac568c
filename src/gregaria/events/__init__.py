"""Models of who takes part in events (Daniels, Krakauer & Flack 2012), and the analyses built on them."""

from gregaria.events.blend import Blend
from gregaria.events.frequency import Frequency
from gregaria.events.model import EventModel, Predictor
from gregaria.events.nsb import nsb_entropy
from gregaria.events.pairwise import RidgePairwise, SpinGlass
from gregaria.events.selection import choose
from gregaria.events.sparse_code import SparseCode

__all__ = [
    "Blend",
    "EventModel",
    "Frequency",
    "Predictor",
    "RidgePairwise",
    "SparseCode",
    "SpinGlass",
    "choose",
    "nsb_entropy",
]
