// Hands a view's current thresholds from Python to component.js.

export default function ({ data }) {
  (window.metricscopeThresholds ??= {})[data.key] = data;
  window.dispatchEvent(new Event("metricscope-thresholds"));
}
