// What to train. A field left empty takes the default of `botsys train`.

import { checkbox, field, fill, h, numberInput, select } from "../dom.js";

const LEARNERS = {
  "self-play": ["Self-play", "Logistic models, as ~bot has. It explores by sampling its own play."],
  qlearning: ["Q-learning", "A table of what banking and rolling have been worth."],
  "opponent-modeling": ["Q-learning with habits", "The table also tells rivals' habits apart."],
};

const optional = (name, min, max) =>
  numberInput(name, "", min, max, { step: "any", placeholder: "default" });

export function trainingFields(bots) {
  const options = Object.entries(LEARNERS).map(([value, [label]]) => [value, label]);
  const learner = select(options, { name: "learner", onchange: adapt });
  const about = h("small");
  const numbers = h("div.fields");
  const partners = [["self", "itself"], ...bots.map(({ name }) => [name.slice(1), name])]
    .filter(([name]) => name !== "perfect") // A yardstick, never a teacher.
    .map(([value, label]) => checkbox(label, { name: "opponents", value }));

  function adapt() {
    about.textContent = LEARNERS[learner.value][1];
    const selfPlay = [
      field("Generations", numberInput("generations", 15, 1, 1000)),
      field("Games in each", numberInput("games", 4000, 1, 100000)),
      field("Learning rate", optional("learning_rate", 0.001, 1000), "Try 5 to 50"),
    ];
    const table = [
      field("Episodes", numberInput("episodes", 50000, 1, 1000000)),
      field("Learning rate", optional("learning_rate", 0.001, 1), "Up to 1"),
      field("Exploration", optional("epsilon", 0, 1), "Chance of a random call"),
    ];
    fill(numbers, learner.value === "self-play" ? selfPlay : table);
  }

  adapt();
  return [
    h("div.field", field("Learner", learner), about),
    numbers,
    h(
      "fieldset.field",
      h("legend", "Sparring partners"),
      h("div.partners", partners),
      h("small", "With none ticked, the learner's usual mix."),
    ),
  ];
}

export function trainingRequest(elements) {
  const inputs = [...elements];
  const numbers = inputs.filter(({ type, value }) => type === "number" && value !== "");
  return {
    game: "bank",
    learner: elements.learner.value,
    opponents: inputs.filter(({ checked }) => checked).map(({ value }) => value),
    ...Object.fromEntries(numbers.map(({ name, valueAsNumber }) => [name, valueAsNumber])),
  };
}
