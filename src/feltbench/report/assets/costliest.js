// Fills a player's page with its costliest answers.
"use strict";
for (const list of document.querySelectorAll(".answers")) {
  const { el } = Felt;
  Felt.load(list.dataset.file).then((paper) => {
    const drawn = paper.questions.slice(0, Number(list.dataset.most)).map((question) => {
      const [answer] = question.answers;
      const { player, sample } = answer;
      const href = `question.html#${new URLSearchParams({ board: paper.board, question: question.id, player, ...(sample && { sample }) })}`;
      const title = el("p.eyebrow", el("a", { href }, `Question ${question.number}`), ` · ${paper.lexicon.texts[question.topic]}`);
      return Felt.drawQuestion(paper, question, answer, title);
    });
    Felt.fill(list, drawn);
  });
}
