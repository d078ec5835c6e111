"""Figures, drawn at their printed size in one style."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from helpers.project import fonts, settings
from helpers.project.errors import InputError
from helpers.project.files import write_atomically
from helpers.project.folder import building, figure_path, root
from helpers.project.memory import keep_freed_memory
from helpers.show.text import emit
from helpers.tracking import journal, watch

COLUMN, WIDE = 3.4, 7.0  # inches: one column of the paper, and both
PIXELS_PER_INCH = 140  # on screen


def start(name: str) -> settings.Settings:
    """Begin the notebook of this name: set the style, and return the user's settings."""
    keep_freed_memory()
    np.set_printoptions(legacy="1.25")  # 0.5, not np.float64(0.5)
    plt.style.use(Path(__file__).with_name("paper.mplstyle"))
    watch.note("file:fonts")
    with watch.unwatched():
        own_fonts = fonts.own(root())
    for path in own_fonts:
        font_manager.fontManager.addfont(path)
        plt.rcParams["font.family"].append(font_manager.get_font(path).family_name)
    return journal.begin(name)


def figure(fig: Any, label: str, caption: str) -> None:
    """Show a figure as pixels, and keep it as vectors for the paper and under `figures/`.

    It may be given by anything that is part of it, such as the axes that seaborn returns.
    """
    fig, label = fig.figure, label.removeprefix("fig-")
    png, pdf = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        try:
            fig.savefig(png, format="png", dpi=200, metadata={"Software": None})
        except UserWarning as missing:
            raise InputError(f"Figure '{label}': {missing} {fonts.ADVICE}") from None
    fig.set_layout_engine("none")  # it is laid out now
    fig.savefig(pdf, format="pdf", dpi=300, metadata={"CreationDate": None})
    plt.close(fig)
    if not building():  # a build writes the figures of a whole run
        write_atomically(figure_path(journal.notebook, label), pdf.getvalue())

    width, height = map(float, fig.get_size_inches())
    size = {"width": round(width * PIXELS_PER_INCH), "height": round(height * PIXELS_PER_INCH)}
    emit(
        {"image/png": b64encode(png.getvalue()).decode(), "text/plain": f"<Figure: {label}>"},
        {"image/png": size},
        kind="figure",
        label=f"fig-{label}",
        text=caption,
        width=width,
        pdf=b64encode(pdf.getvalue()).decode(),
    )
    emit(kind="caption", of=f"fig-{label}", text=caption)


def digits(
    images: Any,
    columns: int = 10,
    titles: Iterable[object] | None = None,
    rows: Iterable[object] | None = None,
    width: float = COLUMN,
    cmap: str = "gray_r",
    **imshow: Any,
) -> Figure:
    """A sheet of small images, with a title above each and a name before each row.

    None leaves a gap.
    """
    n_rows = max(1, -(-len(images) // columns))
    titles = [] if titles is None else list(titles)
    names = [] if rows is None else [str(row) for row in rows]
    longest = max((len(line) for name in names for line in name.splitlines()), default=0)
    left = 0.052 * longest + 0.08 if names else 0  # all in inches
    pitch = (width - left - 0.02) / columns
    side = 0.93 * pitch
    lines = max((str(title).count("\n") + 1 for title in titles), default=0)
    # Each row's top edge; only a row that has titles gets room for them.
    room = [(0.12 * lines + 0.025) * (row * columns < len(titles)) for row in range(n_rows)]
    tops = 0.01 + np.cumsum(room) + pitch * np.arange(n_rows)
    height = tops[-1] + side + 0.01

    fig = plt.figure(figsize=(width, height), layout="none")
    ax = fig.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    imshow.setdefault("interpolation", "none")
    text: dict[str, Any] = {"size": 7, "linespacing": 1.0, "parse_math": False}
    for i, image in enumerate(images):
        if image is None:
            continue
        x, y = left + 0.01 + (i % columns + 0.035) * pitch, tops[i // columns]
        w, h = side * np.array(np.shape(image)[1::-1]) / max(np.shape(image)[:2])
        middle = x + side / 2, y + side / 2
        extent = (middle[0] - w / 2, middle[0] + w / 2, middle[1] + h / 2, middle[1] - h / 2)
        ax.imshow(image, cmap=cmap, extent=extent, **imshow)
        ax.add_patch(plt.Rectangle((x, y), side, side, fill=False, lw=0.3, ec="0.75"))
        if i < len(titles):
            ax.text(middle[0], y - 0.01, str(titles[i]), ha="center", va="bottom", **text)
    for name, top in zip(names, tops, strict=False):
        ax.text(left - 0.04, top + side / 2, name, ha="right", va="center", **text)
    ax.set(xlim=(0, width), ylim=(height, 0))
    return fig
