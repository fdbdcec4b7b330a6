from jrg_free_roll import Play
from lab.web.bots import game_bot

PlayerBot = game_bot(Play)
