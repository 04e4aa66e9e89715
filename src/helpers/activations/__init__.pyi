from .api import evolve as evolve
from .api import score as score
from .expression import Activation as Activation
