// Keeps the person's own cards on the screen, however much lies on the table.
"use strict";
{
  /** The steps by which play.css packs the felt tighter. */
  const TIGHTEST = 3;
  const overflows = (element) => element && element.scrollHeight > element.clientHeight + 1;

  /** It only ever tightens during a match, so that the cards do not jump about. */
  Felt.fitFelt = (felt) => {
    let step = Number(felt.dataset.tight ?? 0);
    felt.dataset.tight = step;
    while (step < TIGHTEST && (overflows(felt) || overflows(felt.querySelector(".far")))) felt.dataset.tight = ++step;
  };

  /** Where the page scrolls under the panel: as near its top as leaves the person's side of the table in sight. */
  Felt.scrollToSeat = (felt, panel) => {
    const own = felt.querySelector(".near")?.getBoundingClientRect();
    const room = innerHeight - panel.offsetHeight;
    scrollTo(0, own ? scrollY + Math.min(own.top - 4, own.bottom + 16 - room) : 0);
  };
}
