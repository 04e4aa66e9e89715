from .marks import heat_map as heat_map
from .marks import lines as lines
from .marks import strips as strips
from .theme import panels as panels
