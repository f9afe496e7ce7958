// The live table. The server holds the seat, so this page only shows its state and sends moves.
"use strict";
{
  const { el, fill, byId, request, plural } = Felt;
  const LOG_LINES = 40;
  const FRAME_MS = 450;
  const ENDING_MS = 1500;
  const LONGEST_CATCH_UP_MS = 6000;
  const RETRY_MS = 2000;
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  const complain = (error) => Felt.complain(byId("problem"), error);

  let state = null;
  /** How many events have been drawn, or null before the first sight of a match. */
  let drawn = null;
  let crowded = false;
  let catchUp = null;
  /** Kept after a move is sent, so that a refused one can be corrected. */
  let controls = null;
  /** Who is awaited, and since when by this page's clock. */
  let wait = null;

  const latestLine = (frames) => frames.findLast(({ line }) => line)?.line;

  function act(path, body = {}) {
    Felt.settle();
    return request(path, body).then(() => complain(null), complain);
  }

  function play(move) {
    Felt.settle();
    controls.disabled = true;
    request("/move", { stamp: state.stamp, move }).catch((error) => {
      controls.disabled = false;
      complain(error);
    });
  }

  function asking({ text, choices, rejection }) {
    if (!rejection || !controls) controls = el("fieldset", Felt.drawChoices(choices, play));
    controls.disabled = false;
    return [
      el("p.eyebrow", state.exam ? "Your answer" : "Your move"),
      el("p.question", text),
      rejection && el("p.verdict.bad", { role: "alert" }, rejection),
      controls,
    ];
  }

  function waiting({ awaited, work }) {
    if (work) return [el("p.question.busy", work), el("p.aside", state.exam ? "This can take a minute." : "This can take a minute. If you leave, the lobby will offer this review.")];
    if (!awaited.length) return el("p.eyebrow.busy", "Play goes on");
    return [el("p.question.busy", `Waiting for ${awaited.join(" or ")}`), el("p.aside", { id: "waited" })];
  }

  function showWait() {
    const seconds = wait ? Math.floor((Date.now() - wait) / 1000) : 0;
    const time = seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
    if (byId("waited") && seconds > 1) fill(byId("waited"), `${time} so far. You may leave, and come back to this match.`);
  }

  const PANELS = {
    asking: () => asking(state.question),
    waiting: () => waiting(state),
    answered: () => Felt.drawMark(state.exam, () => act("/next", { stamp: state.stamp })),
    leaving: () => [el("p.question.busy", "Leaving"), el("p.aside", "A call in flight gets a moment to be stored.")],
    paused: () => [
      el("h2", "Paused"),
      el("p.verdict.bad", { role: "alert" }, state.reason),
      el(".options", el("button.primary", { type: "button", onclick: () => act("/resume") }, "Resume")),
      !state.exam && el("p.aside", "If you typed a model's address wrongly, leave, and correct it in the lobby."),
    ],
    over: (past) => (state.exam
      ? Felt.drawExamReview(state, act)
      : Felt.drawReview(state.review, () => act("/leave"), (frame) => drawFelt(frame ?? past.at(-1), null))),
  };

  function drawFelt(frame, acting) {
    const { names, seat } = state.scene;
    // Before the first event there is no picture, but the question says how long the match is.
    Felt.drawTable(byId("felt"), frame ?? { areas: [], caption: state.question?.place }, { names, near: seat, acting, crowded });
    Felt.fitFelt(byId("felt"));
  }

  function actingSeat() {
    const { scene, status, awaited } = state;
    if (status === "asking") return scene.seat;
    return status !== "over" && awaited.length === 1 ? scene.names.indexOf(awaited[0]) : null;
  }

  /** Draws the table up to an event, and then goes on, one event at a time, until it has caught up. */
  function showFrom(frames, count, delay) {
    const { scene, status } = state;
    const behind = scene.events - count;
    const past = frames.slice(0, frames.length - behind);
    drawn = count;
    clearTimeout(catchUp);
    drawFelt(past.at(-1), behind ? null : actingSeat());
    Felt.drawLog(byId("log"), past, LOG_LINES);
    if (behind) {
      // The next hand sweeps this one's result off the table, so there must be time to read it.
      const isEnding = Felt.chapterOf(past.at(-1)) !== Felt.chapterOf(frames[past.length]);
      catchUp = setTimeout(() => showFrom(frames, count + 1, delay), isEnding ? ENDING_MS : delay);
      byId("skip").onclick = () => {
        Felt.settle();
        showFrom(frames, scene.events);
      };
      fill(byId("turn"), el("p.eyebrow.busy", "Play goes on"), el("p.question", latestLine(past)));
    } else {
      fill(byId("turn"), !state.exam && el("p.latest", latestLine(past)), PANELS[status](past));
    }
    byId("skip").hidden = !behind;
    byId("match").dataset.status = behind ? "waiting" : status;
    byId("position").hidden = behind > 0 || status !== "asking" || Boolean(state.exam);
    if (!behind) bringIntoView();
  }

  /** The last move may have been made far down a list, and the keyboard's place went with its button. */
  function bringIntoView() {
    byId("turn").parentElement.scrollTop = 0;
    if (document.activeElement === document.body) (byId("next") ?? byId("turn")).focus({ preventScroll: true });
    byId("board").scrollTop = 0;
    if (state.exam || state.status === "over") scrollTo(0, 0);
    else Felt.scrollToSeat(byId("felt"), byId("turn").parentElement);
  }

  function showExam({ exam, question, review, status }) {
    byId("match").classList.toggle("exam", Boolean(exam));
    fill(byId("progress"), exam && Felt.drawProgress(exam, status === "over"));
    fill(byId("facts"), exam && (question ?? exam.marked)?.position);
    fill(byId("exhibits"), exam && (review ? Felt.drawStandings(review) : Felt.drawExhibits(exam.marked)));
  }

  function showMatch() {
    const { scene, title, rules, question, status, exam, awaited } = state;
    const frames = Felt.readFrames(scene, scene.frames);
    const fresh = drawn === null || exam ? 0 : Math.min(frames.length, Math.max(0, scene.events - drawn));
    const isDrawn = frames.at(-1)?.areas.length > 0;
    crowded ||= Felt.isCrowded(frames);
    wait = status === "waiting" && awaited.length ? Date.now() : null;
    fill(byId("title"), title);
    Felt.drawRules(byId("rules").lastChild, rules);
    fill(byId("position").lastChild, question?.position);
    fill(byId("fallbacks"), scene.fallbacks.map(([name, count]) => (
      el("p", `⚠ ${name} gave no usable answer ${count === 1 ? "once" : plural(count, "time")}, and the default move was played.`)
    )));
    showExam(state);
    // A game that draws nothing is played from its text.
    if (frames.length && !isDrawn) byId("position").open = true;
    byId("felt").hidden = Boolean(exam) && (!isDrawn || status === "over");
    byId("leave").hidden = status === "over" || status === "leaving";
    const first = fresh && !stillness.matches ? scene.events - fresh + 1 : scene.events;
    showFrom(frames, first, Math.min(FRAME_MS, LONGEST_CATCH_UP_MS / fresh));
  }

  async function show() {
    const seated = Boolean(state.scene);
    if (!seated) {
      clearTimeout(catchUp);
      [drawn, crowded, controls] = [null, false, null];
      byId("felt").className = "felt";
      await Felt.openLobby();
    }
    byId("lobby").hidden = seated;
    byId("match").hidden = !seated;
    if (seated) showMatch();
  }

  async function follow() {
    let after = "";
    for (;;) {
      try {
        const next = await request(after);
        if (!after || next.stamp !== state.stamp) {
          state = next;
          complain(null);
          await show();
        }
        after = `?after=${state.stamp}`;
      } catch (error) {
        after = "";
        complain(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  byId("leave").onclick = () => act("/leave");
  addEventListener("resize", () => Felt.fitFelt(byId("felt")));
  setInterval(showWait, 1000);
  follow();
}
