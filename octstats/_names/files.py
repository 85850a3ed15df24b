from ..octave.data.dlmread import csvread, dlmread
from ..octave.data.readers import readmatrix, readtable

__all__ = ["csvread", "dlmread", "readmatrix", "readtable"]
