from .conservatism import FittedCurves as FittedCurves
from .conservatism import fitted_curves as fitted_curves
from .conservatism import predict as predict
from .conservatism import read_judgements as read_judgements
from .hypotheses import bayes as bayes
from .models import MODELS as MODELS
from .plots import plot_observers as plot_observers
from .rule import Beliefs as Beliefs
