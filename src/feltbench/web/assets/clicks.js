// One action for each press. An action redraws the buttons, so the rest of a double click would land on another.
"use strict";
{
  const SETTLE_MS = 450;
  const main = document.querySelector("main");
  let timer = null;
  let hasActed = false;

  /** Call it with each action. The page then takes no click for a moment, nor any more of the same series. */
  Felt.settle = () => {
    hasActed = true;
    main.classList.add("settling");
    clearTimeout(timer);
    timer = setTimeout(() => main.classList.remove("settling"), SETTLE_MS);
  };

  addEventListener("click", (event) => {
    const isEcho = main.classList.contains("settling") || (hasActed && event.detail > 1);
    hasActed &&= isEcho;
    if (!isEcho || !main.contains(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}
