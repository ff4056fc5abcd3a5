"""What a study, projection, autoencoder or kernel check has shown."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PrivateAttr

from fnnlab.errors import Invalid
from fnnlab_shared.i18n import _, language, speaking
from fnnlab_shared.specs import explanations, findings, kernels
from fnnlab_shared.tabular import html_image, html_table, html_text

if TYPE_CHECKING:
    from fnnlab_shared.plots.canvas import Sheet

FORMATS = (".png", ".svg", ".pdf", ".html")


class Findings(findings.Findings):
    _language: str = PrivateAttr(default_factory=lambda: language.get())

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.notes])

    def plot(self) -> "Sheet":
        from fnnlab.finding_figures import findings_figure

        with speaking(self._language):
            return findings_figure(self)

    def save(self, path: str | PathLike[str]) -> Path:
        """The figure as .png, .svg or .pdf, or with the table as .html."""
        from fnnlab.finding_figures import findings_page

        path = Path(path)
        if (ending := path.suffix.lower()) not in FORMATS:
            raise Invalid(
                _("These results cannot be saved as {name!r}.", name=path.name), choices=FORMATS
            )
        with speaking(self._language):
            page = findings_page(self).encode() if ending == ".html" else None
        path.write_bytes(page or self.plot().to_bytes(ending[1:]))
        return path

    def _rows(self) -> Any:
        """The table as it is shown, in text."""
        return [dict(zip(self.table[0], row, strict=False)) for row in self.table[1:]]

    def _repr_html_(self) -> str:
        bare = self.model_copy(update={"headline": "", "notes": []})
        is_drawn = self.panels or self.strips or getattr(self, "tree", None)
        picture = html_image(bare.plot().to_bytes("png"), self.headline) if is_drawn else ""
        texts = html_text(self.headline, bold=True) + html_text(*self.notes)
        return texts + picture + html_table(self.table)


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

    def _repr_html_(self) -> str:
        return self.findings._repr_html_()


class Trial(Findings, findings.Trial):
    pass
