"""The JTE paper's Table 2 and Figures 5 to 7, into results/jte/.

    python -m benchmarks.jte_study FIGURES VARIANTS

The arguments are the folders of the sweeps of configs/jte_figures.toml and jte_variants.toml.
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.harness import RESULTS, data_folder
from jaxemo import topics
from jaxemo.io.tables import write_csv
from jaxemo.plots import canvas

OUT = RESULTS.parent / "jte"
SIDES = {"emotion": "emotion_count", "topic": "topics"}
MODELS = {"joint": "j-JTE", "text": "t-JTE", "vision": "v-JTE"}


@canvas.styled
def draw(results, modalities, as_bars):
    figure = canvas.Plot(figsize=(9, 5.5), layout="constrained")
    for row, (data, runs) in zip(figure.subplots(2, 2), results.groupby("data"), strict=True):
        for axes, (side, size) in zip(row, SIDES.items(), strict=True):
            table = runs.pivot_table(f"{side}_overlap_accuracy", size, "modality")[modalities]
            table = table.rename(columns=MODELS).rename_axis(columns=None)
            if as_bars:
                sizes = runs.drop_duplicates(size).set_index(size).loc[table.index].reset_index()
                table.index = [
                    f"{t}/{e}" for t, e in sizes[["topics", "emotion_count"]].to_numpy(int)
                ]
                table.plot.bar(ax=axes, rot=0, xlabel="topics/emotions", legend=False)
            else:
                table.plot(ax=axes, marker="o", xlabel=f"{side}s", legend=False)
            axes.set(title=f"{data}: {side}s", ylabel="overlap accuracy", ylim=(0, 1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def examples(name):
    """Suggested words for six posts. Their own texts belong to the data sets, and are left out."""
    posts, features = data_folder() / name / "posts.csv", data_folder() / name / "views.npz"
    found = topics.infer(posts, topics.fit(posts, features=features), features=features)
    columns = ["id", "top_emotion", "suggested_topic_words", "suggested_emotion_words"]
    return found.sample(6, random_state=0)[columns].assign(data=name)[["data", *columns]]


if __name__ == "__main__":
    figures, variants = (pd.read_csv(Path(folder, "results.csv")) for folder in sys.argv[1:])
    for name, results in (("figures", figures), ("variants", variants)):
        write_csv(results.round(4), OUT / f"{name}.csv")
    canvas.save(draw(figures, ["joint"], as_bars=False), OUT / "figure_5.png")
    canvas.save(draw(figures, list(MODELS), as_bars=False), OUT / "figure_6.png")
    canvas.save(draw(figures, list(MODELS), as_bars=True), OUT / "figure_7.png")
    write_csv(pd.concat(map(examples, ("mvsa", "div400"))), OUT / "table_2.csv")
