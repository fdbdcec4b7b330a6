from jrg_games import Play
from lab.web.bots import game_bot

PlayerBot = game_bot(Play)
