"""The patch model: rate laws, the simulator and the statistics."""
