// The review at the end of a match: the score, and every mistake with what it cost.
"use strict";
{
  const { el, plural } = Felt;

  function summary({ graded, why_ungraded: why, mistaken, unit, estimated }) {
    if (!graded) return why ? `Your decisions are not graded, since ${why}.` : "None of your decisions was graded.";
    const decisions = plural(graded, "graded decision");
    const error = estimated ? " A difference within the grader's error is not counted." : "";
    if (!mistaken) return `No mistake in ${decisions}.${error}`;
    return `${plural(mistaken, "mistake")} in ${decisions}, the costliest first. Each cost is in ${unit}.${error}`;
  }

  /** `preview` gets the frame of the mistake that is pointed at, and null when none is. */
  Felt.drawReview = (review, playAgain, preview) => {
    const frames = Felt.readFrames(review.lexicon, review.mistakes.map(({ frame }) => frame));
    const drawMistake = ({ where, hand, faced, played, best, remark, cost, link }, at) => {
      const [show, hide] = [() => preview(frames[at]), () => preview(null)];
      return el("li", el(
        "a",
        { href: link, onmouseenter: show, onfocus: show, onmouseleave: hide, onblur: hide },
        el(
          "span",
          [where, hand, faced].map((text) => text && el("small", text)),
          el("span", `You played: ${played}`),
          el("span", `Better: ${best}`),
          remark && el("small", remark),
        ),
        el("b", { title: review.unit }, `−${cost}`),
      ));
    };
    return [
      el("p.eyebrow", "The match is over"),
      el("h2", "Your review"),
      Felt.drawFigures(review.figures),
      el(
        ".options",
        el("button.primary", { type: "button", onclick: playAgain }, "Play again"),
        el("a.button", { href: review.replay }, "Replay"),
        el("a.button", { href: review.board }, "Leaderboard"),
      ),
      el("p.aside", summary(review)),
      review.mistakes.length > 0 && el("ol.mistakes", review.mistakes.map(drawMistake)),
    ];
  };
}
