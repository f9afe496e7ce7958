// An exam at the table: how far it has come, each answer's mark, and at the end everyone's skill on those questions.
"use strict";
{
  const { el, plural, capital } = Felt;
  const MORE_QUESTIONS = 10;
  const LEADS = { "1": "surely ahead of you", "-1": "surely behind you", "0": "too close to tell from you" };
  const percent = (share) => `${(100 * Math.min(1, Math.max(0, share))).toFixed(1)}%`;
  const styled = (element, style) => (Object.assign(element.style, style), element);

  Felt.drawProgress = ({ questions, marks, marked }, isOver) => [
    !isOver && el("span", `Question ${Math.min(questions, marks.length + !marked)} of ${questions}`),
    el(".marks", marks.map((right) => el(right ? "i.right" : "i.wrong", { title: right ? "Best" : "A mistake" }, right ? "✓" : "✕"))),
  ];

  Felt.drawMark = ({ questions, marks, marked }, goOn) => {
    const { topic, played, verdict, values, lexicon, gradeUnit: unit, random_cost: randomCost } = marked;
    const remarkOn = (name) => name === played && "your answer";
    return [
      el("p.eyebrow", `${capital(topic)} · You chose: ${lexicon.texts[played]}`),
      Felt.drawVerdict(verdict, marked),
      el(".options.main", el("button.primary", { type: "button", id: "next", onclick: goOn }, marks.length < questions ? "Next question" : "See your skill")),
      el("h3.aside", `Each move's value${unit && ` (${unit})`}`),
      Felt.drawValues(values, lexicon, { best: verdict.best, chosen: played, remarkOn }),
      el("p.aside", `A move at random gives up ${randomCost} here, on average.`),
    ];
  };

  /** The server wrote these with the report's templates, in which every text is escaped. */
  Felt.drawExhibits = (marked) => marked?.exhibits.length > 0 && Object.assign(el(".panel.exhibits"), { innerHTML: marked.exhibits.join("") });

  Felt.drawStandings = ({ standings, questions, left_out: leftOut, command }) => {
    const floor = Math.max(-100, Math.min(0, ...standings.map(({ interval: [low] }) => Math.floor(low / 25) * 25)));
    const at = (skill) => (Math.max(floor, skill) - floor) / (100 - floor);
    const rows = standings.map(({ name, you, skill, interval: [low, high], figure, span, lead, shared, yours, whole: [overall, asked] }) => el(
      you ? "li.you" : "li",
      el(
        ".who",
        el("b", name),
        el("small", you ? "you" : LEADS[lead], asked > shared && ` · ${overall} on all ${asked}`),
        shared < questions && el("small", `It answered only ${shared} of your questions. On those you have ${yours}.`),
      ),
      el(
        ".track",
        { role: "img", ariaLabel: `${figure}, from ${span}` },
        styled(el("i.zero"), { left: percent(at(0)) }),
        styled(el("i.span"), { left: percent(at(low)), width: percent(at(Math.min(100, high)) - at(low)) }),
        styled(el("i.dot"), { left: percent(at(skill)) }),
      ),
      el(".figure", el("b", figure), el("small", span)),
    ));
    const hasModel = standings.some(({ kind }) => kind !== "human" && kind !== "bot");
    return el(
      ".panel.standings",
      el("h2", `Skill on the same ${plural(questions, "question")}`),
      el("p.aside", "0, at the dashes, is random play, and 100 is the best move every time. Each bar is a 95% interval."),
      el("ol", rows),
      leftOut > 0 && el("p.aside", `Left out: ${plural(leftOut, "player")} who answered none of your questions.`),
      !hasModel && el("p.aside", "No model has answered these questions here. To seat one: ", el("code", command)),
    );
  };

  Felt.drawExamReview = ({ review, exam: { game, paper, name } }, act) => {
    const own = review.standings.find(({ you }) => you);
    const figures = [["Skill", own.figure], ["Best answers", `${review.best_answers} of ${review.questions}`]];
    const more = () => act("/exam", { game, paper, name, questions: MORE_QUESTIONS });
    return [
      el("p.eyebrow", "The exam is over"),
      el("h2", "Your result"),
      Felt.drawFigures(figures),
      el("p.aside", `Your skill is likely to lie from ${own.span}. More questions narrow that.`),
      el(
        ".options",
        el("button.primary", { type: "button", onclick: more }, `${MORE_QUESTIONS} more questions`),
        el("button", { type: "button", onclick: () => act("/leave") }, "Back to the lobby"),
        el("a.button", { href: review.board }, "Leaderboard"),
      ),
    ];
  };
}
