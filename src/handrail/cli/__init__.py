"""The command line. Its modules import the engine inside each command, so `--help` is quick."""

import atexit
import gc
import os
import sys

from handrail.cli import output
from handrail.cli.app import app
from handrail.errors import DefinitionError, HandrailError, InputError


def main() -> None:
    # Importing makes many objects and no garbage; searching them for some is a fifth of a command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        _require_text(sys.argv[1:])
        app(prog_name="handrail")
    except HandrailError as error:
        usage = isinstance(error, InputError | DefinitionError)
        output.refuse(str(error), output.WRONG_INPUT if usage else output.FAILED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(output.FAILED)


def _require_text(arguments: list[str]) -> None:
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError:
            raise InputError(
                f"{argument!r:.80} is not UTF-8. Set the terminal to UTF-8, or rename the file."
            ) from None
