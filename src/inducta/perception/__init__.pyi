from .magnet import Magnet as Magnet
from .models import MODELS as MODELS
from .models import read_responses as read_responses
from .productions import Productions as Productions
from .productions import mel as mel
from .productions import productions_report as productions_report
from .productions import read_productions as read_productions
