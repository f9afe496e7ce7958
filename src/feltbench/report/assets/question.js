// One exam question with one answer: the position, what the answer lost, the reply, the prompt and the exhibits.
"use strict";
{
  const { el } = Felt;
  /** A move with a name past this length, such as a whole turn, gets a smaller heading. */
  const LONG_NAME = 40;

  /** An exhibit comes as markup from the report's own templates, which have escaped all its text. */
  const drawExhibit = (markup) => document.createRange().createContextualFragment(markup);

  const drawExhibits = (selector, places, { texts }) => places?.length > 0 && el(selector, places.map((at) => drawExhibit(texts[at])));

  function drawVerdict({ grade, fallback, score }, question, paper) {
    if (!question.scored && !fallback) return Felt.verdict("good", "Not scored", "This one is asked to see how the player leans.");
    if (fallback) {
      const charge = question.scored && grade.lost && `It is charged ${grade.lost} (${paper.gradeUnit}), which is what random play loses.`;
      return Felt.verdict("bad", "Fallback", "No reply was usable.", charge);
    }
    if (!score) return Felt.drawVerdict(grade, paper);
    if (!grade.lost) return Felt.verdict("good", "As good as the key", "It loses nothing that the grader can measure.");
    const { texts } = paper.lexicon;
    return grade.remark ? el("p.verdict.bad", Felt.capital(texts[grade.remark])) : Felt.verdict("bad", "The best answer", `${Felt.capital(texts[grade.best])}.`);
  }

  /** An answer that comes from no list has a loss and a score of its own. */
  function drawWholeAnswer(answer, question, paper) {
    const figures = [[Felt.capital(paper.scoreName), answer.score], [`Loss (${paper.gradeUnit})`, answer.loss]];
    return [Felt.drawFigures(figures), drawVerdict(answer, question, paper)];
  }

  /** A short answer says it all in its heading, and a long one is set out in full. */
  function drawOutlines({ outline }, { key }, { texts }) {
    return [
      outline && Felt.drawFolded("The answer, as it was read", texts[outline]),
      key && Felt.drawFolded("The key", texts[key]),
    ];
  }

  function drawListedAnswer(answer, question, paper) {
    const { answers } = question;
    const noun = answers.some(({ sample }) => sample) ? "answers" : "players";
    const takers = (move) => answers.filter((other) => other.move === move).length;
    const remarkOn = (move) => answers.length > 1 && takers(move) > 0 && `${takers(move)} of ${answers.length} ${noun}`;
    return [
      drawVerdict(answer, question, paper),
      el("h3", "Every move's value", el("small", paper.gradeUnit)),
      Felt.drawValues(question.values, paper.lexicon, { best: answer.grade.best, chosen: answer.move, remarkOn }),
    ];
  }

  Felt.answerer = ({ name, sample }, { texts }) => `${texts[name]}${sample ? `, sample ${sample}` : ""}`;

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
    const prompt = answer.attempts
      ? Felt.drawPrompt("Prompt", answer.attempts[0].messages, lexicon)
      : Felt.drawPrompt("The prompt that a model gets", question.prompt, lexicon);
    const table = felt && el(".table", felt);
    const heading = [above, el(texts[answer.move].length > LONG_NAME ? "h2.long" : "h2", el("small", Felt.answerer(answer, lexicon)), Felt.capital(texts[answer.move]))];
    const texted = [Felt.drawReplies(answer.attempts, answer.kind, lexicon), prompt];
    const exhibits = [
      drawExhibits(".panel.exhibits.explained", answer.explained, lexicon),
      drawExhibits(".panel.exhibits", question.exhibits, lexicon),
    ];
    if (!answer.score) {
      return el(".stage.question", table, el("aside.panel.decision", heading, drawListedAnswer(answer, question, paper), texted), exhibits);
    }
    return el(
      ".stage.question.whole",
      el(".column", table, exhibits),
      el(
        ".column",
        el("aside.panel.decision", heading, drawWholeAnswer(answer, question, paper)),
        el("aside.panel.decision.past", drawOutlines(answer, question, lexicon), texted),
      ),
    );
  };
}
