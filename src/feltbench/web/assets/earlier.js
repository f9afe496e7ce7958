// The lobby's lists of earlier matches and exams: those to go on with, and those whose review can be read again.
"use strict";
{
  const { el, plural } = Felt;

  function addressField({ key, name, source }) {
    const input = el("input", { name: key, value: source, required: true, spellcheck: false });
    return el("label", `Where is ${name}?`, input, el("small", "A run keeps no address. If the model has one, end with @URL."));
  }

  function about({ match, name, paper, answered, questions, opponents, options, moves }) {
    const parts = match
      ? [[name, opponents.join(", ")].filter(Boolean).join(" v "), options, moves >= 0 && `${plural(moves, "move")} made`]
      : [name, paper !== "standard" && paper, `${answered} answered${questions ? `, ${questions} to go` : ""}`];
    return parts.filter(Boolean).join(" · ");
  }

  /** `send` gets the address to post to, and what to post. */
  Felt.drawEarlier = (earlier, send) => {
    const { review, match, game, paper, name, questions, retype } = earlier;
    const warning = `Withdraw from this match? What was played is kept, but ${name} will have no rank on its board.`;
    const withdraw = () => confirm(warning) && send("/withdraw", { match }).then(Felt.openLobby);
    const form = el(
      review ? "form.done" : "form.left",
      el("", el("b", earlier.title), el("small", about(earlier))),
      retype?.length > 0 && el(".fields", retype.map(addressField)),
      review ? el("button", "Review") : el("button.primary", "Continue"),
      !review && match && el("button", { type: "button", onclick: withdraw }, "Withdraw"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      if (review) send("/review", { review });
      else if (match) send("/continue", { match, typed: Object.fromEntries(new FormData(form)) });
      else send("/exam", { game, paper, name, questions });
    };
    return form;
  };
}
