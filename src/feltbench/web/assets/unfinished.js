// The lobby's list of matches and exams that were left unfinished.
"use strict";
{
  const { el, plural } = Felt;

  function addressField({ key, name, source }) {
    const input = el("input", { name: key, value: source, required: true, spellcheck: false });
    return el("label", `Where is ${name}?`, input, el("small", "A run keeps no address. If it had one, add @URL."));
  }

  function about(left) {
    if (!left.match) {
      const paper = left.paper === "standard" ? "" : `${left.paper} · `;
      return `${left.name} · ${paper}${left.answered} answered, ${left.questions} to go`;
    }
    const players = [left.name, left.opponents.join(", ")].filter(Boolean).join(" v ");
    return [players, left.options, `${plural(left.moves, "move")} made`].filter(Boolean).join(" · ");
  }

  /** `sit` gets the address to post to, and what to post. */
  Felt.drawUnfinished = (left, sit) => {
    const form = el(
      "form.left",
      el("", el("b", left.title), el("small", about(left))),
      left.retype?.length > 0 && el(".fields", left.retype.map(addressField)),
      el("button.primary", "Continue"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const { match, game, paper, name, questions } = left;
      if (match) sit("/continue", { match, typed: Object.fromEntries(new FormData(form)) });
      else sit("/exam", { game, paper, name, questions });
    };
    return form;
  };
}
