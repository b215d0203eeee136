"""Ways to look ahead when playing. None is given anything that its seat cannot know."""
