"""`evobook verify` on the published German Credit run."""

import shutil
from pathlib import Path

from helpers.activations.verify import verify
from helpers.runs import RunFolder

PUBLISHED = Path(__file__).parents[2] / "data/published/activation_german_credit"


def test_a_stored_score_is_confirmed_and_an_altered_one_is_not(tmp_path):
    copy = shutil.copytree(PUBLISHED, tmp_path / "run")
    finals = RunFolder(copy).table("finals")
    finals.loc[finals.method == "ReLU (tuned)", "f1"] += 0.15
    finals.to_parquet(copy / "finals.parquet")
    agrees = verify(RunFolder(copy)).set_index("check").agrees
    assert agrees["ReLU (tuned): fitness"]
    assert not agrees["ReLU (tuned): test f1, run 1"]
