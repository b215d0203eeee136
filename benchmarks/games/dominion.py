from greenlet import getcurrent, greenlet
from pyminion.bots.optimized_bot import OptimizedBotDecider
from pyminion.expansions.base import base_set
from pyminion.game import Game, Player

import botsys

KINGDOM = "Bandit Chapel Council Room Festival Laboratory Market Militia Moat Smithy Village"


class Asker(OptimizedBotDecider):  # It asks what to play and buy, and settles card effects itself.
    def buy_phase_decision(self, valid_cards, player, game, name="buy"):
        cards = {card.name: card for card in valid_cards} | {"nothing": None}
        return cards[getcurrent().parent.switch((player.player_id, botsys.Choice(name, cards)))]

    def action_phase_decision(self, valid_actions, player, game):
        return self.buy_phase_decision(valid_actions, player, game, "action")


class Dominion(botsys.PlainGame):
    def deal(self, loadouts, rng):
        players = [Player(Asker(), player_id=seat) for seat in range(2)]
        cards = [card for card in base_set if card.name in KINGDOM]
        game = Game(players, [cards], random_order=False, log_stdout=False)
        return game, (loop := greenlet(game.play)), loop.switch()

    def decision(self, state):
        return None if state[1].dead else state[2]

    def apply(self, state, move, rng):
        return *state[:2], state[1].switch(move)

    def score(self, state, seat):  # Of two with equal points, whoever had fewer turns wins.
        return (me := state[0].players[seat]).get_victory_points() - me.turns / 1000

    def observe(self, state, seat):
        me, rival = state[0].players[seat], state[0].players[1 - seat]
        zones = {"hand": me.hand.cards, "mine": me.get_all_cards(), "theirs": rival.get_all_cards()}
        view = {zone: sorted(card.name for card in cards) for zone, cards in zones.items()}
        return view | vars(me.state) | {pile.name: len(pile) for pile in state[0].supply.piles}
