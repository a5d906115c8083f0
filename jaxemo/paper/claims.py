"""The paper's claims, each judged by a study's own numbers."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from jaxemo.experiments.comparison import Comparison
from jaxemo.paper.config import DataSet

# The paper counts attributes and ANP too, but here a network computes those.
HANDCRAFTED = ("gist", "elements", "principles")


class Finding(NamedTuple):
    claim: str
    published: str
    measured: str
    verdict: str


def findings(data_set: DataSet, comparison: Comparison, curves: pd.DataFrame) -> Iterator[Finding]:
    """Every claim whose methods were run on this set."""
    kl, published = comparison.means["kl"], data_set.published_gains or {}

    def best(names: list[str]) -> str | None:
        present = kl[kl.index.isin(names)]
        return None if present.empty else str(present.idxmin())

    single = best([name for name in kl.index if name.startswith("ssl:")])
    fused, crafted = best(["ssl-early", "ssl-late"]), best([f"ssl:{v}" for v in HANDCRAFTED])
    contests = [
        ("CNN features beat the hand-crafted ones", "ssl:cnn", crafted, None),
        ("CNNR beats SSL on any one view", "cnnr", single, None),
        ("Fused SSL beats SSL on any one view", fused, single, "fusion"),
        ("Fused SSL beats CNNR", fused, "cnnr", None),
        ("WMMSSL beats CNNR, at the paper's α and β", "wmmssl-paper", "cnnr", "cnnr"),
        ("WMMSSL beats fused SSL, at the paper's α and β", "wmmssl-paper", fused, "ssl"),
        ("WMMSSL beats CNNR, once tuned", "wmmssl", "cnnr", "cnnr"),
        ("WMMSSL beats fused SSL, once tuned", "wmmssl", fused, "ssl"),
    ]
    for claim, winner, loser, key in contests:
        if winner in kl and loser in kl:
            gain = f"{published[key]:+.2f}%" if key in published else ""
            yield Finding(claim, gain, *_contest(comparison, str(winner), str(loser)))
    yield from _sensitivity(curves)


def _contest(comparison: Comparison, winner: str, loser: str) -> tuple[str, str]:
    scores = comparison.scores.pivot(index="run", columns="method", values="kl")
    means = scores[[winner, loser]].dropna().mean()
    gain, tests = 1 - means[winner] / means[loser], comparison.tests
    pair = tests[["method", "other"]].isin([winner, loser]).all(axis=1)
    p = tests.loc[pair & (tests["metric"] == "kl"), "p"].iloc[0]
    verdict = "undecided" if not p < 0.05 else "holds" if gain > 0 else "fails"
    return f"{gain:+.1%} ({winner} over {loser}, p = {p:.1g})", verdict


def _sensitivity(curves: pd.DataFrame) -> Iterator[Finding]:
    alpha, beta = (
        curves[curves["penalty"] == name].set_index("value")["kl"] for name in ("alpha", "beta")
    )
    # The paper's α = 0.1 is 0.2 in J.
    low, high = alpha[alpha.index <= 0.2], alpha[alpha.index > 0.2]
    steady = low.max() <= 1.03 * low.min() and low.mean() <= high.mean()
    measured = f"KL {low.min():.3f} to {low.max():.3f} there, {high.mean():.3f} above"
    yield Finding("KL falls with α and is steady (3%) below 0.1", "", measured, _word(steady))
    large, small = beta[beta.index >= 0.1].mean(), beta[beta.index < 0.1].mean()
    measured = f"KL {large:.3f} against {small:.3f}"
    yield Finding("β of 0.1 or more is better than less", "", measured, _word(large < small))


def _word(holds: bool) -> str:
    return "holds" if holds else "fails"
