// Watch a game again, from its record.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { Board } from "./board.js";
import { ticketFor } from "./memory.js";
import { tell } from "./story.js";

export async function replayView(root, signal, id) {
  const record = await get(`tables/${id}/record`);
  const events = record.events.filter((event) => tell(event, record.table));
  const board = new Board(record.table, ticketFor(id)?.seat);
  let shown = 0;
  let playing = false;
  let run = Promise.resolve();

  const toggle = h("button.primary", { onclick: () => setPlaying(!playing) });
  const slider = h("input", { type: "range", ariaLabel: "Moment", max: events.length, value: 0 });
  slider.oninput = () => {
    const moment = slider.valueAsNumber;
    setPlaying(false);
    run = run.then(() => jump(moment));
  };

  function jump(moment) {
    slider.value = shown = moment;
    board.jump(events.slice(0, shown));
  }

  function setPlaying(wanted) {
    playing = wanted;
    toggle.textContent = playing ? "Pause" : "Play";
    if (playing) run = run.then(playOn);
  }

  async function playOn() {
    if (playing && shown === events.length) jump(0);
    while (playing && !signal.aborted) {
      slider.value = ++shown;
      await board.play(events[shown - 1], 0.8);
      if (shown === events.length) setPlaying(false);
    }
  }

  const back = h("a.button", { href: `#/tables/${id}` }, "Done");
  fill(root, board.layout(h("div.controls.replay", toggle, slider, back)));
  jump(0);
  setPlaying(events.length > 0);
}
