// Watch a game again, from its record.

import { fill, h } from "../dom.js";
import { openGame } from "../games.js";
import { readRecord } from "./feed.js";
import { Scene, sinceSeating } from "./scene.js";

export async function replayView(root, signal, id) {
  const { table, events: all } = await readRecord(id);
  const scene = new Scene(await openGame(table.game), table, table.you?.seat);
  const events = sinceSeating(all).filter((event) => event.own || scene.storyOf(event));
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
    scene.jump(events.slice(0, shown));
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
      await scene.play(events[shown - 1], 0.8);
      if (shown === events.length) setPlaying(false);
    }
  }

  const back = h("a.button", { href: `#/tables/${id}` }, "Done");
  fill(root, scene.layout({ controls: h("div.controls.replay", toggle, slider, back) }));
  jump(0);
  setPlaying(events.length > 0);
}
