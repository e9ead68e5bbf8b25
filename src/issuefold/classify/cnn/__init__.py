"""The classification paper's convolutional models. PyTorch is loaded only when one is trained or read."""

from issuefold.classify.cnn.inputs import METHODS
from issuefold.classify.cnn.model import Cnn
from issuefold.classify.cnn.selection import paper_selection
from issuefold.classify.cnn.training import fit

__all__ = ["METHODS", "Cnn", "fit", "paper_selection"]
