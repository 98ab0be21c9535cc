"""Slips in where a project is, and in its handrail.toml."""

import pytest

from handrail import Engine, InputError


def test_a_project_that_is_not_there_is_not_made(tmp_path):
    with pytest.raises(InputError, match="There is no folder"):
        Engine(project=tmp_path / "nowhere")


@pytest.mark.parametrize("table", ["engin", "Engine", "engines"])
def test_a_misspelt_table_is_not_passed_over(tmp_path, table):
    (tmp_path / "handrail.toml").write_text(f"[{table}]\nmax_items = 5\n")

    with pytest.raises(InputError, match=rf"has \[{table}\], with the settings of \[engine\]"):
        Engine(project=tmp_path)


def test_a_project_may_have_a_table_of_a_like_name(tmp_path):
    (tmp_path / "handrail.toml").write_text("[engines]\ncylinders = 4\n")

    with Engine(project=str(tmp_path)) as engine:
        assert engine.open_tasks() == []
