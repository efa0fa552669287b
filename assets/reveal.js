// Scrolls the element with Streamlit's `key` into view, once for each ticket.

export default function ({ data: { key, ticket } }) {
  if (!ticket || ticket === window.metricscopeRevealed) return;
  window.metricscopeRevealed = ticket;
  document.querySelector(`.st-key-${key}`)?.scrollIntoView({ block: "start" });
}
