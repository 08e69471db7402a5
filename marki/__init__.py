"""A discrete-event hardware simulation of Rosenblatt's Mark I Perceptron."""
