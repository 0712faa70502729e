"""Draw the rules that a study ran through, and which feeds which."""

from matplotlib.figure import Figure

ORDER = (
    *("download", "read", "split", "user_groups", "item_groups", "prepare_strategy", "intervene", "attack_rows"),
    *("train", "agree", "match_training", "lists", "validate", "match_reranking", "rerank"),
    *("evaluate", "aggregate", "report"),
)


def rule_graph(edges: list[tuple[str, str]]) -> Figure:
    """Draw the rules in a row, with an arrow for each edge."""
    # A rule can feed itself or an earlier one, as under `tune: once`. Only the arrows that lead on are drawn.
    edges = [edge for edge in edges if ORDER.index(edge[0]) < ORDER.index(edge[1])]
    order = [stage for stage in ORDER if any(stage in edge for edge in edges)]
    figure = Figure((1.05 * len(order), 3.2), layout="constrained")
    ax = figure.subplots()
    ax.set(xlim=(-0.6, len(order) - 0.4), ylim=(-1, 1))
    ax.set_axis_off()
    box = {"boxstyle": "round,pad=0.3", "facecolor": "#DCEBF5", "edgecolor": "#0072B2"}
    nodes = {
        stage: ax.text(x, 0, stage.replace("_", "\n"), ha="center", va="center", bbox=box)
        for x, stage in enumerate(order)
    }
    for first, second in edges:
        start, end = order.index(first), order.index(second)
        # Arrows that skip rules arc above or below them.
        bend = (
            0 if end - start == 1 else (0.75 if end - start == 2 else 0.45 if end - start < 5 else 0.26) * (-1) ** start
        )
        arrow = {"arrowstyle": "-|>", "color": "#444" if not bend else "#999", "connectionstyle": f"arc3,rad={bend}"}
        patches = {"patchA": nodes[first].get_bbox_patch(), "patchB": nodes[second].get_bbox_patch()}
        ax.annotate("", (end, 0), (start, 0), arrowprops=arrow | patches)
    return figure
