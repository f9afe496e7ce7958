// One decision: the move, its grade, and every prompt and reply that led to it. Replays and exams share it.
"use strict";
{
  const { el } = Felt;
  const ROLES = { system: "Rules", user: "Request", assistant: "Its earlier reply" };
  const LONG_LIST = 8;
  const NO_REPLY = {
    bot: "A bot gets no prompt and gives no reply.",
    imported: "The imported file holds no prompt or reply.",
  };
  // A reader who opens the prompt wants it open at the next decision too.
  const opened = new Map(
    ["Thinking", "Request", "The answer, as it was read", "Code that it ran", "What the code printed", "The error that it got"]
      .map((title) => [title, true]),
  );

  function folding(title, ...content) {
    const summary = el("summary", { onclick: () => opened.set(title, !details.open) }, title);
    const details = el("details", { open: Boolean(opened.get(title)) }, summary, content);
    return details;
  }

  /** Text that may be long enough to scroll. It takes the focus, so that Home and End go to it. */
  const reading = (selector, text) => el(`${selector}.reading`, { tabIndex: 0 }, text);

  const verdict = (tone, title, ...sentences) => el(`p.verdict.${tone}`, el("b", `${title}. `), sentences.filter(Boolean).join(" "));
  Felt.verdict = verdict;

  Felt.drawVerdict = ({ lost, close, best, remark }, { lexicon: { texts }, gradeUnit }) => {
    const why = texts[remark];
    if (lost) return verdict("bad", "Mistake", `The best move was ${texts[best]}; this gave up ${lost} (${gradeUnit}).`, why);
    if (close) return verdict("good", "Too close to call", `The grader prefers ${texts[best]}, but by less than its own error.`, why);
    return verdict("good", "Best move", "No legal move was worth more.", why);
  };

  function drawFallback({ move, grade }, { lexicon: { texts }, gradeUnit }) {
    const charge = grade?.lost
      ? `It is charged ${grade.lost} (${gradeUnit}), since a fallback loses at least what a random move would.`
      : grade && "No move here would have lost anything.";
    return verdict("bad", "Fallback", `No reply was usable, so the table played the default for it: ${texts[move]}.`, charge);
  }

  /**
   * Each move with its value. The row that was `chosen`, or `forced` by a fallback, stays in sight as the list scrolls.
   * `remarkOn` gives any words to put beside a move.
   */
  Felt.drawValues = (values, { texts }, { best, chosen, forced, remarkOn }) => values.length > 0 && el(
    "dl.values.reading",
    { tabIndex: 0 },
    values.map(([name, value, worth], place) => {
      const rank = [chosen, forced].includes(name) && values.length > LONG_LIST && `number ${place + 1} of ${values.length}`;
      const remark = [name === forced && "the default", rank, remarkOn?.(name)].filter(Boolean).join(" · ");
      const row = el("", el("dt", texts[name], remark && el("small", remark)), el("dd", value));
      for (const [mark, which] of Object.entries({ best, chosen, forced })) row.classList.toggle(mark, name === which);
      row.style.setProperty("--worth", `${worth}%`);
      return row;
    }),
  );

  Felt.drawFigures = (figures) => el("dl.figures", figures.map(([label, value]) => el("", el("dt", label), el("dd", value))));

  Felt.drawFolded = (title, text) => folding(title, reading("pre", text));

  function drawAttempt({ messages, reply, explanation, thinking, facts, rejected, ran }, number, attempts, { texts }) {
    const asSent = reading("pre.reply", texts[reply].trim() || "(empty)");
    return el(
      ".attempt",
      el("h3", attempts.length > 1 ? `Reply ${number + 1} of ${attempts.length}` : "Reply", el("small", facts)),
      attempts[number - 1]?.rejected && messages.length > 0 && folding("What it was told", reading("pre", texts[messages.at(-1)[1]])),
      explanation > 0 && reading("p.explanation", texts[explanation]),
      explanation > 0 ? folding("The reply as sent", asSent) : (!ran || texts[reply].trim()) && asSent,
      ran?.map(([code, result, failed]) => [
        folding("Code that it ran", reading("pre.code", texts[code])),
        result > 0 && folding(failed ? "The error that it got" : "What the code printed", reading("pre.result", texts[result])),
      ]).flat(),
      rejected && el("p.verdict.bad", el("b", `Rejected: ${texts[rejected[0]]}. `), texts[rejected[1]]),
      thinking > 0 && folding("Thinking", reading("pre.thinking", texts[thinking])),
    );
  }

  Felt.drawReplies = (attempts, kind, lexicon) => (
    attempts?.map((attempt, number) => drawAttempt(attempt, number, attempts, lexicon)) ?? el("p.aside", NO_REPLY[kind])
  );

  Felt.drawPrompt = (title, messages, { texts }) => messages?.length > 0 && el(
    ".prompt",
    el("h3", title),
    messages.map(([role, text]) => folding(ROLES[role], reading("pre", texts[text]))),
  );

  Felt.drawDecision = (panel, match, stop) => {
    const decision = stop.latest;
    panel.classList.toggle("past", !stop.decision);
    if (!decision) return Felt.fill(panel, el("p.aside", "No decision yet. Step forward to the first."));
    const { lexicon } = match;
    const { name, kind } = match.players[decision.seat];
    const { grade, attempts, move, place, fallback } = decision;
    return Felt.fill(
      panel,
      el("p.eyebrow", stop.decision ? "Decision" : "Last decision", place > 0 && ` · ${lexicon.texts[place]}`),
      el("h2", el("small", name), fallback ? "No usable answer" : Felt.capital(lexicon.texts[move])),
      fallback ? drawFallback(decision, match) : grade && Felt.drawVerdict(grade, match),
      grade && Felt.drawValues(grade.values, lexicon, { best: grade.best, [fallback ? "forced" : "chosen"]: move }),
      grade?.estimated && el("p.aside", "These values are estimates, so close ones may be in the wrong order."),
      Felt.drawReplies(attempts, kind, lexicon),
      Felt.drawPrompt("Prompt", attempts?.[0].messages, lexicon),
    );
  };
}
