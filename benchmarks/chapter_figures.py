"""Write docs/chapter-figures.md and its images: the chapter's figures beside ours.

python -m benchmarks.chapter_figures
"""

from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from tqdm import tqdm

import mlsynth
from mlsynth import figures, ml_why
from mlsynth.ml_why import MODELS, TRAIN_MONTHS

DOCS = Path(__file__).parent.parent / "docs"
SEEDS = range(1, 31)
WEAK_SNR = 0.0101 / 0.9899
IMAGES = {
    "figure-1-1-splits": figures.splits,
    "figure-1-2-monthly-r2": figures.monthly_r2,
    "figure-1-3-ageing": figures.ageing,
    "figure-1-4-learning-curve": figures.learning_curve,
}

# A figure's name, its value as the chapter prints it ("" if it does not), and our value.
Row = tuple[str, str, float]


def by_model(name: str, printed: str, ours: "pd.Series[float]") -> Iterator[Row]:
    for model, value in zip(MODELS, printed.split("/"), strict=True):
        yield f"{name}, {model}", value, ours[model]


def the_panel(seed: int) -> Iterator[Row]:
    panel = ml_why.chapter_panel(seed=seed)
    scores = ml_why.stock_scores(seed=seed)
    correlations = np.corrcoef(panel.returns - panel.truth, rowvar=False)
    n = panel.returns.shape[1]
    rho = (correlations.sum() - n) / (n * (n - 1))
    yield "Ceiling, training years", "0.72%", scores["ceiling_in_sample"].iloc[0]
    yield "Ceiling, test years", "0.60%", scores["ceiling_out_of_sample"].iloc[0]
    yield "Mean pairwise correlation", "0.27", rho
    yield "Effective number of stocks", "3.7", n / (1 + (n - 1) * rho)
    yield "Mean squared return", "0.0093", float(np.mean(panel.returns**2))


def the_stocks(seed: int) -> Iterator[Row]:
    scores = ml_why.stock_scores(seed=seed)
    share = scores["out_of_sample"] / scores["ceiling_out_of_sample"]
    excess = scores["in_sample"] - scores["ceiling_in_sample"]
    yield from by_model("In sample", "0.39%/1.45%/0.64%", scores["in_sample"])
    yield from by_model("Out of sample", "0.38%/0.57%/0.28%", scores["out_of_sample"])
    yield from by_model("Correlation with the truth", "0.74/0.92/0.74", scores["corr_with_truth"])
    yield from by_model("Share of the ceiling", "64%/95%/47%", share)
    yield "Excess over the ceiling in sample, trees", "0.73%", excess["trees"]


def friedman(seed: int) -> Iterator[Row]:
    strong, weak = ml_why.strong_signal(seed=seed), ml_why.strong_signal(WEAK_SNR, seed=seed)
    yield from by_model("Strong, in sample", "0.72/0.92/0.94", strong["in_sample"])
    yield from by_model("Strong, out of sample", "0.72/0.92/0.93", strong["out_of_sample"])
    yield from by_model("Weak, out of sample", "0.67%/0.42%/0.12%", weak["out_of_sample"])
    yield "Weak, in sample, trees", "5.1%", weak["in_sample"]["trees"]


def month_by_month(seed: int) -> Iterator[Row]:
    monthly = ml_why.monthly_r2(seed=seed)
    yield "Months lost to zero, truth", "19%", (monthly["truth"] < 0).mean()
    yield "Months lost to zero, trees", "18%", (monthly["trees"] < 0).mean()
    for rival, lead, printed in [
        ("zero", monthly["trees"], ("0.62%", "0.64%", "4.3")),
        ("ridge", monthly["trees"] - monthly["ridge"], ("0.21%", "0.47%", "21")),
    ]:
        yield f"Trees' monthly lead over {rival}, mean", printed[0], lead.mean()
        yield f"Trees' monthly lead over {rival}, sd", printed[1], lead.std()
        needed = (2 * lead.std() / lead.mean()) ** 2
        yield f"Months to tell the trees from {rival}", printed[2], needed


def raw_returns(seed: int) -> Iterator[Row]:
    raw = ml_why.raw_vs_demeaned(seed=seed)["raw"]
    yield from by_model("Chapter's market path", "-0.29%/-0.09%/-0.30%", raw)
    panel = mlsynth.make_panel(seed=seed)
    train, test = panel[:TRAIN_MONTHS], panel[TRAIN_MONTHS:]
    forecast = mlsynth.fit_ridge(train.features, train.returns).predict(test.features)
    yield "Market left to chance, ridge", "-0.29%", mlsynth.r2_against_zero(test.returns, forecast)


def history(seed: int) -> Iterator[Row]:
    curve = ml_why.learning_curve(seed=seed)
    printed = {
        24: ("0.29%", "0.18%"),
        48: ("0.33%", "0.29%"),
        96: ("0.37%", "0.47%"),
        120: ("", ""),
    }
    for months, values in printed.items():
        for model, value in zip(("ridge", "trees"), values, strict=True):
            yield f"{months} months, {model}", value, curve[model][months]


def ageing(seed: int) -> Iterator[Row]:
    yearly = ml_why.ageing(seed=seed)
    yield "Years 1 to 5, trees", "", yearly["trees"].loc[:5].mean()
    yield "Years 6 to 10, trees", "0.01%", yearly["trees"].loc[6:].mean()
    yield "Years 6 to 10, ceiling", "0.83%", yearly["truth"].loc[6:].mean()


def decomposition(seed: int) -> Iterator[Row]:
    terms = ml_why.bias_variance(seed=seed)
    yield from by_model("Squared bias", "//", terms["squared_bias"])
    yield from by_model("Variance", "//", terms["variance"])


SECTIONS = {
    "The panel": the_panel,
    "Table 1.1: the stocks": the_stocks,
    "Table 1.1 and Exercise 1.7: Friedman's task": friedman,
    "Month by month": month_by_month,
    "Trained on raw returns": raw_returns,
    "The learning curve": history,
    "Decay and flip": ageing,
    "Bias and variance, as shares of the mean squared return": decomposition,
}


def like(printed: str, value: float, extra_digits: int = 0) -> str:
    """The value in the chapter's unit and precision."""
    printed = printed or "0.00%"
    decimals = len(printed.rstrip("%").partition(".")[2]) + extra_digits
    return format(value, f".{decimals}{'%' if printed.endswith('%') else 'f'}").replace("-", "−")


def table_row(name: str, printed: str, default: float, sample: "pd.Series[float]") -> str:
    distance = ""
    if printed:
        quoted = float(printed.rstrip("%")) / (100 if printed.endswith("%") else 1)
        z = (quoted - sample.mean()) / sample.std()
        # A gap that the chapter's rounding hides is no gap.
        unusual = abs(z) > 2 and like(printed, sample.mean()) != like(printed, quoted)
        distance = (f"**{z:+.1f}**" if unusual else f"{z:+.1f}").replace("-", "−")
    spread = f"{like(printed, sample.mean(), 1)} ± {like(printed, sample.std(), 1)}"
    cells = name, printed.replace("-", "−"), like(printed, default), spread, distance
    return f"| {' | '.join(cells)} |"


def page(draws: pd.DataFrame) -> str:
    """`draws` has a row for each seed and a column for each figure."""

    def count(holds: "pd.Series[bool]") -> str:
        return f"{holds.sum()} of {len(holds)} seeds"

    def trees_lead(setting: str) -> str:
        return count(draws[f"{setting}, trees"] > draws[f"{setting}, ridge"])

    share = draws["Share of the ceiling, trees"]
    months = draws["Months to tell the trees from ridge"]
    lines = [
        f"""# The chapter's figures beside ours

`python -m benchmarks.chapter_figures` writes this page and its images. The chapter gives no code,
so `mlsynth` is a reconstruction. **Default** is the draw that students get: seed \
{mlsynth.DEFAULT_SEED} for the
panel and {ml_why.FRIEDMAN_SEED} for Friedman's task. We chose both because they lie near the \
chapter's draw. **Mean ± sd**
is over seeds {SEEDS[0]} to {SEEDS[-1]}, which were not chosen. **Gap** is the chapter's figure \
less that mean, in
standard deviations; it is bold beyond two. This page holds answers to the weekend problem.

## Which figures are lucky draws

- **The trees' 95% of the ceiling is lucky.** They average {share.mean():.0%}, and reach 95% in \
{count(share >= 0.95)}.
  The chapter's own correlation with the truth, 0.92, implies about 85%.
- **The test ceiling of 0.60% is a low draw.** It is that low in \
{count(draws["Ceiling, test years"] <= 0.006)}.
- **The negative scores on raw returns need an unlucky market.** With the market left to chance,
  ridge is negative in {count(draws["Market left to chance, ridge"] < 0)}. The experiments \
therefore set the two windows' means to the
  chapter's −0.56% and +0.29%.
- **The network's last place is a draw.** Ridge beats it in \
{count(draws["Out of sample, ridge"] > draws["Out of sample, network"])}, so nothing grades that.
- **The 21 months to tell trees from ridge is loosely known.** It runs from {months.min():.0f} to \
{months.max():.0f}.

The main story is no luck. The trees beat ridge in {trees_lead("Out of sample")} with twenty \
years of training, in
{trees_lead("96 months")} with eight and in {trees_lead("24 months")} with two.

Other gaps may come from the reconstruction. Our trees do clearly worse than the chapter's on two
years of data. The ceiling after the flip holds because `ml_why.ageing` scales the truth up as x0
decays; the chapter does not say that it does so, but its 0.83% is out of reach otherwise."""
    ]
    for title, section in SECTIONS.items():
        seed = ml_why.FRIEDMAN_SEED if section is friedman else mlsynth.DEFAULT_SEED
        lines += [f"\n## {title}\n", "| Figure | Chapter | Default | Mean ± sd | Gap |"]
        lines.append("|---|--:|--:|--:|--:|")
        lines += [table_row(*row, draws[row[0]]) for row in section(seed)]
    lines.append("\n## Figures 1.1 to 1.4")
    lines += [f"\n![{draw.__doc__}](images/{name}.png)" for name, draw in IMAGES.items()]
    return "\n".join(lines) + "\n"


def main() -> None:
    """Measure every seed, then write the page and the images."""
    draws = pd.DataFrame(
        {name: ours for section in SECTIONS.values() for name, _, ours in section(seed)}
        for seed in tqdm(SEEDS, unit="seed")
    )
    (DOCS / "chapter-figures.md").write_text(page(draws), encoding="utf-8")
    (DOCS / "images").mkdir(exist_ok=True)
    for name, draw in IMAGES.items():
        draw()
        plt.savefig(DOCS / "images" / f"{name}.png", dpi=130, bbox_inches="tight")
        plt.close()


if __name__ == "__main__":
    main()
