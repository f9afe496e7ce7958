// A question's choices as things to click. Each control is a button, with anything that it needs above it.
"use strict";
{
  const { el, capital } = Felt;
  const MOST_MOVES_OPEN = 5;

  function plainControl({ label, brief, move }, play) {
    return { button: el("button", { type: "button", ariaLabel: capital(label), onclick: () => play(move) }, capital(brief || label)) };
  }

  /** The amount last played for each action, since people often repeat a bet. */
  const lastAmounts = new Map();

  function numberControl({ label, move, ask: { field, low, high } }, play, isOnly) {
    const last = lastAmounts.get(move.action);
    const limits = { min: low, max: high, value: isOnly && last >= low && last <= high ? last : low };
    const number = el("input", { type: "number", ariaLabel: "Amount", required: true, ...limits });
    const slider = el("input", { type: "range", ariaLabel: "Amount", ...limits });
    const button = el("button.primary", { type: "button" });
    const set = (value, other) => {
      other.value = value;
      button.textContent = `${capital(label)} ${Number(value).toLocaleString("en-US")}`;
    };
    number.oninput = () => set(number.value, slider);
    slider.oninput = () => set(slider.value, number);
    number.addEventListener("keydown", ({ key }) => key === "Enter" && button.click());
    button.onclick = () => {
      if (!number.reportValidity()) return;
      lastAmounts.set(move.action, number.valueAsNumber);
      play({ ...move, [field]: number.valueAsNumber });
    };
    number.oninput();
    return { above: el(".amount", slider, number), button };
  }

  function itemsControl({ label, move, ask: { field, items, suggested, amounts, unit, needed, exact } }, play) {
    const boxes = items.map((_, at) => el("input", { type: "checkbox", checked: suggested.includes(at), onchange: count }));
    const picked = (values) => values.filter((_, at) => boxes[at].checked);
    const tally = el("p.tally", { role: "status" });
    const onclick = () => play({ ...move, [field]: picked(items).map(([value]) => value) });
    const button = el("button.primary", { type: "button", onclick }, capital(label));

    function count() {
      if (!amounts.length) return;
      const total = picked(amounts).reduce((sum, amount) => sum + amount, 0);
      const gap = total !== needed && `: ${Math.abs(total - needed)}${unit} ${total < needed ? "short" : "over"}`;
      Felt.fill(tally, "Chosen ", el("b", `${total}${unit}`), ` of ${needed}${unit}`, gap);
      button.disabled = total < needed || (exact && total > needed);
    }

    count();
    return { above: el(".options", items.map(([, name], at) => el("label.item", boxes[at], capital(name)))), button: [tally, button] };
  }

  const CONTROLS = { AskNumber: numberControl, AskItems: itemsControl, AskStakes: Felt.stakesControl };

  Felt.drawChoices = (choices, play) => [...Map.groupBy(choices, (choice) => choice.group)].map(([title, members]) => {
    const controls = members.map((choice) => (CONTROLS[choice.ask?.kind] ?? plainControl)(choice, play, choices.length === 1));
    const { card } = members[0];
    const buttons = controls.map(({ button }) => button);
    // One card can have dozens of targets, which must not push the other cards out of reach.
    const alike = title ? members.filter(({ move }) => move.action === members[0].move.action).length : 0;
    const folded = alike > MOST_MOVES_OPEN && el("details", el("summary", `Choose from ${alike} moves`), el(".options.moves", buttons.splice(0, alike)));
    const parts = [
      title && el("h3", title, card?.hint && el("small", ` ${card.hint}`)),
      controls.map(({ above }) => above),
      folded,
      el(title ? ".options.moves" : ".options.moves.main", buttons),
    ];
    return card ? el(".in-hand", Felt.drawFace({ ...card, down: card.face_down }), el(".group", parts)) : parts;
  });
}
