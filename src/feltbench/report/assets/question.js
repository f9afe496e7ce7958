// One exam question with one player's answer: the position, every move's value, the reply, the prompt and the exhibits.
"use strict";
{
  const { el } = Felt;

  /** An exhibit comes as markup from the report's own templates, which have escaped all its text. */
  const drawExhibit = (markup) => document.createRange().createContextualFragment(markup);

  function drawVerdict({ grade, fallback }, question, paper) {
    if (fallback) return el("p.verdict.bad", el("b", "Fallback. "), "No reply was usable, so it earns what random play does.");
    if (!question.scored) return el("p.verdict.good", el("b", "Not scored. "), "This one is asked to see how the player leans.");
    return Felt.drawVerdict(grade, paper);
  }

  /** `paper` is the file that `question` came from. `above` goes at the top of the answer's panel. */
  Felt.drawQuestion = (paper, question, answer, above) => {
    const { lexicon } = paper;
    const { texts } = lexicon;
    const frames = Felt.readFrames(lexicon, [question.frame]);
    const felt = frames[0].areas.length > 0 && el(".felt");
    if (felt) {
      const seats = 1 + Math.max(0, ...frames[0].areas.map((area) => area.seat ?? 0));
      const names = Array.from({ length: seats }, (_, seat) => (seat ? "Opponent" : texts[answer.name]));
      Felt.drawTable(felt, frames[0], { names, near: 0, acting: 0, crowded: Felt.isCrowded(frames) });
    }
    const takers = (move) => question.answers.filter((other) => other.move === move).length;
    const remarkOn = (move) => question.answers.length > 1 && takers(move) > 0 && `${takers(move)} of ${question.answers.length} players`;
    const prompt = answer.attempts
      ? Felt.drawPrompt("Prompt", answer.attempts[0].messages, lexicon)
      : Felt.drawPrompt("The prompt that a model gets", question.prompt, lexicon);
    const panel = el(
      "aside.panel.decision",
      above,
      el("h2", el("small", texts[answer.name]), Felt.capital(texts[answer.move])),
      drawVerdict(answer, question, paper),
      el("h3", "Every move's value", el("small", paper.gradeUnit)),
      Felt.drawValues(question.values, lexicon, { best: answer.grade.best, chosen: answer.move, remarkOn }),
      Felt.drawReplies(answer.attempts, answer.kind, lexicon),
      prompt,
    );
    const exhibits = question.exhibits.length > 0 && el(".panel.exhibits", question.exhibits.map((at) => drawExhibit(texts[at])));
    return el(".stage.question", felt && el(".table", felt), panel, exhibits);
  };
}
