"""Draw the first page's figure from the published runs, for the README."""

import os

from helpers.plots.theme import as_svg
from helpers.report import overview, scoreboard
from helpers.report.shown import PROFILE_VARIABLE
from helpers.runs import Project

if __name__ == "__main__":
    os.environ.pop(PROFILE_VARIABLE, None)
    folder = Project.find().source / "docs" / "figures"
    folder.mkdir(exist_ok=True)
    panels = scoreboard.gains_claimed_and_found(scoreboard.claims()) + overview.headline()
    for name, panel in zip(("activations", "optimizers"), panels, strict=True):
        (folder / f"{name}.svg").write_bytes(as_svg(panel))
