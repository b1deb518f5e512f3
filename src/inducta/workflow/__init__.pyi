from .comparing import compare as compare
from .fitting import fit as fit
from .planning import recover as recover
from .playing import discover as discover
from .playing import predict as predict
from .playing import simulate as simulate
from .sample_size import power as power
