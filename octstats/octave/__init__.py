"""Octave's surface: option tables, nargout, counting from 1, printed text."""
