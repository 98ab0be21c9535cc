"""How often whole runs end right, and how often they end wrong with nobody asked.

`evaluation` runs labelled cases apart from production, and `production` reads the live journal.
`statistics` is pure arithmetic on what they find, and `reports` puts it into words and charts.
"""
