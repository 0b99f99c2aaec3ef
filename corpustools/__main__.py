"""`corpustools` and `python -m corpustools` start here."""

import signal
from importlib import import_module


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # until a command starts, Ctrl-C has nothing to undo
    try:
        import_module("corpustools.cli.main").main(prog_name="corpustools")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is over, and Python has yet to clear up after it


if __name__ == "__main__":
    main()
