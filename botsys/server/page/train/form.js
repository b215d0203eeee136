// What to train. A field left empty takes the default of `botsys train`.

import { checkbox, field, fill, h, numberInput, select } from "../dom.js";

export const LEARNERS = {
  "self-play": ["Self-play", "The usual way: it learns from games against itself and others."],
  qlearning: ["Q-learning", "A table of what each option has been worth."],
  "opponent-modeling": ["Q-learning with habits", "The table also tells rivals' habits apart."],
};

const MOST_MINUTES = 600;

const optional = (name, min, max, step = "any", value = "") =>
  numberInput(name, value, min, max, { step, placeholder: "default" });

export function trainingFields(game, bots) {
  const options = Object.entries(LEARNERS)
    .filter(([value]) => game.learners.includes(value))
    .map(([value, [label]]) => [value, label]);
  const learner = select(options, { name: "learner", onchange: adapt });
  const about = h("small");
  const numbers = h("div.fields");
  const seed = field("Seed", optional("seed", 0, 1e15, 1), "Makes a counted run repeatable");
  const able = bots.filter(({ models, model_version }) => !models || model_version);
  const partners = [["self", "itself"], ...able.map(({ name }) => [name.slice(1), name])]
    .filter(([name]) => name !== "perfect") // A yardstick, never a teacher.
    .map(([value, label]) => checkbox(label, { name: "opponents", value }));

  function adapt() {
    about.textContent = LEARNERS[learner.value][1];
    const selfPlay = [
      lengthFields(game),
      field("Learning rate", optional("learning_rate", 0.0001, 1000)),
    ];
    const table = [
      field("Episodes", numberInput("episodes", 50000, 1, 1000000)),
      field("Learning rate", optional("learning_rate", 0.001, 1), "Up to 1"),
      field("Exploration", optional("epsilon", 0, 1), "Chance of a random move"),
    ];
    fill(numbers, learner.value === "self-play" ? selfPlay : table, seed);
  }

  adapt();
  return [
    h("div.field", field("Learner", learner), about),
    numbers,
    h(
      "fieldset.field",
      h("legend", "Sparring partners"),
      h("div.partners", partners),
      h("small", "With none ticked, the learner's usual mix. Bots play as they are served now."),
    ),
  ];
}

/** A run lasts some minutes or some games, so typing the one clears the other. */
function lengthFields({ is_quick }) {
  const minutes = numberInput("minutes", is_quick ? "" : 3, 0.01, MOST_MINUTES, { step: "any" });
  const generations = optional("generations", 1, 1000, 1, is_quick ? 15 : "");
  const games = optional("games", 1, 100000, 1, is_quick ? 4000 : "");
  minutes.oninput = () => (generations.value = games.value = "");
  generations.oninput = games.oninput = () => (minutes.value = "");
  return [
    h("div.whole", field("Minutes", minutes, "How long it trains. Or give a count:")),
    field("Generations", generations),
    field("Games in each", games),
  ];
}

export function trainingRequest(game, elements) {
  const inputs = [...elements];
  const numbers = inputs.filter(({ type, value }) => type === "number" && value !== "");
  return {
    game: game.name,
    learner: elements.learner.value,
    opponents: inputs.filter(({ checked }) => checked).map(({ value }) => value),
    ...Object.fromEntries(numbers.map(({ name, valueAsNumber }) => [name, valueAsNumber])),
  };
}
