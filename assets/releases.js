// Carries released sliders to Python. It is on every page and resends the latest few with each
// request, so that a release just before a change of page is not lost with its view.

const MOST_KEPT = 8;

export default function ({ setStateValue }) {
  window.metricscopeRelease = (release) => {
    window.metricscopeReleases = [...(window.metricscopeReleases ?? []), release].slice(-MOST_KEPT);
    setStateValue("releases", window.metricscopeReleases);
  };
}
