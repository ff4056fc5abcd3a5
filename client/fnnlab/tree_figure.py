"""A decision tree as boxes and lines."""

from matplotlib.axes import Axes

from fnnlab_shared.i18n import _
from fnnlab_shared.plots import palette
from fnnlab_shared.plots.canvas import FAINT, INK, literal
from fnnlab_shared.specs.explanations import Explanation

LEVEL = 0.85  # inches
MOST_COUNTS = 4


def tree_height(found: Explanation) -> float:
    return LEVEL * max((node.depth + 1 for node in found.tree), default=0)


def draw_tree(axes: Axes, found: Explanation) -> None:
    nodes, leaves = {node.node: node for node in found.tree}, found.tree[-1].place + 1
    room, size = max(6, int(130 / leaves)), 8 if leaves <= 8 else 6.5
    axes.set(xlim=(-0.5, leaves - 0.5), ylim=(tree_height(found) / LEVEL - 0.5, -0.5))
    axes.set_axis_off()
    middle = {"ha": "center", "va": "center", "fontsize": size}
    for node in found.tree:
        ink, width = (INK, 1.8) if node.on_path else (FAINT, 0.7)
        if node.parent is not None:
            above = nodes[node.parent].place
            axes.plot([above, node.place], [node.depth - 1, node.depth], color=ink, lw=width)
            label = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
            across = 0.4 * above + 0.6 * node.place
            axes.text(across, node.depth - 0.42, literal(node.answer, room), middle, bbox=label)
        counts = " : ".join(map(str, node.counts))
        name = f"{literal(node.question, room)}?" if node.question else ""
        lines = [
            name or literal(found.classes[node.predicted], room),
            (
                counts
                if len(node.counts) <= MOST_COUNTS
                else _("{count} rows", count=sum(node.counts))
            )
            + " …" * node.has_more,
        ]
        edge = ink if node.question else palette.colour(node.predicted)
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": edge, "linewidth": 1.5}
        axes.text(node.place, node.depth, "\n".join(lines), middle, bbox=box)
