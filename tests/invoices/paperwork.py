"""An invoice to vary, and a scripted model that picks from whatever it is offered."""

from pathlib import Path

from handrail.testing import ScriptedModel

PROJECT = Path(__file__).parents[2]
SAMPLES = PROJECT / "samples"

INVOICE = """\
Tallowmere Office Supplies Ltd
14 Chandlers Quay, Limerick

INVOICE

Invoice no:    TM-20500
Invoice date:  9 March 2026
Due date:      8 April 2026
Customer no:   40417
Your order:    PO-7101

Bill to:
Fernhollow Labs Ltd
2 Weir Road, Galway

Description                      Qty   Unit price     Amount
Copy paper A4, box of 5 reams      8        24.50     196.00
Toner cartridge, black             2        86.00     172.00
Archive boxes, pack of 10          3        17.90      53.70

Subtotal     421.70
VAT 23%       96.99
Total    EUR 518.69
"""


def varied(*changes, text=INVOICE):
    """The invoice with each (old, new) pair replaced."""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def picking(place):
    """A reply that takes the option at this place for each field, and repeats each difference."""

    def reply(request):
        told = dict(line.partition(": ")[::2] for line in request.messages[-1].text.splitlines())
        return {
            name: field["enum"][place] if "enum" in field else told.get(name, [])
            for name, field in request.schema["properties"].items()
        }

    return reply


def chooser(place=0):
    return ScriptedModel(picking(place))
