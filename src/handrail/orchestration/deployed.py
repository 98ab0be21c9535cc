"""The entry points of deployments: `handrail.orchestration.deployed.NAME`.

Prefect loads a flow as a module's attribute. This module has one for each workflow and sweep of
the project in the current folder. Deployments store its name, so it can never move.
"""


def __getattr__(name: str) -> object:
    # Imported here, as a name of the module's own would hide a workflow that is called the same.
    from handrail.orchestration import flows, project
    from handrail.settings import Settings

    if name.startswith("__"):
        raise AttributeError(name)
    return flows.flow_of(project.named(Settings.load().project, name))
