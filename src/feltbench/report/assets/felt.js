// Draws any game's table from a frame. The replay and the live table share it.
"use strict";
{
  const { el } = Felt;
  const CROWDED_FROM = 22;
  const MOST_BACKS = 12;
  const SUITS = { "♣": "clubs", "♦": "diamonds", "♥": "hearts", "♠": "spades" };

  /** Undoes the interning of frames.py. */
  Felt.readFrames = (lexicon, frames) => {
    const { texts } = lexicon;
    const faces = lexicon.faces.map(([text, suit, note, colours, round, down, hint]) => (
      { text: texts[text], suit: texts[suit], note: texts[note], colours, round, down, hint: texts[hint] }
    ));
    const piles = lexicon.piles.map(([label, ...at]) => ({ label: texts[label], faces: at.map((i) => faces[i]) }));
    const areas = lexicon.areas.map(([title, note, seat, dimmed, ...at]) => (
      { title: texts[title], note: texts[note], seat, dimmed, piles: at.map((i) => piles[i]) }
    ));
    return frames.map(([line, caption, ...at]) => (
      { line: texts[line], caption: texts[caption], areas: at.map((i) => areas[i]) }
    ));
  };

  /** A frame's caption up to its first number, such as "Round 3" or "Hand 12". */
  Felt.chapterOf = (frame) => /^\D*\d[\d,]*/.exec(frame?.caption ?? "")?.[0] ?? "";

  /** Fills an element with a colour, and picks the ink that reads on it. */
  Felt.paint = (element, colour) => {
    if (!/^#[0-9a-f]{6}$/i.test(colour ?? "")) return element;
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    element.style.backgroundColor = colour;
    element.style.color = 0.299 * red + 0.587 * green + 0.114 * blue > 150 ? "#1b1b1b" : "#fff";
    return element;
  };

  const named = (element, name) => Object.assign(element, { role: "img", ariaLabel: name, title: name });

  function drawFace({ text, suit, note, colours, round, down, hint }) {
    if (down) return named(el(round ? ".disc.down" : ".card.down"), "Face down");
    if (round) {
      const disc = el(text.length > 4 ? ".disc.long" : ".disc", el("b", text), note && el("small", note));
      return Felt.paint(disc, colours[0]);
    }
    if (suit) {
      // The selector asks for the plain glyph, where a phone would draw an emoji.
      const pip = `${suit}\ufe0e`;
      const card = el(`.card.playing.${SUITS[suit] ?? "other"}`, el("b", text), el("i", pip), el("span", pip));
      return named(card, `${text} of ${SUITS[suit] ?? suit}`);
    }
    const bands = colours.length > 0 && el(".bands", colours.map((colour) => Felt.paint(el("i"), colour)));
    const kind = bands || text.length > 3 ? ".card.worded" : ".card.worded.brief";
    return el(kind, { title: hint ? `${text}: ${hint}` : text }, bands, el("b", text), note && el("small", note));
  }
  Felt.drawFace = drawFace;

  function drawPile({ label, faces }) {
    const hidden = faces.length > 2 && faces.every((face) => face.down);
    const shown = hidden ? faces.slice(0, MOST_BACKS) : faces;
    const cards = el(hidden ? ".faces.stacked" : ".faces", faces.length ? shown.map(drawFace) : el(".card.none"));
    return el(".pile", cards, el(".label", label));
  }

  function drawArea(area, { names, acting }) {
    const seated = area.seat !== null;
    const tags = [seated && names.length > 1 && `Player ${area.seat + 1}`, seated && area.title].filter(Boolean);
    const heading = seated ? names[area.seat] ?? `Player ${area.seat + 1}` : area.title;
    const plate = (heading || area.note) && el(
      ".plate",
      heading && el("b", heading),
      tags.length > 0 && el("small", tags.join(" · ")),
      area.note && el("span", area.note),
    );
    const element = el(seated ? ".area.seat" : ".area", plate, el(".piles", area.piles.map(drawPile)));
    element.classList.toggle("dimmed", Boolean(area.dimmed));
    element.classList.toggle("acting", seated && area.seat === acting);
    return element;
  }

  /** Whether any of these frames has so many cards that all should be drawn small. */
  Felt.isCrowded = (frames) => frames.some(({ areas }) => (
    areas.flatMap((area) => area.piles).reduce((cards, pile) => cards + pile.faces.length, 0) >= CROWDED_FROM
  ));

  /** The seat `near` sits at the bottom, and the rest follow it round the far side. `acting` is lit. */
  Felt.drawTable = (felt, frame, table) => {
    const { names, near, crowded } = table;
    const bare = (_, seat) => ({ seat, title: "", note: "", piles: [] });
    const areas = frame?.areas.length ? frame.areas : names.map(bare);
    const after = (area) => (area.seat - near + names.length) % names.length;
    const rows = {
      far: areas.filter((area) => area.seat !== null && area.seat !== near).sort((a, b) => after(a) - after(b)),
      middle: areas.filter((area) => area.seat === null),
      near: areas.filter((area) => area.seat === near),
    };
    felt.classList.toggle("crowded", Boolean(crowded));
    Felt.fill(
      felt,
      el(".caption", frame?.caption),
      Object.entries(rows).map(([name, row]) => row.length > 0 && el(`.row.${name}`, row.map((a) => drawArea(a, table)))),
    );
    const isPlain = ({ piles }) => piles.every(({ faces }) => faces.every(({ suit, round, down }) => suit || round || down));
    felt.querySelector(".far")?.classList.toggle("ring", rows.far.length > 2 && rows.far.every(isPlain));
  };

  /** The latest lines of a match, with the newest at the top. */
  Felt.drawLog = (list, frames, most) => {
    const lines = frames.map((frame) => frame.line).filter(Boolean).slice(-most).reverse();
    Felt.fill(list, lines.map((line) => el("li", line)));
  };
}
