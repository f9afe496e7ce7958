// Draws a MixGrid, such as a poker range, from the compact form that exhibits.py gives it.
"use strict";
{
  const TINTS = 6;

  customElements.define("felt-mix", class extends HTMLElement {
    connectedCallback() {
      const { el, fill } = Felt;
      const [moves, joined, rows] = JSON.parse(this.dataset.grid);
      const names = joined.split("\n");
      // A move's place sets its tint, so that a call looks the same whether or not a raise is open.
      const tint = (move) => (moves.length ? `tint${move % TINTS}` : "untinted");

      function drawCell([marked, weight, ...shares], place) {
        const name = names[place];
        const mix = shares.flatMap((share, move) => (share ? [`${moves[move]} ${share}%`] : []));
        const title = weight ? [`${name}: ${weight}% in play`, ...mix].join(" · ") : `${name}: not in play`;
        const parts = (shares.length ? shares : [100]).map((share, move) => el(`i.${tint(move)}`, { style: `flex: ${share}` }));
        const filled = weight > 0 && el(".fill", { style: `height: ${Math.max(8, weight)}%` }, parts);
        return el(`${weight ? ".held" : ""}${marked ? ".marked" : ""}`, { title }, filled, el("b", name));
      }

      const cells = rows.flat();
      const key = [
        moves.map((name, move) => el("span", el(`i.${tint(move)}`), name)),
        cells.some(([marked]) => marked) && el("span", el("i.marked"), "the player's own"),
        el("span", "Height: how much is in play"),
      ];
      const style = `grid-template-columns: repeat(${rows[0]?.length ?? 1}, minmax(0, 1fr))`;
      fill(this, el(".mix", { style }, cells.map(drawCell)), el("p.key", key));
    }
  });
}
