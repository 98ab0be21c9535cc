"""Parts of a run or a task, prepared for the templates."""
