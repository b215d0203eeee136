"""Label sampled steps by playing their games out, as the learner of BANK and Pig does."""
