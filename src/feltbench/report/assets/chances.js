// The graph of each seat's chance to win, move by move, with the blunders marked and listed.
"use strict";
{
  const { el } = Felt;
  const [WIDTH, HEIGHT, LEFT, PAD] = [360, 110, 34, 6];
  const SEAT_STYLES = 5;

  function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return Felt.fill(element, ...children);
  }

  const styleOf = (seat) => `seat${seat % SEAT_STYLES}`;
  const percent = (chance) => `${Math.round(100 * chance)}%`;
  const y = (chance) => PAD + (1 - chance) * (HEIGHT - 2 * PAD);

  /** Null for a match whose view has no chances. `goTo` is given the decision that the reader picks. */
  Felt.chancesGraph = ({ match, stops }, goTo) => {
    const graded = stops.filter((stop) => stop.decision?.chances);
    if (!graded.length) return null;
    const { players, lexicon: { texts } } = match;
    const decisions = graded.map((stop) => stop.decision);
    const x = (place) => LEFT + ((WIDTH - LEFT - PAD) * place) / Math.max(1, decisions.length - 1);
    const blunders = decisions.flatMap((decision, place) => (decision.grade?.lost ? [{ decision, place }] : []));
    const told = ({ decision: { seat, move, grade, fallback }, place }) => {
      const deed = fallback ? "gave no usable answer, and is charged" : `played “${texts[move]}” and gave up`;
      return `${Felt.chapterOf(graded[place].frame)}: ${players[seat].name} ${deed} ${grade.lost}. Better: ${texts[grade.best]}.`;
    };

    const cursor = svg("line", { class: "cursor", y1: 0, y2: HEIGHT });
    const plot = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Each seat's chance to win, move by move" },
      [0, 0.5, 1].map((chance) => [
        svg("line", { class: "rule", x1: LEFT, x2: WIDTH - PAD, y1: y(chance), y2: y(chance) }),
        svg("text", { x: LEFT - 5, y: y(chance) + 4 }, percent(chance)),
      ]),
      cursor,
      players.map((_, seat) => (
        svg("polyline", { class: styleOf(seat), points: decisions.map(({ chances }, place) => [x(place), y(chances[seat])]).join(" ") })
      )),
      blunders.map((blunder) => {
        const { decision: { seat, chances, grade }, place } = blunder;
        const spot = { cx: x(place), cy: y(chances[seat]), r: Math.min(8, 3 + 20 * grade.regret) };
        return svg("circle", { class: styleOf(seat), ...spot }, svg("title", {}, told(blunder)));
      }),
    );
    plot.onclick = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      const distances = decisions.map((_, place) => Math.abs(x(place) - ((clientX - left) * WIDTH) / width));
      goTo(decisions[distances.indexOf(Math.min(...distances))]);
    };

    const readings = players.map(() => el("b"));
    const legend = players.map(({ name }, seat) => el(
      "span",
      svg("svg", { viewBox: "0 0 22 8" }, svg("polyline", { class: styleOf(seat), points: "0,4 22,4" })),
      `${name} `,
      readings[seat],
    ));
    const worstFirst = blunders.toSorted((a, b) => b.decision.grade.regret - a.decision.grade.regret);
    const buttons = worstFirst.map((blunder) => el("button", { type: "button", onclick: () => goTo(blunder.decision) }, told(blunder)));
    const summary = `${blunders.length} ${blunders.length > 1 ? "blunders" : "blunder"}, marked by dots, worst first`;
    const list = blunders.length
      ? el("details", el("summary", summary), el("ol.reading", buttons.map((button) => el("li", button))))
      : el("p.aside", "No move gave up more than the grader's error.");

    function pointAt(latest) {
      const place = decisions.findLastIndex(({ step }) => step <= latest?.step);
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(Math.max(0, place)));
      readings.forEach((reading, seat) => Felt.fill(reading, place >= 0 && percent(decisions[place].chances[seat])));
      buttons.forEach((button, at) => button.setAttribute("aria-current", worstFirst[at].decision === latest));
    }

    return { element: el(".panel.chances", el("h3", "Chance to win"), plot, el(".legend", legend), list), pointAt };
  };
}
