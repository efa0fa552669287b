// Runs before Streamlit does, on every page.
import { loadPlotly } from "./plotly.js";

// Early, so that it is ready when the first chart arrives.
loadPlotly();

// Streamlit would otherwise probe for its server under the page's path, and log two errors.
window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href };

// Each release of a slider changes the URL, and Back should leave the page, not undo them all.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, url) => {
  const staying = [url, "."].map((each) => new URL(each, location).pathname).includes(location.pathname);
  return staying ? history.replaceState(state, title, url) : pushState(state, title, url);
};

// A reloaded tab's URL may be older than the work; a link that is opened is a request.
if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") {
  const url = new URL(location);
  url.searchParams.set("reloaded", "1");
  history.replaceState(null, "", url);
}
