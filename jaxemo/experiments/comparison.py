"""Scoring several methods on the same splits."""

import functools
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from jaxemo.console import progress
from jaxemo.errors import InputError
from jaxemo.experiments import tables
from jaxemo.experiments.contenders import Contender
from jaxemo.experiments.scoring import image_scores
from jaxemo.experiments.significance import paired_tests
from jaxemo.experiments.splits import Split, splits_frame
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.outputs import PathLike, replacing_folder
from jaxemo.io.tables import write_csv
from jaxemo.metrics import KL_CLIP, METRICS

KIND = "evaluation"
PAPER_METRICS = ("ssd", "kl", "bc", "r2")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The scores of some methods. Printed, it is their table."""

    files: list[str]
    splits: Sequence[Split]
    # Method → run → a row per test image and a column per metric.
    image_scores: Mapping[str, Mapping[str, pd.DataFrame]]
    about: Mapping[str, Any] = field(default_factory=dict)  # What `save` records of its making.

    @functools.cached_property
    def scores(self) -> pd.DataFrame:
        """`method`, `run` and each metric's mean over that run's test images."""
        return pd.DataFrame(
            {"method": method, "run": run, **frame.mean()}
            for method, runs in self.image_scores.items()
            for run, frame in runs.items()
        )

    @functools.cached_property
    def means(self) -> pd.DataFrame:
        """Methods by metrics, the mean over runs."""
        return self.scores.groupby("method", sort=False)[list(METRICS)].mean()

    @functools.cached_property
    def deviations(self) -> pd.DataFrame:
        """Methods by metrics, the sample standard deviation over runs; NaN for one run."""
        return self.scores.groupby("method", sort=False)[list(METRICS)].std()

    @functools.cached_property
    def tests(self) -> pd.DataFrame:
        """Paired tests of `method` minus `other`, for every pair and metric."""
        return paired_tests(self.image_scores, self.splits)

    def summary(self) -> dict[str, dict[str, dict[str, float]]]:
        """Method → metric → `mean` and `std`, the latter 0 for one run."""
        deviations = self.deviations.fillna(0.0)
        return {
            method: {
                metric: {"mean": float(mean), "std": float(deviations.at[method, metric])}
                for metric, mean in means.items()
            }
            for method, means in self.means.iterrows()
        }

    def frame(self) -> pd.DataFrame:
        """`method`, its number of `runs`, and each metric's `_mean` and `_std`."""
        summary = pd.concat(
            [self.means.add_suffix("_mean"), self.deviations.add_suffix("_std")], axis=1
        )[[f"{metric}_{statistic}" for metric in METRICS for statistic in ("mean", "std")]]
        summary.insert(0, "runs", [len(runs) for runs in self.image_scores.values()])
        return summary.reset_index()

    def table(
        self,
        metrics: Sequence[str] = tuple(METRICS),
        methods: Sequence[str] | None = None,
        title: str = "",
    ) -> tables.Table:
        """Some or all scores as a table with `.text()`, `.markdown()` and `.latex()`."""
        rows, count = list(methods or self.image_scores), len(self.splits)
        remarks = {
            method: f"{runs} of {count} splits"
            for method in rows
            if (runs := len(self.image_scores[method])) < count
        }
        train, test = np.mean([(len(s.train), len(s.test)) for s in self.splits], axis=0)
        over = f"Mean ± standard deviation over {count} splits" if count > 1 else "One split"
        caption = f"{title} {over} of {train:,.0f} training and {test:,.0f} test images.".strip()
        means, deviations = (x.loc[rows, list(metrics)] for x in (self.means, self.deviations))
        return tables.score_table(means, deviations, remarks, caption)

    def verdict(self) -> str:
        """Whether the lowest KL is reliably below the next."""
        tests = self.tests[self.tests["metric"] == "kl"]
        ranked = self.means["kl"].sort_values(kind="stable").index[:2]
        pair = tests[tests["method"].isin(ranked) & tests["other"].isin(ranked)]
        if pair.empty:
            return ""
        test = pair.iloc[0]
        better, worse = test[["method", "other"]].tolist()[:: 1 if test["difference"] <= 0 else -1]
        doubt = "" if test["p_holm"] < 0.05 else ", which may be chance"
        return (
            f"KL of {better} is {abs(test['difference']):.3f} below that of {worse}{doubt} "
            f"(paired test, corrected p = {test['p_holm']:.2g})."
        )

    def save(self, path: PathLike) -> None:
        """Write the splits, scores, tests and tables into a folder, whole or not at all."""
        with replacing_folder(path, KIND) as folder:
            write_csv(splits_frame(self.splits, self.files), folder / "splits.csv")
            write_csv(self.scores, folder / "scores.csv")
            write_csv(self.tests, folder / "tests.csv")
            write_csv(self.frame(), folder / "table.csv")
            (folder / "table.md").write_text(self.table().markdown(), "utf-8")
            # More columns than the paper's four do not fit a page.
            (folder / "table.tex").write_text(self.table(PAPER_METRICS).latex(), "utf-8")
            (folder / "about.json").write_text(json.dumps(self.about, indent=2, default=str) + "\n")

    def __repr__(self) -> str:
        return f"{self.table([*PAPER_METRICS, 'top1']).text()}{self.verdict()}".rstrip()


def compare(
    features: FeatureSet,
    contenders: Sequence[Contender],
    splits: Sequence[Split],
    seed: int = 0,
    kl_clip: float = KL_CLIP,
) -> Comparison:
    """Score each contender on its splits of `features`, all of whose rows must have votes."""
    if not contenders:
        raise InputError("there is nothing to evaluate; give --method or --predictions.")
    name, count = Counter(contender.name for contender in contenders).most_common(1)[0]
    if count > 1:
        raise InputError(f"two methods are called {name!r}; give each once, under its own name.")
    for contender in contenders:
        contender.check(features, splits)

    labels = np.asarray(features.labels)
    scores: dict[str, dict[str, pd.DataFrame]] = {contender.name: {} for contender in contenders}
    work = [(contender, split) for contender in contenders for split in contender.covered(splits)]
    for contender, split in progress(work, description="Evaluating", unit="fit"):
        predicted = contender.predict(features, split, seed)
        scores[contender.name][split.run] = image_scores(labels[split.test], predicted, kl_clip)
    return Comparison(features.files, splits, scores, {"seed": seed, "kl_clip": kl_clip})
