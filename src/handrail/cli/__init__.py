"""The command line. Its modules import the engine inside each command, so `--help` is quick."""

import os
import sys

from handrail.cli import output
from handrail.cli.app import app
from handrail.errors import DefinitionError, HandrailError, InputError


def main() -> None:
    try:
        app(prog_name="handrail")
    except HandrailError as error:
        usage = isinstance(error, InputError | DefinitionError)
        output.refuse(str(error), output.WRONG_INPUT if usage else output.FAILED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(output.FAILED)
