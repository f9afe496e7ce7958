// One decision: the move, its grade, and every prompt and reply that led to it. Replays and exams share it.
"use strict";
{
  const { el } = Felt;
  const ROLES = { system: "Rules", user: "Request", assistant: "Its earlier reply" };
  const NO_REPLY = {
    bot: "A bot gets no prompt and gives no reply.",
    imported: "The imported file holds no prompt or reply.",
  };
  // A reader who opens the prompt wants it open at the next decision too.
  const opened = new Map([["Thinking", true], ["Request", true]]);

  function folding(title, ...content) {
    const summary = el("summary", { onclick: () => opened.set(title, !details.open) }, title);
    const details = el("details", { open: Boolean(opened.get(title)) }, summary, content);
    return details;
  }

  /** Text that may be long enough to scroll. It takes the focus, so that Home and End go to it. */
  const reading = (selector, text) => el(`${selector}.reading`, { tabIndex: 0 }, text);

  Felt.drawVerdict = ({ lost, close, best }, { lexicon: { texts }, gradeUnit }) => {
    if (lost) return el("p.verdict.bad", el("b", "Mistake. "), `The best move was ${texts[best]}; this gave up ${lost} (${gradeUnit}).`);
    if (close) return el("p.verdict.good", el("b", "Too close to call. "), `The grader prefers ${texts[best]}, but by less than its own error.`);
    return el("p.verdict.good", el("b", "Best move. "), "No legal move was worth more.");
  };

  /** Each move with its value. `remarkOn` gives any words to put beside a move. */
  Felt.drawValues = (values, { texts }, { best, chosen, remarkOn }) => values.length > 0 && el(
    "dl.values.reading",
    { tabIndex: 0 },
    values.map(([name, value, worth]) => {
      const remark = remarkOn?.(name);
      const row = el("", el("dt", texts[name], remark && el("small", remark)), el("dd", value));
      row.classList.toggle("best", name === best);
      row.classList.toggle("chosen", name === chosen);
      row.style.setProperty("--worth", `${worth}%`);
      return row;
    }),
  );

  function drawAttempt({ messages, reply, explanation, thinking, facts, rejected }, number, attempts, { texts }) {
    const asSent = reading("pre.reply", texts[reply].trim() || "(empty)");
    return el(
      ".attempt",
      el("h3", attempts.length > 1 ? `Reply ${number + 1} of ${attempts.length}` : "Reply", el("small", facts)),
      number > 0 && messages.length > 0 && folding("What it was told", reading("pre", texts[messages.at(-1)[1]])),
      explanation > 0 && reading("p.explanation", texts[explanation]),
      explanation > 0 ? folding("The reply as sent", asSent) : asSent,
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
    const { grade, attempts, move } = decision;
    return Felt.fill(
      panel,
      el("p.eyebrow", stop.decision ? "Decision" : "Last decision"),
      el("h2", el("small", name), Felt.capital(lexicon.texts[move])),
      decision.fallback && el("p.verdict.bad", el("b", "Fallback. "), "No reply was usable, so the default was played."),
      grade && [Felt.drawVerdict(grade, match), Felt.drawValues(grade.values, lexicon, { best: grade.best, chosen: move })],
      Felt.drawReplies(attempts, kind, lexicon),
      Felt.drawPrompt("Prompt", attempts?.[0].messages, lexicon),
    );
  };
}
