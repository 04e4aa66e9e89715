from .api import evolve as evolve
from .api import score as score
from .expressions.activation import Activation as Activation
