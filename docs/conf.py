project = "octstats"
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
exclude_patterns = ["_build"]
default_role = "py:obj"
myst_heading_anchors = 3
numpydoc_show_class_members = False
autodoc_typehints = "none"
