"""Plays any game through its rules alone."""

from solver.rules import CHANCE, faces_of

LONGEST_GAME = 50_000


def roll_for(rules, state, move, chance):
    faces = faces_of(rules, state, move)
    return [chance.choice(faces) for _ in range(rules.dice_needed(state, move))]


def play(rules, chance, player=None):
    """Yields (state, seat, move, next state) for each move. By default, seats play at random."""
    state = rules.start()
    for _ in range(LONGEST_GAME):
        if not rules.movers(state):
            return
        seat = chance.choice(rules.movers(state))
        if player and seat != CHANCE:
            move = player(rules.seen_by(state, seat), seat, chance)
        else:
            move = chance.choice(rules.legal_moves(state, seat))
        after = rules.apply(state, seat, move, roll_for(rules, state, move, chance))
        yield state, seat, move, after
        state = after
    raise AssertionError(f"The game did not end in {LONGEST_GAME} moves.")
