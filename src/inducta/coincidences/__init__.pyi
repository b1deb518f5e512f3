from .days import DateCoincidence as DateCoincidence
from .days import dates as dates
from .outcomes import CoinCoincidence as CoinCoincidence
from .outcomes import coin as coin
from .points import SpaceCoincidence as SpaceCoincidence
from .points import space as space
from .verdicts import Coincidence as Coincidence
