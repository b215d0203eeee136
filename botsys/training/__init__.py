"""The generation loop: play, log, fit, judge, publish."""
