"""Where the joint model keeps its work and its results."""

WORK = "chains/_joint"  # No treatment's folder begins with an underscore.
POSTERIOR, DRAWS = "joint/posterior.nc", "joint/draws.csv"
TABLES = ("effects", "laws", "joint_treatments", "joint_checks", "group_sizes", "leaving_rates")
ROUNDS = 4  # of training, one after another
REFINERS = 4  # jobs that then simulate and train side by side
