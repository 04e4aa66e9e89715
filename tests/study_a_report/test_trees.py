import matplotlib.pyplot as plt

from helpers.activations import Activation
from helpers.report.study_a.trees import tree


def test_a_product_differs_from_the_leaf_x_in_sign_and_in_fill():
    axes = tree(Activation.parse("x*x"), "Square")
    fills = {text.get_text(): text.get_bbox_patch().get_facecolor() for text in axes.texts}
    plt.close(axes.figure)
    assert fills.keys() == {"x", "\N{ASTERISK OPERATOR}"}
    assert len({*fills.values()}) == 2
