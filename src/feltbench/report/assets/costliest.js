// Fills a player's page with its costliest answers, and again whenever the live report replaces that page.
"use strict";
customElements.define("felt-answers", class extends HTMLElement {
  async connectedCallback() {
    const { el } = Felt;
    const paper = await Felt.load(this.dataset.file);
    const drawn = paper.questions.slice(0, Number(this.dataset.most)).map((question) => {
      const [answer] = question.answers;
      const { player, sample } = answer;
      const href = `question.html#${new URLSearchParams({ board: paper.board, question: question.id, player, ...(sample && { sample }) })}`;
      const title = el("p.eyebrow", el("a", { href }, `Question ${question.number}`), ` · ${paper.lexicon.texts[question.topic]}`);
      return Felt.drawQuestion(paper, question, answer, title);
    });
    Felt.fill(this, drawn);
  }
});
