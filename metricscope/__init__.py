"""Pick a model's thresholds by what its mistakes cost, and show why.

>>> import metricscope as ms
>>> ms.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], threshold=0.3).to_frame()["recall"].item()
1.0

The names in `__all__` are public, and each is imported when it is first used.
"""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metricscope.api.checking import check
    from metricscope.api.decision import Decision
    from metricscope.api.functions import audit, evaluate, load, perturb, recommend, report
    from metricscope.api.wording import InputError, InputWarning
    from metricscope.notebook.serving import dashboard
    from metricscope.notebook.showing import show

__all__ = [
    "Decision",
    "InputError",
    "InputWarning",
    "audit",
    "check",
    "dashboard",
    "evaluate",
    "load",
    "perturb",
    "recommend",
    "report",
    "show",
]
_HOMES = {
    **dict.fromkeys(__all__, "api.functions"),
    "Decision": "api.decision",
    "InputError": "api.wording",
    "InputWarning": "api.wording",
    "check": "api.checking",
    "dashboard": "notebook.serving",
    "show": "notebook.showing",
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "sklearn":
            return importlib.import_module(f"{__name__}.sklearn")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        """Importing a subpackage such as `audit` would put it in the place of the function."""
        if name not in _HOMES or not isinstance(value, ModuleType):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
