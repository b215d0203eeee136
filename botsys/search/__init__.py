"""Ways to look ahead when playing. Each is given positions that hold nothing its seat cannot know."""
