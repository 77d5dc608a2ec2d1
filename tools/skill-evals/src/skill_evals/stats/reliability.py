"""pass^k and pass@k: unbiased estimates of how cases do over k tries."""

from collections.abc import Sequence
from math import comb
from statistics import fmean


def pass_hat_k(passes: Sequence[int], repeats: int, k: int) -> float:
    """The chance that all k tries pass (Yao et al., 2024, tau-bench)."""
    return fmean(comb(each, k) / comb(repeats, k) for each in passes)


def pass_at_k(passes: Sequence[int], repeats: int, k: int) -> float:
    """The chance that at least one of k tries passes (Chen et al., 2021, Codex)."""
    return 1 - pass_hat_k([repeats - each for each in passes], repeats, k)
