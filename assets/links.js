// Hands a click on a button with `data-items`, anywhere in the page's own HTML, to Python.

export default function (component) {
  const clicked = ({ target }) => {
    const link = target.closest?.("[data-items]")?.dataset.items;
    if (link) component.setTriggerValue("link", link);
  };
  document.addEventListener("click", clicked);
  return () => document.removeEventListener("click", clicked);
}
