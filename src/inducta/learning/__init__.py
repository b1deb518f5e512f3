"""Learning which response goes with which stimulus: tasks, learners and analyses."""
