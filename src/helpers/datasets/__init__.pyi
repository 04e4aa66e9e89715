from .dataset import Dataset as Dataset
from .downloads import data_folder as data_folder
from .loading import NAMED_SETS as NAMED_SETS
from .loading import load_dataset as load_dataset
from .scaling import Scaler as Scaler
from .scaling import fit_scaler as fit_scaler
from .splits import split_rows as split_rows
from .splits import subsample_rows as subsample_rows
