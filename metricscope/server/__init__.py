"""The web server around the pages: launching, access, and telling visitors apart.

app.py must spell out `app = st.App(main, **app_options())`. `streamlit run` looks for that call in
the script's text, and would serve a blank page if a function of ours made the app instead.
"""

from metricscope.server.application import app_options

__all__ = ["app_options"]
