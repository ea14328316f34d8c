// Not a module: it must run before the first paint, or the page would flash in the other theme.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("parcor-theme") ?? "";
  document.addEventListener("click", (event) => {
    if (!event.target.closest?.("[data-switch-theme]")) return;
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || systemTheme) === "dark" ? "light" : "dark";
    localStorage.setItem("parcor-theme", root.dataset.theme);
  });
}
