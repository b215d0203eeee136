// The bot of baselines.py. From its setting, it makes a function from what a seat sees to the
// chance that it holds.

export const Threshold = (total) => (seen) => seen[2] >= total;
