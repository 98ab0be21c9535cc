"""How often whole runs end right, and how often they end wrong with nobody asked.

`evaluation` runs labelled cases apart from production, and `production` reads the live journal.
`statistics` is pure arithmetic on what they find, and `reports` puts it into words and charts.
The commands are the interface to all but `calibrate`.
"""

from handrail.measure.calibration import Calibration, calibrate

__all__ = ["Calibration", "calibrate"]
