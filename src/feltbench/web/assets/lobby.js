// The form that seats a person: a game with its options and opponents, or its exam.
"use strict";
{
  const { el, fill, byId, request } = Felt;
  const TYPED = "";
  const complain = (error) => Felt.complain(byId("lobby-problem"), error);

  let game = null;
  /** Each gives the value of one option, or the player in one seat. */
  let optionValues = [];
  let opponents = [];
  let offeredBefore = "";
  let lookups = 0;
  let offer = null;

  const isExam = () => game.has_exam && byId("seating").elements.mode.value === "exam";
  const chosen = () => ({ game: game.name, options: Object.fromEntries(optionValues.flatMap((read) => read())) });

  function optionField({ name, description, default: usual, choices }) {
    const title = Felt.capital(name.replaceAll("_", " "));
    const isSwitch = typeof usual === "boolean";
    const control = choices
      ? el("select", { name }, choices.map((value) => el("option", { selected: value === usual }, String(value))))
      : el("input", isSwitch ? { name, type: "checkbox", checked: usual } : { name, value: usual ?? "" });
    if (typeof usual === "number") control.inputMode = "decimal";
    optionValues.push(() => (isSwitch || control.value.trim() ? [[name, isSwitch ? control.checked : control.value]] : []));
    return el(isSwitch ? "label.switch" : "label", title, control, el("small", description));
  }

  function opponentField(offered, number) {
    const typed = el("input", { placeholder: "provider:model or MODEL@URL", ariaLabel: "The model", spellcheck: false });
    const hint = el("small", "Its calls are paid for with the keys that the server was started with.");
    const options = [...offered.map((name) => el("option", { value: name }, name)), el("option", { value: TYPED }, "Another model…")];
    const select = el("select", { name: "opponent" }, options);
    select.onchange = () => {
      typed.required = select.value === TYPED;
      typed.hidden = hint.hidden = !typed.required;
    };
    select.onchange();
    return { element: el("label", `Opponent ${number}`, select, typed, hint), read: () => select.value || typed.value };
  }

  /** The options decide how many seats there are, and which bots. */
  async function lookUpSeats() {
    const lookup = ++lookups;
    const seats = await request("/seats", chosen());
    if (lookup !== lookups) return;
    if (JSON.stringify(seats.offered) !== offeredBefore) opponents = [];
    offeredBefore = JSON.stringify(seats.offered);
    opponents = Array.from({ length: seats.opponents }, (_, at) => opponents[at] ?? opponentField(seats.offered, at + 1));
    const elements = opponents.map(({ element }) => element);
    if (elements.length !== byId("opponents").children.length || elements.some(({ isConnected }) => !isConnected)) {
      fill(byId("opponents"), elements);
    }
    Felt.drawRules(byId("lobby-rules").lastChild, seats.rules);
  }

  const update = () => lookUpSeats().then(() => complain(null), complain);

  /** The paper that most models sat comes first. */
  function showPapers() {
    const { papers } = offer.games.find(({ name }) => name === game.name);
    const sitters = (models) => (models ? `sat by ${Felt.plural(models, "model")}` : "sat by no model here");
    fill(byId("paper"), papers.map(([name, models]) => el("option", { value: name }, `${name}: ${sitters(models)}`)));
  }

  function showMode() {
    const exam = isExam();
    byId("modes").hidden = !game.has_exam;
    for (const [id, isOff] of Object.entries({ opponents: exam, "for-a-match": exam, "for-an-exam": !exam })) {
      byId(id).hidden = byId(id).disabled = isOff;
    }
    const isLeft = !exam && offer.unfinished.some((left) => left.match && left.game === game.name);
    byId("lobby-rules").hidden = exam;
    fill(byId("sit"), exam ? "Start the exam" : "Sit down");
    fill(byId("left-before"), isLeft && "Any other choices than those of your unfinished match start a new one.");
  }

  function choose(next) {
    game = next;
    optionValues = [];
    fill(byId("options"), game.options.map(optionField));
    fill(byId("opponents"));
    showPapers();
    showMode();
    return update();
  }

  async function sitDown() {
    const name = byId("name").value;
    if (isExam()) {
      await request("/exam", { game: game.name, name, paper: byId("paper").value, questions: byId("questions").valueAsNumber });
    } else {
      await lookUpSeats();
      await request("/sit", { ...chosen(), name, opponents: opponents.map(({ read }) => read()) });
    }
  }

  async function submit(event) {
    event.preventDefault();
    Felt.settle();
    byId("sit").disabled = true;
    await sitDown().then(() => complain(null), complain);
    byId("sit").disabled = false;
  }

  function showEarlier(id) {
    const [, list, problem] = byId(id).children;
    const send = (path, body) => {
      Felt.settle();
      return request(path, body).then(() => Felt.complain(problem, null), (error) => Felt.complain(problem, error));
    };
    // A refusal redraws the lobby, and must not wipe an address that was typed.
    if (list.shown !== JSON.stringify(offer[id])) fill(list, offer[id].map((each) => Felt.drawEarlier(each, send)));
    list.shown = JSON.stringify(offer[id]);
    byId(id).hidden = !offer[id].length;
  }

  Felt.openLobby = async () => {
    const before = offer;
    offer = await request("/lobby");
    ["unfinished", "finished"].forEach(showEarlier);
    if (game) {
      if (JSON.stringify(before.games) !== JSON.stringify(offer.games)) showPapers();
      return showMode();
    }
    fill(byId("games"), offer.games.map((each, at) => el(
      "label",
      el("input", { type: "radio", name: "game", value: each.name, checked: at === 0, onchange: () => choose(each) }),
      el("i", { ariaHidden: "true" }, `${"♠♦♣♥"[at % 4]}\ufe0e`),
      el("span", each.title),
    )));
    byId("name").value = offer.name === byId("name").placeholder ? "" : offer.name;
    byId("questions").max = offer.most_questions;
    byId("modes").onchange = showMode;
    byId("options").onchange = update;
    byId("seating").onsubmit = submit;
    await choose(offer.games[0]);
  };
}
