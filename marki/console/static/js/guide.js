// The line above the cabinets: what is happening, and what to do next.

import { $, count, counted, write } from "./dom.js";
import { leadInHand } from "./inspector.js";
import { now } from "./link.js";

/** A heading, a sentence, and the control that it is about. */
function advice(frame, layout) {
  if (leadInHand() !== null)
    return [
      "Re-plug",
      "Press the lamp of the S-unit where this lead should go. Escape leaves it.",
      "monitor",
    ];
  if (frame.demonstrating) {
    return [
      "Your turn",
      "This simulated machine of 1960 learns to see by turning its own knobs. Draw on the slate to teach it.",
      "pad",
    ];
  }
  if (frame.past) {
    return [
      "History",
      `The machine as it was after ${count(frame.presentations)} of ${counted(frame.latest, "presentation")}. Slide History to its end to come back.`,
    ];
  }
  if (frame.goal === "epoch" || (frame.goal === "end" && (frame.speed ?? Infinity) > 1)) {
    return [
      "Running",
      "The operator shows slide after slide. At each mistake, the motors of the firing A-units turn their knobs.",
    ];
  }
  if (frame.phase === "exposure") {
    return [
      "Looking",
      "The photocells warm to the slide, relays close, and each meter sums the knobs of its firing A-units.",
    ];
  }
  if (frame.phase === "pulse") {
    const motors = counted(frame.turning.filter(Boolean).length, "motor");
    return [
      "Learning",
      `The right answer is forced and ${motors} run: up for a lamp that should light, down for one that should not.`,
    ];
  }
  if (frame.stand && !frame.blank) return aboutFigure(frame, layout);
  if (!layout.tray)
    return [
      "Step 1",
      "This machine knows nothing yet. Draw a figure on the slate: a ring, a cross, a letter.",
      "pad",
    ];
  if (layout.taught.length < 2) return ["Step 4", "Now draw a different figure.", "pad"];
  if (frame.stand) return ["Try it", "Draw a figure, and see which lamp lights.", "pad"];
  if (frame.resting && (frame.lamp < 1 || Object.values(frame.faults).some(Boolean))) {
    return [
      "Damaged",
      "The learning curve shows what the trouble cost. Run on, and see how much the knobs can make up for.",
      "run",
    ];
  }
  if (frame.resting) {
    return [
      "Finished",
      `The operator has finished, after ${counted(frame.corrections, "correction")}. To test the machine, draw on the slate or press a slide.`,
      "pad",
    ];
  }
  if (frame.goal !== "stop") return ["Running", "The operator changes the slide."];
  return [
    "Ready",
    `Run the automatic operator to teach the ${counted(layout.tray, "slide")} in the tray, or draw a figure of your own.`,
    "run",
  ];
}

function aboutFigure(
  { stand, forced, answer, corrected },
  { names, taught, tray, kiosk, lamp_per_class },
) {
  const [says, known] = [`“${names[answer]}”`, taught.length];
  if (stand.lessons && forced !== null && answer !== forced) {
    return ["Again", `It still says ${says}. Press Reinforce once more.`, "reinforce"];
  }
  if (stand.lessons && known < 2)
    return ["Step 4", `It has learnt ${says}. Now draw a different figure.`, "pad"];
  if (stand.lessons) {
    const outcome = corrected
      ? `Now it says ${says}.`
      : `It was already sure of ${says}, so no motor ran.`;
    if (tray > known + 1)
      return [
        "Try it",
        `${outcome} Draw another, or press ${kiosk ? "Let it practise" : "Run"} to go over the whole tray.`,
        "run",
      ];
    return ["Try it", `${outcome} Draw any of your figures afresh, and see if it knows it.`, "pad"];
  }
  if (forced !== null) {
    const heading = known < 2 ? `Step ${known ? 6 : 3}` : "Teach";
    return [
      heading,
      `${known < 2 ? "" : `It says ${says}. `}Press Reinforce, and the motors will turn the knobs toward ${names[forced] ? `“${names[forced]}”` : "that lamp"}.`,
      "reinforce",
    ];
  }
  if (!known)
    return [
      "Step 2",
      "Which lamp should light for this figure? Throw the Force switch beside it.",
      "switch",
    ];
  if (known < 2)
    return ["Step 5", "Give this figure a lamp of its own: throw another Force switch.", "switch"];
  const remedy = lamp_per_class ? "throw the right Force switch" : "choose the right answer";
  return [
    "Is it right?",
    `It says ${says}. If not, ${remedy} and press Reinforce. Or wipe the slate and try another.`,
  ];
}

export function frame(state) {
  const [heading, sentence, beckon = ""] = advice(state, now.layout);
  write($("guide-mark"), heading);
  write($("guide-text"), sentence);
  if (document.body.dataset.beckon !== beckon) document.body.dataset.beckon = beckon;
}
