"""`python -m tests.surface` pins what is new. It takes nothing off the list."""

from tests.surface.listing import PINNED, surface

lines = surface() | set(PINNED.read_text().splitlines())
PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))
