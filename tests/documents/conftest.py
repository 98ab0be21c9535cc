import pytest
from reportlab.pdfgen.canvas import Canvas


@pytest.fixture
def make_pdf(tmp_path):
    """Write a PDF of 600 by 800 points. A page is a list of (x, y from the top, text)."""

    def make(*pages, turn=0, **options):
        path = tmp_path / "made.pdf"
        canvas = Canvas(str(path), pagesize=(600, 800), **options)
        for page in pages:
            if turn:
                canvas.translate(300, 400)
                canvas.rotate(turn)
                canvas.translate(-300, -400)
            for x, y, text in page:
                canvas.drawString(x, 800 - y, text)
            canvas.showPage()
        canvas.save()
        return path

    return make
