# cloudpickle copies a class whole, and so gives workers another one, unless its module has been imported.
from .. import stored  # noqa: F401

__all__: list[str] = []
