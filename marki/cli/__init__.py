"""The command line: parse, call, print.

A command imports what it needs when it runs, so that `marki --help` is instant.
"""

import atexit
import errno
import gc
from typing import Any

import click

from marki.cli import (
    classify,
    compare,
    console,
    cut,
    explain,
    reference,
    run,
    see,
    sweep,
    tolerance,
    trace,
    wire,
)
from marki.cli.terminal import say, say_what_is_logged
from marki.errors import MarkiError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """End a user's mistake, or a Ctrl-C, with a message and no traceback."""
        try:
            return super().invoke(ctx)
        except (MarkiError, OSError, MemoryError, KeyboardInterrupt) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise
            for line in (*_describe(error).split("\n"), *getattr(error, "__notes__", ())):
                say(line, err=True)
            ctx.exit(130 if isinstance(error, KeyboardInterrupt) else 2)


def _describe(error: BaseException) -> str:
    match error:
        case KeyboardInterrupt():
            return "Stopped."
        case MemoryError():
            return "Error: out of memory. Use a smaller machine or fewer slides."
        case OSError(filename=str(name), strerror=str(cause)):
            return f"Error: {name}: {cause}."
    return f"Error: {error}"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="marki")
def main() -> None:
    """A hardware simulation of Rosenblatt's Mark I Perceptron.

    Start with: marki run alphabet
    """
    say_what_is_logged()
    atexit.register(gc.freeze)  # or exit spends 0.3 s searching the libraries for garbage


main.add_command(run.run)
main.add_command(run.train)
main.add_command(run.resume)
main.add_command(cut.cut)
main.add_command(see.see)
main.add_command(classify.classify)
main.add_command(trace.trace)
main.add_command(explain.explain)
main.add_command(compare.compare)
main.add_command(sweep.sweep)
main.add_command(tolerance.tolerance)
main.add_command(wire.wire)
main.add_command(console.console)
main.add_command(reference.scenarios)
main.add_command(reference.settings)
