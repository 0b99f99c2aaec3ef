import os

import pytest

from corpustools import UsageError
from corpustools.tagging.taggers import get_tagger


def installed(name):
    try:
        list(get_tagger(name).analyse(["Try."]))
    except UsageError as error:
        if os.environ.get("CORPUSTOOLS_REQUIRE_TAGGERS") == "1":
            raise
        pytest.skip(str(error))
    return name


@pytest.fixture(scope="session", params=["nltk", "spacy"])
def tagger(request):
    return installed(request.param)


@pytest.fixture(scope="session")
def nltk():
    return installed("nltk")
