// Fetches Plotly from our own server, once.

export function loadPlotly() {
  window.metricscopePlotly ??= new Promise((resolve, reject) => {
    const script = { src: "metricscope/plotly.min.js", onload: () => resolve(window.Plotly), onerror: reject };
    document.head.append(Object.assign(document.createElement("script"), script));
  });
  return window.metricscopePlotly;
}
