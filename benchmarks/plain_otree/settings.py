"""The yardstick of benchmarks/load.py: the least that plain oTree can do for a stored move."""

SESSION_CONFIGS = [{"name": "plain", "app_sequence": ["plain"], "num_demo_participants": 2}]
SESSION_CONFIG_DEFAULTS = {"participation_fee": 0, "real_world_currency_per_point": 1}
LANGUAGE_CODE = "en"
SECRET_KEY = "benchmark"
