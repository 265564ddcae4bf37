"""The configuration is grade's, and other commands borrow it."""

from collections.abc import Callable, Collection

from cyclopts import App, ArgumentCollection

from svm_oracle.cli.commands import grade
from svm_oracle.cli.options.configured import apply_config


def configured_as_grade(but: Collection[str]) -> Callable[[App, tuple[str, ...], ArgumentCollection], None]:
    """What it says of these options, and of those that the command lacks, goes to a copy of grade's."""

    def configure(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
        shared = {argument.name: argument for argument in arguments if argument.name not in but}
        options = grade.app.assemble_argument_collection()
        options[:] = [shared.get(option.name, option) for option in options]
        apply_config(app, commands, options)

    return configure
