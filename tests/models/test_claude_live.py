"""Calls the real API and costs a few cents, so it runs only where a key is set."""

import json
import os

import pytest
from reportlab.pdfgen.canvas import Canvas

from handrail.models.specs import DEFAULT_CLAUDE
from tests.models.asking import ask, backend

# Read on import, as fixtures may hide the key from every other test.
LIVE_KEY = os.environ.get("ANTHROPIC_API_KEY")


@pytest.mark.skipif(not LIVE_KEY, reason="ANTHROPIC_API_KEY is not set")
@pytest.mark.parametrize("max_tokens", [4000, 32_000])
def test_claude_reads_a_pdf_into_the_schema(tmp_path, monkeypatch, max_tokens):
    monkeypatch.setenv("ANTHROPIC_API_KEY", LIVE_KEY)
    page = Canvas(str(tmp_path / "note.pdf"))
    page.drawString(72, 720, "The goods are to be delivered to Tartu.")
    page.save()

    request = ask("Where to?", attachments=(tmp_path / "note.pdf",), max_tokens=max_tokens)
    answer = backend(DEFAULT_CLAUDE).complete(request)
    assert json.loads(answer.text) == {"city": "Tartu"}
    assert answer.cost > 0
