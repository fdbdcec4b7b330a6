def race_move(subject):
    """Makes one move of a race by either method. Returns the action and the dice committed to."""
    page = subject.page
    if page.locator("#dice").count():
        assert page.input_value("#dice") == ""
        page.fill("#dice", "5")
        page.press("#dice", "Enter")
        return "commit", "5"
    action = "hold" if int(page.inner_text("#stake")) >= 15 else "roll"
    page.click(f"#{action}")
    return action, ""
