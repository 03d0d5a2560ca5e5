import pytest

from mapteach_opt.cli.main import main


@pytest.fixture
def mapteach(capsys):
    """Runs the command in this process, and returns its exit status, output and error output."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
