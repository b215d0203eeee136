// From a request's state to what its seat sees, as request.py and rules.py go there.

const GOAL = 100;

/** What is wrong with a state whose every field is within its bounds, if anything is. */
export const fault = ({ score, turn_total }) =>
  score + turn_total >= GOAL &&
  `\`score\` plus \`turn_total\` reaches ${GOAL}, so the game is already won`;

export const observe = ({ score, rival_score, turn_total }) => [score, rival_score, turn_total];

/** An index into the game's topics. */
export const topic = () => 0;
