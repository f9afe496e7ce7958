// The replay page. Its address says what is shown: #match=ID, then any of beside=ID, view=SEAT, and step=N or at=N.
// view=player is the seat that made the decision at that step.
"use strict";
{
  const { el, fill, byId } = Felt;
  const LOG_LINES = 6;
  const AUTOPLAY_MS = 900;
  // Safari refuses an address that changes too often.
  const ADDRESS_DELAY_MS = 150;

  /** One stage for each match shown, and for each position a stop on every stage. */
  let stages = [];
  let positions = [];
  let at = 0;
  /** Where the reader last went. A change of view leaves it be, so that going round the views ends where it began. */
  let moments = [];
  let autoplay = null;
  let addressTimer = null;
  let openings = 0;

  const moveOf = (stop, side) => stages[side].match.lexicon.texts[stop.decision.move];
  const isFlawed = ({ grade, fallback, attempts }) => grade?.lost || fallback || attempts?.some((one) => one.rejected);
  const SOUGHT = {
    decision: (stops) => stops.some((stop) => stop.decision),
    mistake: (stops) => stops.some((stop) => stop.decision && isFlawed(stop.decision)),
    difference: (stops) => stops.every((stop) => stop.decision) && new Set(stops.map(moveOf)).size > 1,
  };

  function find(what, direction) {
    for (let place = at + direction; positions[place]; place += direction) {
      if (SOUGHT[what](positions[place])) return place;
    }
    return null;
  }

  function address() {
    const [first, second] = stages;
    const step = positions[at][0].decision?.step ?? null;
    const parts = {
      match: first.match.id,
      beside: second?.match.id,
      view: first.viewName === "all" ? null : first.viewName,
      ...(step === null ? { at: at || null } : { step }),
    };
    return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value || value === 0))}`;
  }

  function show(place) {
    draw(place);
    moments = stages.map((stage, side) => Felt.momentOf(stage, positions[at][side]));
  }

  function draw(place) {
    at = Math.max(0, Math.min(positions.length - 1, place ?? at));
    stages.forEach(({ match, frames, viewName, crowded, felt, log, panel, graph }, side) => {
      const stop = positions[at][side];
      const names = match.players.map((player) => player.name);
      Felt.drawTable(felt, stop.frame, { names, crowded, near: Number(viewName) || 0, acting: stop.decision?.seat });
      Felt.drawLog(log, frames.slice(Math.max(0, stop.seen - 4 * LOG_LINES), stop.seen), LOG_LINES);
      Felt.drawDecision(panel, match, stop);
      graph?.pointAt(stop.latest);
    });
    const ended = at === positions.length - 1;
    byId("scrubber").value = at;
    byId("position").value = `${at + 1} / ${positions.length}`;
    byId("first").disabled = byId("back").disabled = at === 0;
    byId("last").disabled = byId("next").disabled = ended;
    for (const what in SOUGHT) byId(`next-${what}`).disabled = find(what, 1) === null;
    if (ended) setAutoplay(false);
    clearTimeout(addressTimer);
    const from = location.hash;
    addressTimer = setTimeout(() => from === location.hash && history.replaceState(null, "", address()), ADDRESS_DELAY_MS);
  }

  function setAutoplay(on) {
    clearInterval(autoplay);
    autoplay = on ? setInterval(() => show(at + 1), AUTOPLAY_MS) : null;
    byId("auto").textContent = on ? "Pause" : "Play";
  }

  function makeStage(match, wantedView, side) {
    const views = Object.keys(match.views);
    const viewName = [wantedView, "all", views[0]].find((name) => views.includes(name));
    const [felt, log, panel] = [el(".felt"), el("ol.log"), el("aside.panel.decision")];
    const timeline = Felt.timeline(match, viewName);
    const goTo = (decision) => {
      show(positions.findIndex((stops) => stops[side].decision === decision));
      byId("stages").scrollIntoView({ block: "nearest" });
    };
    const graph = Felt.chancesGraph(timeline, goTo);
    const scores = match.players.filter(({ score }, seat) => score && (viewName === "all" || seat === Number(viewName)));
    const result = el(
      "p.result",
      match.finished ? el("span", `Result, as ${match.unit}:`) : el("span", "This match is unfinished."),
      scores.map(({ name, score }) => el("span", `${name} `, el("b", score))),
    );
    const element = el(".stage", el(".table", felt, log, result), el(".side", graph?.element, panel));
    return { ...timeline, felt, log, panel, graph, element };
  }

  function titleOfOne({ match: { players }, viewName }) {
    if (players.length <= 2) return players.map((player) => player.name).join(" v ");
    return `${players[Number(viewName) || 0].name} and ${players.length - 1} others`;
  }

  /** The players who are in only one of the matches; or else the first whose seat differs. */
  function titleOfTwo() {
    const seated = stages.map(({ match }) => match.players.map((player) => player.label));
    const own = seated.map((labels, side) => [...new Set(labels)].filter((label) => !seated[1 - side].includes(label)));
    if (own.some((labels) => labels.length)) {
      return own.map((labels, side) => (labels.length ? labels : [...new Set(seated[side])]).join(" v ")).join(" beside ");
    }
    const count = (label) => seated[0].filter((other) => other === label).length;
    const [moved] = seated[0].filter((label, seat) => label !== seated[1][seat]).sort((a, b) => count(a) - count(b));
    const seats = seated.map((labels, side) => labels.findIndex((label, seat) => label === moved && seated[1 - side][seat] !== moved));
    return seats.includes(-1) ? stages.map(titleOfOne).join(" beside ") : seats.map((seat) => `${moved} in seat ${seat + 1}`).join(" beside ");
  }

  function drawHeading(peers) {
    const [{ match, viewName }, second] = stages;
    const option = (value, label, chosen) => el("option", { value, selected: value === chosen }, label);
    const viewLabel = (name) => {
      if (name === "all") return "All cards up";
      return second ? `As seat ${Number(name) + 1}` : `As ${match.players[name].name}`;
    };
    const title = second ? titleOfTwo() : titleOfOne(stages[0]);
    document.title = `${title} · Feltbench`;
    fill(byId("title"), title);
    fill(byId("crumbs"), el("a", { href: match.board }, match.title), " · ", el("a", { href: match.list }, "Replays"), ` · ${match.seedLabel}`);
    fill(byId("view"), Object.keys(match.views).map((name) => option(name, viewLabel(name), viewName)));
    const others = peers.filter(([id]) => id !== match.id);
    fill(byId("beside"), option("", "Nobody"), others.map(([id, label]) => option(id, label, second?.match.id)));
    byId("beside-picker").hidden = !others.length;
    byId("next-difference").hidden = !second;
    fill(byId("identity"), `Match ${match.id}`, match.seed && viewName === "all" && ` · seed ${match.seed}`);
  }

  async function loadMatch(id) {
    if (!/^\w+$/.test(id ?? "")) throw new Error("The address names no match");
    return Felt.load(`replays/${id}.js`);
  }

  /** Sets the stages. It says whether it did, as the matches may be missing, or others asked for meanwhile. */
  async function stage(ids, viewOf) {
    const opening = ++openings;
    const matches = await Promise.all(ids.map(loadMatch)).catch(() => null);
    const peers = matches?.[0].peers ? await Felt.load(matches[0].peers).catch(() => []) : [];
    if (opening !== openings) return false;
    setAutoplay(false);
    byId("replay").hidden = !matches;
    byId("problem").hidden = Boolean(matches);
    stages = matches?.map((match, side) => makeStage(match, viewOf(matches[0]), side)) ?? [];
    if (!matches) {
      fill(byId("problem"), "This report has no such replay. ", el("a", { href: "../index.html" }, "Go to the overview"), ".");
      return false;
    }
    const [left, right] = stages.map(({ stops }) => stops);
    positions = right ? Felt.paired(left, right) : left.map((stop) => [stop]);
    fill(byId("stages"), stages.map(({ element }) => element)).classList.toggle("pair", Boolean(right));
    byId("scrubber").max = positions.length - 1;
    drawHeading(peers);
    return true;
  }

  async function open() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const ids = asked.get("beside") ? [asked.get("match"), asked.get("beside")] : [asked.get("match")];
    const step = asked.has("step") ? Number(asked.get("step")) : NaN;
    const mover = ({ decisions }) => String(decisions.find((decision) => decision.step === step)?.seat);
    if (!await stage(ids, (match) => (asked.get("view") === "player" ? mover(match) : asked.get("view")))) return;
    // A seat's view lacks the others' decisions, and opens at its own last one instead.
    const found = positions.findLastIndex(([stop]) => stop.decision?.step <= step);
    show(found >= 0 ? found : Math.trunc(asked.get("at")) || 0);
  }

  /** The same moment, from another seat or beside another match. */
  async function reopen(changes) {
    const { view, beside } = { view: stages[0].viewName, beside: stages[1]?.match.id, ...changes };
    if (await stage([stages[0].match.id, beside].filter(Boolean), () => view)) draw(Felt.placeOf(moments, stages, positions));
  }

  function nextView() {
    const { options, selectedIndex } = byId("view");
    reopen({ view: options[(selectedIndex + 1) % options.length].value });
  }

  const seek = (what, direction) => show(find(what, direction));
  const BUTTONS = {
    first: () => show(0),
    back: () => show(at - 1),
    next: () => show(at + 1),
    last: () => show(Infinity),
    auto: () => setAutoplay(!autoplay),
    ...Object.fromEntries(Object.keys(SOUGHT).map((what) => [`next-${what}`, () => seek(what, 1)])),
  };
  const KEYS = {
    arrowleft: (shift) => (shift ? seek("decision", -1) : BUTTONS.back()),
    arrowright: (shift) => (shift ? seek("decision", 1) : BUTTONS.next()),
    home: BUTTONS.first,
    end: BUTTONS.last,
    m: (shift) => seek("mistake", shift ? -1 : 1),
    d: (shift) => seek("difference", shift ? -1 : 1),
    p: BUTTONS.auto,
    v: nextView,
  };

  for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
  byId("scrubber").oninput = ({ target }) => show(Number(target.value));
  for (const name of ["view", "beside"]) byId(name).onchange = ({ target }) => reopen({ [name]: target.value });
  document.addEventListener("keydown", (event) => {
    const action = KEYS[event.key.toLowerCase()];
    if (!action || !stages.length || event.altKey || event.ctrlKey || event.metaKey) return;
    if (["Home", "End"].includes(event.key) && event.target.closest(".reading")) return;
    event.preventDefault();
    action(event.shiftKey);
  });
  addEventListener("hashchange", open);
  open();
}
