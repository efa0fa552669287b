"""The scripts in assets/ as Streamlit components."""

from functools import cache
from typing import Any

import streamlit as st

from metricscope.assets import script


@cache
def component(entry: str) -> Any:
    name = f"metricscope_{entry.removesuffix('.js')}"
    return st.components.v2.component(name, js=script(entry), isolate_styles=False)
