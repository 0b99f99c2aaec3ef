"""The manual's examples run, in the order of their page, on the sample data."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    "README.md",
    "docs/bridging-models.md",
    "docs/evaluation.md",
    "docs/one-anaphora-models.md",
    *(f"docs/{name}.md" for name in ("one-anaphora", "bridging", "converting", "agreement", "aggregation")),
]
pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the examples need bash")


def bash(*arguments, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-500:] + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_shell_examples_run(run, tmp_path, page):
    examples = re.findall(
        r"^```sh\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    assert examples
    run("sample-data", tmp_path)
    bash("-euo", "pipefail", "-c", "".join(examples), folder=tmp_path)


def test_the_demo_shows_both_pipelines(tmp_path):
    shown = bash(ROOT / "docs/demo.sh", folder=tmp_path)
    assert "$ corpustools mine" in shown
    assert "$ corpustools essentiality" in shown
