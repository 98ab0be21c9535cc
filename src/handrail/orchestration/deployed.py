"""The entry points of deployments: `handrail.orchestration.deployed.NAME`.

Prefect loads a flow as a module's attribute. This module has one for each workflow and sweep of
the project in the current folder.
"""

from contextlib import suppress

from handrail.engine.loading import Catalogue
from handrail.errors import InputError
from handrail.orchestration import flows as _flows
from handrail.settings import Settings


def __getattr__(name: str) -> _flows.AnyFlow:
    if name.startswith("__"):
        raise AttributeError(name)
    settings = Settings.load()
    with suppress(InputError):
        return _flows.flow_of(Catalogue(settings.project).find(name))
    if declared := _flows.declared_in(settings).get(name):
        return _flows.flow_of(declared)
    raise InputError(
        f"There is no workflow or sweep '{name}' in {settings.project / 'flows'}. "
        "Start the worker in the project's folder, with the code that was deployed."
    )
