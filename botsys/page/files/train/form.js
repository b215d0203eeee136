// What to train. A field left empty takes the default of `botsys train`.

import { checkbox, field, fill, h, numberInput, select } from "../dom.js";

export const LEARNERS = {
  "self-play": ["Self-play", "The usual way: it learns from games against itself and others."],
  qlearning: ["Q-learning", "A table of what each option has been worth."],
  "opponent-modeling": ["Q-learning with habits", "The table also tells rivals' habits apart."],
};

const optional = (name, min, max, step = "any", value = "") =>
  numberInput(name, value, min, max, { step, placeholder: "default" });

export function trainingFields(game, bots) {
  const options = Object.entries(LEARNERS)
    .filter(([value]) => game.learners.includes(value))
    .map(([value, [label]]) => [value, label]);
  const learner = select(options, { name: "learner", onchange: adapt });
  const about = h("small");
  const numbers = h("div.fields");
  const seed = field("Seed", optional("seed", 0, 1e15, 1), "The same seed gives the same bot");
  const partners = [["self", "itself"], ...bots.map(({ name }) => [name.slice(1), name])]
    .filter(([name]) => name !== "perfect") // A yardstick, never a teacher.
    .map(([value, label]) => checkbox(label, { name: "opponents", value }));

  function adapt() {
    about.textContent = LEARNERS[learner.value][1];
    const selfPlay = [
      field("Generations", optional("generations", 1, 1000, 1, game.is_quick ? 15 : "")),
      field("Games in each", optional("games", 1, 100000, 1, game.is_quick ? 4000 : "")),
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
      h("small", "With none ticked, the learner's usual mix. ~bot is the one in service now."),
    ),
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
