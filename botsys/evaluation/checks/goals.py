"""Check that a game's goal and teams give its bots something to learn."""

import logging

import numpy as np

from botsys.engine.game import Game
from botsys.engine.play import play, random_games
from botsys.engine.rules import final_scores, teams_of
from botsys.evaluation.match import sample_games
from botsys.support.errors import BotsysError

GAMES = 200

logger = logging.getLogger(__name__)


def check_goal(game: Game) -> None:
    goal, teams, setup, seats = game.plays_for, teams_of(game), game.setup(), game.players[-1]
    if beyond := [seat for team in teams.members for seat in team if seat >= seats]:
        raise BotsysError(f"`teams` names seat {beyond[0]}, but the seats are 0 to {seats - 1}")

    scores = teams.pooled(final_scores(game, random_games(game, setup)[0]))
    if np.ptp(scores, axis=1).any() or type(game).payoffs is not Game.payoffs:
        return
    scores = teams.pooled(final_scores(game, play(sample_games(game, range(GAMES)))))
    if not np.ptp(scores):
        logger.warning(
            f"Every game is a tie in random play: all {GAMES} ended with every score at "
            f"{scores[0, 0]:g}, so bots may find nothing to learn. Let `score` pay for progress, "
            'and set `goal = "score"` if the seats play together'
        )
    elif goal == "win" and not np.ptp(scores, axis=1).any():
        raise BotsysError(
            f"every game is a tie: in {GAMES} random ones all seats scored alike, so nobody can "
            'learn to win. If they play together for a high score, set `goal = "score"`'
        )
