"""How often whole runs end right, and how often they end wrong with nobody asked.

`evaluation` runs labelled cases apart from production, and `production` reads the live journal.
`statistics` is pure arithmetic on what they find, and `reports` puts it into words and charts.
The commands are the interface to all that. The names here are for a workflow's own code.
"""

from handrail.measure.calibration import Calibration, calibrate
from handrail.measure.evaluation.setups import case_setup

__all__ = ["Calibration", "calibrate", "case_setup"]
