from .analysis import fit as fit
from .comparing import compare as compare
from .planning import power as power
from .planning import recover as recover
from .playing import discover as discover
from .playing import predict as predict
from .playing import simulate as simulate
