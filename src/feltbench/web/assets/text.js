// Text that the lobby and the table both show.
"use strict";

/** Shows an error in an element, or hides the element when there is none. */
Felt.complain = (element, error) => {
  element.hidden = !error;
  element.textContent = error?.message ?? "";
};

/** Shows rules, in which a line that starts with "# " is a heading. */
Felt.drawRules = (element, rules) => Felt.fill(element, rules.split("\n").filter(Boolean).map((line) => (
  line.startsWith("# ") ? Felt.el("h3", line.slice(2)) : Felt.el("p", line)
)));

Felt.plural = (count, thing) => `${count.toLocaleString("en-US")} ${thing}${count === 1 ? "" : "s"}`;
