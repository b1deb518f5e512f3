from .bids import export_bids as export_bids
from .bonuses import export_bonuses as export_bonuses
from .exporting import export as export
from .server import serve as serve
