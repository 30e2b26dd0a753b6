import pytest

import maskwright as mw
from byte_tokens import EOS, TOKENS


@pytest.fixture(scope="session")
def vocabulary():
    return mw.Vocabulary(TOKENS, [EOS])


@pytest.fixture(scope="session")
def compiler(vocabulary):
    return mw.Compiler(vocabulary)
