"""What all routes share: bodies, refusals, disconnections and monitoring."""
