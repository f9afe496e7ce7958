// Keeps the person's own cards and every opponent on the screen, however much lies on the table.
"use strict";
{
  /** The steps by which play.css packs the felt tighter. */
  const TIGHTEST = 6;
  /** On a phone the page scrolls, and the opponents together may take this much of the screen's height. */
  const FAR_SHARE = 0.7;
  const overflows = (element) => element && element.scrollHeight > element.clientHeight + 1;

  /** It only ever tightens during a match, so that the cards do not jump about. */
  Felt.fitFelt = (felt) => {
    const far = felt.querySelector(".far");
    const isCramped = () => overflows(felt) || overflows(far) || far?.offsetHeight > FAR_SHARE * innerHeight;
    for (let step = 1; step <= TIGHTEST && isCramped(); step++) felt.classList.add(`tight${step}`);
  };

  /** Where the page scrolls under the panel: as near its top as leaves the person's side of the table in sight. */
  Felt.scrollToSeat = (felt, panel) => {
    const own = felt.querySelector(".near")?.getBoundingClientRect();
    const room = innerHeight - panel.offsetHeight;
    scrollTo(0, own ? scrollY + Math.min(own.top - 4, own.bottom + 16 - room) : 0);
  };
}
