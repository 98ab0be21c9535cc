"""A form for any JSON Schema.

`shapes` says which control suits a schema. `fields` joins the schema, the value that was shown and
whatever has been typed since into one tree, which is both what a page draws and what a decision
submits. `typed` reads one control's text. Whether a value is acceptable is the engine's to say.
"""

from handrail.web.forms.fields import ABSENT, Field
from handrail.web.forms.form import Form, shown

__all__ = ["ABSENT", "Field", "Form", "shown"]
