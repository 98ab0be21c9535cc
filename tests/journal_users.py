"""A pytest plug-in that keeps only the tests whose journal can be put on PostgreSQL."""


def pytest_collection_modifyitems(config, items):
    others = [item for item in items if "database_url" not in item.fixturenames]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if "database_url" in item.fixturenames]
