// The page of an exam's questions. Its address says what is shown: #board=NAME&question=ID, then any player=KEY and sample=N.
"use strict";
{
  const { el, fill, byId } = Felt;
  let openings = 0;

  async function load(board, id) {
    if (!/^[\w-]+$/.test(board ?? "")) throw new Error("The address names no board");
    const index = await Felt.load(`questions/${board}-index.js`);
    const place = index.ids.indexOf(id);
    const paper = place < 0 ? null : await Felt.load(`questions/${board}-${Math.floor(place / index.perFile)}.js`);
    const question = paper?.questions.find((each) => each.id === id);
    return question && { index, place, paper, question };
  }

  async function open() {
    const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const opening = ++openings;
    const found = await load(asked.board, asked.question).catch(() => null);
    if (opening !== openings) return;
    byId("paper").hidden = !found;
    byId("problem").hidden = Boolean(found);
    if (!found) return;
    const { index, place, paper, question } = found;
    const { texts } = paper.lexicon;
    const address = (changes) => `#${new URLSearchParams({ ...asked, ...changes })}`;
    const own = question.answers.filter(({ player }) => player === asked.player);
    const answer = own.find(({ sample }) => String(sample) === asked.sample) ?? own[0]
      ?? question.answers.find(({ attempts }) => attempts) ?? question.answers[0];
    const options = question.answers.map((each) => {
      const outcome = each.score ? `${paper.scoreName} ${each.score}` : texts[each.move];
      return el("option", { value: [each.player, each.sample].filter(Boolean).join("-"), selected: each === answer }, `${Felt.answerer(each, paper.lexicon)}: ${outcome}`);
    });
    const onchange = ({ target }) => {
      const { player, sample } = question.answers[target.selectedIndex];
      location.replace(address({ player, ...(sample && { sample }) }));
    };
    const picker = options.length > 1 && el("select", { id: "player", ariaLabel: "Whose answer", onchange }, options);
    fill(byId("question"), Felt.drawQuestion(paper, question, answer, picker));
    fill(byId("title"), `Question ${question.number} of ${index.ids.length}`);
    fill(byId("crumbs"), el("a", { href: index.board }, index.title), " · ", el("a", { href: index.list }, "Questions"), ` · ${texts[question.topic]}`);
    document.title = `Question ${question.number} · ${index.title} · Feltbench`;
    for (const [id, other] of [["previous", index.ids[place - 1]], ["next", index.ids[place + 1]]]) {
      if (other) byId(id).href = address({ question: other });
      else byId(id).removeAttribute("href");
    }
  }

  document.addEventListener("keydown", ({ key, altKey, ctrlKey, metaKey, target }) => {
    const id = { ArrowLeft: "previous", ArrowRight: "next" }[key];
    if (id && !altKey && !ctrlKey && !metaKey && !target.closest("select")) byId(id).click();
  });
  addEventListener("hashchange", open);
  open();
}
