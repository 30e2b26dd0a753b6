"""What fails bench/gpu_check."""

import pytest

from gpu.targets import Verdicts


@pytest.mark.parametrize(
    ("our_us", "status", "line"),
    [(9, 0, ""), (10, 0, "Close"), (12.5, 0, "Close"), (13, 1, "A cle")],
)
def test_only_a_clear_loss_fails(capsys, our_us, status, line):
    verdicts = Verdicts()
    verdicts.judge("apply", our_us, 10)
    assert verdicts.report() == status
    assert capsys.readouterr().out[:5] == line
