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
  /** The loop that is playing, if any. One that was paused may still be asleep. */
  let playing = null;

  const toggle = h("button.primary", { onclick: () => (playing ? pause() : play()) }, "Play");
  const slider = h("input", { type: "range", ariaLabel: "Moment", max: events.length, value: 0 });
  slider.oninput = () => {
    pause();
    jump(slider.valueAsNumber);
  };

  function jump(moment) {
    slider.value = shown = moment;
    scene.jump(events.slice(0, shown));
  }

  function pause() {
    playing = null;
    toggle.textContent = "Play";
  }

  async function play() {
    const loop = (playing = Symbol());
    toggle.textContent = "Pause";
    jump(shown < events.length ? shown : 0);
    while (playing === loop && shown < events.length && !signal.aborted) {
      slider.value = ++shown;
      await scene.play(events[shown - 1], 0.8);
    }
    if (playing === loop) pause();
  }

  const back = h("a.button", { href: `#/tables/${id}` }, "Done");
  fill(root, scene.layout({ controls: h("div.controls.replay", toggle, slider, back) }));
  play();
}
