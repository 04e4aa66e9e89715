"""What the publishers of the four data sets state about them."""

import pandas as pd


def overview() -> pd.DataFrame:
    return pd.DataFrame(
        [
            ("German Credit", 1_000, None, 61, 2, "good risk, 700 rows"),
            ("Spambase", 4_601, None, 57, 2, "spam, 1,813 rows"),
            ("NSL-KDD", 148_517, 22_544, 122, 2, "normal, 77,054 rows"),
            ("CIFAR-10", 60_000, 10_000, 3_072, 10, None),
        ],
        columns=["Data set", "Rows", "Official test rows", "Inputs", "Classes", "Positive class"],
        dtype=object,
    )
