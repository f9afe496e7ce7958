// Placing stakes: pick a chip, click places to add it, and click a placed stake to take it back.
"use strict";
{
  const { el, fill } = Felt;
  const CHIP_MULTIPLES = [1, 2, 5, 20, 100];
  const MOST_SPOTS_OPEN = 8;
  const sum = (amounts) => amounts.reduce((all, amount) => all + amount, 0);
  const shown = (amount) => amount.toLocaleString("en-US");

  /** The chip and the stakes of the last move, by each place's label, since people often repeat a bet. */
  let last = { chip: 0, stakes: new Map() };

  Felt.stakesControl = ({ label, move, ask: { field, spots, low, high, most_spots: mostSpots } }, play) => {
    const stakes = new Map();
    const changing = (change) => () => {
      change();
      redraw();
    };
    const total = () => sum([...stakes.values()]);
    /** Where there may be only one stake, another place takes it over. */
    const moves = (spot) => mostSpots === 1 && !stakes.has(spot);
    const chip = el("input", { type: "number", min: low, max: high, value: last.chip >= low && last.chip <= high ? last.chip : low, ariaLabel: "Chip" });
    const chipAmount = () => Math.trunc(chip.valueAsNumber) || low;
    const chips = CHIP_MULTIPLES.map((times) => low * times).filter((amount) => amount <= high).map((amount) => {
      const onclick = changing(() => (chip.value = amount));
      return el("button.chip", { type: "button", value: amount, onclick }, shown(amount));
    });
    const placed = el(".options.placed");
    const confirm = el("button.primary", {
      type: "button",
      onclick: () => {
        last = { chip: chipAmount(), stakes: new Map([...stakes].map(([spot, amount]) => [spot.label, amount])) };
        play({ ...move, [field]: [...stakes].map(([spot, amount]) => ({ ...spot.entry, amount })) });
      },
    });
    const repeated = spots.filter((spot) => last.stakes.has(spot.label));
    const repeat = changing(() => repeated.forEach((spot) => stakes.set(spot, last.stakes.get(spot.label))));
    const amounts = [...last.stakes.values()];
    const fits = amounts.length <= (mostSpots ?? Infinity) && Math.min(...amounts) >= low && sum(amounts) <= high;
    const again = repeated.length > 0 && fits && el("button", { type: "button", onclick: repeat }, "Same as last time");
    const buttons = new Map(spots.map((spot) => {
      const onclick = changing(() => {
        if (moves(spot)) stakes.clear();
        stakes.set(spot, (stakes.get(spot) ?? 0) + chipAmount());
      });
      return [spot, Felt.paint(el("button.spot", { type: "button", onclick }), spot.colour)];
    }));

    function redraw() {
      for (const each of chips) each.ariaPressed = String(Number(each.value) === chipAmount());
      for (const [spot, button] of buttons) {
        fill(button, spot.label, stakes.has(spot) && el("b", shown(stakes.get(spot))));
        const room = moves(spot) ? high : stakes.size === mostSpots && !stakes.has(spot) ? 0 : high - total();
        button.disabled = chipAmount() > room || chipAmount() < low;
      }
      fill(placed, !stakes.size && again, [...stakes].map(([spot, amount]) => (
        el("button", { type: "button", title: "Take it back", onclick: changing(() => stakes.delete(spot)) }, `${spot.label}: ${shown(amount)} ✕`)
      )));
      fill(confirm, Felt.capital(label), stakes.size > 0 && ` ${shown(total())}`).disabled = !stakes.size;
    }

    const groups = [...Map.groupBy(spots, (spot) => spot.group)].map(([title, members]) => {
      const brief = members.every((spot) => spot.label.length < 3);
      const grid = el(brief ? ".spots.brief" : ".spots", members.map((spot) => buttons.get(spot)));
      return el("details", { open: brief || members.length <= MOST_SPOTS_OPEN }, el("summary", title || "Places"), grid);
    });
    chip.oninput = redraw;
    redraw();
    return { above: el(".stakes", el(".options", chips, chip), groups, placed), button: confirm };
  };
}
