"""What a result says about itself, so that others can get the same figures."""

from .. import __version__


def signature(task: str, **settings: object) -> str:
    stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
    return "|".join([f"task:{task}", *stated, f"version:{__version__}"])
