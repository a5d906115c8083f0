"""WMMSSL guided by the labels: the default method.

1. `embedding` turns each view into rows whose leading components count most.
2. `relevance` weighs the views by how well they explain the votes.
3. `head` predicts a distribution with a kernel softmax model, which `tuning` regularises.
4. `examples` has WMMSSL find a sparse mix of training images that look like the image and whose
   votes agree with the head. That mix is most of the prediction, and the head the rest.
"""

from jaxemo.predictors.guided.method import Settings, fit, predict

__all__ = ["Settings", "fit", "predict"]
