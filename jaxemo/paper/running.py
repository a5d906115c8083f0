"""Running a study, and writing its folder."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import jaxemo
from jaxemo import datasets, plots
from jaxemo.console import log
from jaxemo.errors import InputError, unknown
from jaxemo.experiments.comparison import PAPER_METRICS, Comparison
from jaxemo.experiments.contenders import parse_methods
from jaxemo.experiments.splits import random_splits
from jaxemo.experiments.tables import plain_table
from jaxemo.io.feature_files import FeatureSet, write_features
from jaxemo.io.outputs import PathLike, check_folder, replacing_file, replacing_folder
from jaxemo.io.tables import write_csv
from jaxemo.io.versions import package_versions
from jaxemo.paper import claims, figures
from jaxemo.paper.config import DataSet, read_sets
from jaxemo.runtime import cache_directory

KIND = "study"
CURVES = {
    "alpha": [0.002, 0.02, 0.1, 0.2, 0.6, 2.0],
    "beta": [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0],
}


def study(
    config: PathLike, out: PathLike, *, only: Sequence[str] | None = None, seed: int = 0
) -> dict[str, Comparison]:
    """Compare the methods on each set of `config`, and write tables, figures and claims to `out`.

    Each method's scores are cached as it ends, so a stopped study continues where it was.
    """
    sets = {each.name: each for each in read_sets(config)}
    for name in set(only or ()) - sets.keys():
        raise unknown("set", name, sets)
    chosen = [sets[name] for name in only or sets]
    for data_set in chosen:
        parse_methods(data_set.methods)
        for path in filter(None, (data_set.data, data_set.labels)):
            if not Path(path).exists():
                raise InputError(f"{config}: {path} does not exist.")
    check_folder(out, KIND)

    comparisons, curves, counts = {}, {}, {}
    for data_set in chosen:
        features = _features(data_set, data_set.views)
        comparisons[data_set.name] = _compare(data_set, features, seed)
        if data_set.in_paper:
            curves[data_set.name] = _curves(data_set, features, seed)
            counts[data_set.name] = _emotion_counts(data_set, features)

    with replacing_folder(out, KIND) as folder:
        for name, comparison in comparisons.items():
            _write_tables(folder, sets[name], comparison)
        if curves:
            _write_figures(folder, pd.concat(counts.values()), pd.concat(curves.values()))
            _write_claims(folder, [(sets[n], comparisons[n], curves[n]) for n in curves])
        about = {"seed": seed, "versions": package_versions()}
        (folder / "about.json").write_text(json.dumps(about, indent=2) + "\n")
    return comparisons


def _features(data_set: DataSet, views: Sequence[str] | None) -> FeatureSet:
    return datasets.load(data_set.data, data_set.labels, views=views, labelled=True)


def _compare(data_set: DataSet, features: FeatureSet, seed: int) -> Comparison:
    scores = {}
    for method in data_set.methods:
        views = parse_methods([method])[0].views
        path = _cached(data_set, _features(data_set, views) if views else features, method, seed)
        if not path.exists():
            log.info(f"{data_set.title}: {method}")
            comparison = jaxemo.evaluate(
                data_set.data,
                data_set.labels,
                method=[method],
                views=data_set.views,
                train_fraction=data_set.train_fraction,
                runs=data_set.splits,
                seed=seed,
            )
            (runs,) = comparison.image_scores.values()
            with replacing_file(path) as draft:
                pd.concat(runs).to_parquet(draft)
        runs_of = pd.read_parquet(path).groupby(level=0, sort=False)
        scores[method.partition("@")[0]] = {str(run): rows.droplevel(0) for run, rows in runs_of}
    splits = random_splits(features, data_set.train_fraction, data_set.splits, seed)
    return Comparison(features.files, splits, scores)


def _curves(data_set: DataSet, features: FeatureSet, seed: int) -> pd.DataFrame:
    """KL as one penalty varies and the other keeps the paper's value."""
    path = _cached(data_set, features, f"curves@{data_set.curve_splits}", seed)
    if not path.exists():
        log.info(f"{data_set.title}: α and β")
        curves = []
        with tempfile.TemporaryDirectory() as scratch:
            write_features(features, file := Path(scratch) / "features.npz")
            for penalty, values in CURVES.items():
                grid: dict = {
                    "data": str(file),
                    "methods": "wmmssl-paper",
                    "settings": {penalty: values},
                }
                grid |= {"splits": data_set.curve_splits, "train_fraction": data_set.train_fraction}
                runs = jaxemo.sweep(grid | {"seeds": seed}, Path(scratch) / penalty)
                curve = runs.groupby(penalty)["kl"].agg(kl="mean", kl_std="std")
                curves.append(curve.reset_index(names="value").assign(penalty=penalty))
        with replacing_file(path) as draft:
            pd.concat(curves)[["penalty", "value", "kl", "kl_std"]].to_parquet(draft)
    return pd.read_parquet(path).assign(set=data_set.title)


def _emotion_counts(data_set: DataSet, features: FeatureSet) -> pd.DataFrame:
    labels = np.asarray(features.labels)
    images = np.bincount(np.count_nonzero(labels, axis=1), minlength=labels.shape[1] + 1)[1:]
    return pd.DataFrame(
        {"set": data_set.title, "emotions": 1 + np.arange(len(images)), "images": images}
    )


def _cached(data_set: DataSet, features: FeatureSet, what: str, seed: int) -> Path:
    made_of = what, seed, data_set.train_fraction, data_set.splits, package_versions()
    digest = hashlib.sha256(json.dumps([made_of, features.files, list(features.views)]).encode())
    for array in (features.labels, *features.views.values()):
        digest.update(np.ascontiguousarray(array).data)
    label = "".join(letter if letter.isalnum() else "_" for letter in what)[:40]
    return (
        cache_directory() / "study" / f"{data_set.name}-{label}-{digest.hexdigest()[:24]}.parquet"
    )


def _write_tables(folder: Path, data_set: DataSet, comparison: Comparison) -> None:
    table, stem = (
        comparison.table(PAPER_METRICS, title=f"{data_set.title}."),
        folder / data_set.name,
    )
    stem.with_suffix(".md").write_text(table.markdown(), "utf-8")
    stem.with_suffix(".tex").write_text(table.latex(), "utf-8")
    write_csv(comparison.frame().round(5), stem.with_suffix(".csv"))
    tests = comparison.tests[comparison.tests["metric"].isin(PAPER_METRICS)]
    write_csv(tests.round(6), folder / f"{data_set.name}_tests.csv")


def _write_figures(folder: Path, counts: pd.DataFrame, curves: pd.DataFrame) -> None:
    write_csv(counts, folder / "emotions_per_image.csv")
    plots.save(figures.emotions_per_image(counts), folder / "emotions_per_image.png")
    write_csv(curves.round(5), folder / "penalties.csv")
    for penalty in CURVES:
        plots.save(figures.sensitivity(curves, penalty), folder / f"{penalty}.png")


def _write_claims(folder: Path, results: list[tuple[DataSet, Comparison, pd.DataFrame]]) -> None:
    page = (
        "# The paper's claims\n\nGains are in KL. A contest is undecided unless its paired test, "
        "which allows for overlapping splits, gives p < 0.05.\n"
    )
    heading = [field.capitalize() for field in claims.Finding._fields]
    for result in results:
        table = plain_table([heading, *claims.findings(*result)])
        page += f"\n## {result[0].title}\n\n{table.markdown()}"
    (folder / "claims.md").write_text(page, "utf-8")
