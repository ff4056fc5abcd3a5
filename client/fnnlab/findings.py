"""What a study, projection, autoencoder or kernel check has shown."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from fnnlab.errors import Invalid
from fnnlab_shared.specs import explanations, findings, kernels

if TYPE_CHECKING:
    from fnnlab_shared.plots.canvas import Sheet

FORMATS = (".png", ".svg", ".pdf", ".html")


class Findings(findings.Findings):
    def __str__(self) -> str:
        return "\n".join([self.headline, *self.notes])

    def plot(self) -> "Sheet":
        from fnnlab.finding_figures import findings_figure

        return findings_figure(self)

    def save(self, path: str | PathLike[str]) -> Path:
        """The figure as .png, .svg or .pdf, or with the table as .html."""
        from fnnlab.finding_figures import findings_page

        path = Path(path)
        if (ending := path.suffix.lower()) not in FORMATS:
            raise Invalid(f"These results cannot be saved as {path.name!r}.", choices=FORMATS)
        is_page = ending == ".html"
        path.write_bytes(
            findings_page(self).encode() if is_page else self.plot().to_bytes(ending[1:])
        )
        return path

    def _repr_png_(self) -> bytes:
        return self.plot().to_bytes("png")


class Explanation(Findings, explanations.Explanation):
    def __str__(self) -> str:
        return "\n".join([*self.tree_lines(), super().__str__()])

    def tree_lines(self) -> list[str]:
        """A line for each node, with its number and its rows of each class."""
        return [
            "│  " * node.depth
            + f"{node.answer}: " * bool(node.depth)
            + (f"{node.question}?" if node.question else f"→ {self.classes[node.predicted]}")
            + f" ({' : '.join(map(str, node.counts))}) #{node.node}"
            + " …" * node.has_more
            for node in self.tree
        ]


class KernelCheck(kernels.KernelCheck):
    findings: Findings


class Trial(Findings, findings.Trial):
    pass
