// The theme. It applies on import, since the rest of the page waits for the stored drafts.

import { byId } from "./dom.mjs";

const theme = byId("theme", HTMLSelectElement);
theme.value = localStorage.getItem("theme") ?? "system";
document.documentElement.dataset.theme = theme.value;
theme.onchange = () => {
  document.documentElement.dataset.theme = theme.value;
  localStorage.setItem("theme", theme.value);
};
