// The stops of a replay, and how two replays keep in step.
"use strict";
{
  /**
   * A stop for each event that a view shows. A decision belongs to the table as its player faced it,
   * and gets a stop of its own if that one is taken. `latest` is the decision at the stop or the last before it.
   */
  Felt.timeline = (match, viewName) => {
    const view = match.views[viewName];
    const frames = Felt.readFrames(match.lexicon, view.frames ?? match.views.all.frames);
    const decisions = match.decisions.filter(({ seat }) => viewName === "all" || seat === Number(viewName));
    const stops = [];
    let next = 0;
    for (let seen = 0; seen <= frames.length; seen++) {
      const made = [];
      while (view.before[next] === seen) made.push(decisions[next++]);
      if (!made.length && (seen || !frames.length)) made.push(null);
      for (const decision of made) {
        stops.push({ seen, frame: frames[seen - 1], decision, latest: decision ?? stops.at(-1)?.latest });
      }
    }
    return { match, frames, stops, viewName, unseen: view.unseen ?? [], crowded: Felt.isCrowded(frames) };
  };

  /** A stop in terms that hold for every view: how many of all the match's events have passed, and the last decision. */
  Felt.momentOf = ({ match, unseen }, stop) => {
    const faced = stop.decision && match.views.all?.before[stop.decision.step];
    const events = faced ?? unseen.reduce((count, place) => count + (place < count), stop.seen);
    return { id: match.id, events, step: stop.decision?.step ?? null };
  };

  /** The position that shows the same moments. `moments` may be of other views, and of only some of the matches. */
  Felt.placeOf = (moments, stages, positions) => Math.max(...stages.map(({ match, unseen }, side) => {
    const moment = moments.find(({ id }) => id === match.id);
    if (!moment) return 0;
    const seen = moment.events - unseen.filter((place) => place < moment.events).length;
    const exact = positions.findIndex((stops) => stops[side].decision?.step === moment.step);
    return exact >= 0 ? exact : positions.findIndex((stops) => stops[side].seen >= seen);
  }));

  /** Pairs of stops. Whichever match ends a round first waits for the other. */
  Felt.paired = (left, right) => {
    const sides = [left, right];
    const chapters = sides.map((stops) => stops.map((stop) => Felt.chapterOf(stop.frame)));
    const lastAt = chapters.map((names) => new Map(names.map((name, at) => [name, at])));
    const next = [0, 0];
    const pairs = [];
    while (next[0] < left.length || next[1] < right.length) {
      const names = [chapters[0][next[0]], chapters[1][next[1]]];
      const open = [0, 1].map((side) => next[side] < sides[side].length);
      const isAhead = (side) => names[0] !== names[1] && lastAt[1 - side].get(names[side]) >= next[1 - side];
      let moves = [0, 1].map((side) => open[side] && (!pairs.length || !isAhead(side)));
      if (!moves.includes(true)) moves = open;
      pairs.push(sides.map((stops, side) => (
        moves[side] ? stops[next[side]++] : { ...stops[next[side] - 1], decision: null }
      )));
    }
    return pairs;
  };
}
