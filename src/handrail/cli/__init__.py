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
        app(prog_name="handrail")
    except HandrailError as error:
        usage = isinstance(error, InputError | DefinitionError)
        output.refuse(str(error), output.WRONG_INPUT if usage else output.FAILED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(output.FAILED)
