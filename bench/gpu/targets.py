"""How benchmark.py judges a time. Only a clear loss fails, since no two machines time alike."""

from dataclasses import dataclass, field

TOLERANCE = 1.25
LEAST_SPEEDUP = 5
MOST_US_FOR_ONE_ROW_ON_H100 = 20
# The microseconds that xgrammar publishes for its CUDA kernel, by rows and masked tokens.
XGRAMMAR_ON_H100 = {
    (64, 1): 9.7,
    (64, 64_000): 39,
    (64, 127_000): 26,
    (512, 1): 37,
    (512, 64_000): 257,
    (512, 127_000): 158,
}


@dataclass
class Verdicts:
    ties: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    def judge(self, what: str, our_us: float, target_us: float) -> None:
        if our_us >= target_us:
            verdicts = self.losses if our_us > TOLERANCE * target_us else self.ties
            verdicts.append(f"{what}: {our_us:,.1f} µs, where the target is {target_us:,.1f}")

    def report(self) -> int:
        """Returns the exit status."""
        for tie in self.ties:
            print(f"Close to the target: {tie}")
        for loss in self.losses:
            print(f"A clear loss: {loss}")
        return int(bool(self.losses))
