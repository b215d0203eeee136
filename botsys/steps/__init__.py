"""What training remembers: steps, their logs and the replay buffer."""
