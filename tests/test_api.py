from configparser import ConfigParser
from pathlib import Path

import corpustools
from corpustools import api

ROOT = Path(__file__).parent.parent


def test_every_public_name_is_there_and_in_the_manual():
    assert corpustools.__all__ == api.__all__
    manual = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    for name in corpustools.__all__:
        assert getattr(corpustools, name).__doc__
        assert f"`{name}`" in manual


def test_every_sub_package_is_installed():
    settings = ConfigParser()
    settings.read(ROOT / "setup.cfg")
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "corpustools").rglob("__init__.py")}
    assert found <= set(settings["options"]["packages"].split())
